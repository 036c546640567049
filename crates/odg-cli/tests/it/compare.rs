use serde_json::Value;

use crate::Folder;

fn methods(json: &Value) -> Vec<&str> {
    let scores = json["scores"].as_array().unwrap();
    let mut methods = Vec::from_iter(scores.iter().map(|score| score["method"].as_str().unwrap()));
    methods.dedup();
    methods
}

fn mean(json: &Value, method: &str, metric: &str) -> f64 {
    let mut scores = json["scores"].as_array().unwrap().iter();
    let score = scores.find(|score| score["method"] == method && score["metric"] == metric);
    score.unwrap()["mean"].as_f64().unwrap()
}

#[test]
fn noise_scores_at_chance_and_the_verdict_says_so() {
    let folder = Folder::with_table(600, 4);
    let json = folder.json("compare in.csv --classifier knn --repeats 1 --json");
    assert_eq!(methods(&json)[..4], ["none", "class-weights", "threshold", "odg-local"]);
    for method in methods(&json) {
        assert!((mean(&json, method, "auc") - 0.5).abs() < 0.08, "{method}");
    }
    let text = folder.run("compare in.csv --classifier knn --method smote --metric auc");
    assert!(text.contains("over 10 folds") && text.contains("Nothing is clearly better"), "{text}");
}

#[test]
fn methods_recipes_settings_and_sweeps_share_the_folds() {
    let folder = Folder::with_table(100, 5);
    folder.write(
        "mine.toml",
        &odg::Recipe::method("smote")
            .unwrap()
            .set("scaling", odg::Scaling::MinMax)
            .unwrap()
            .to_toml(),
    );
    let run = |flags| folder.json(&format!("compare in.csv --classifier knn --json {flags}"));
    let json = run("--method none,SMOTE:k=2,tuned --recipe mine.toml");
    assert_eq!(methods(&json)[3..], ["smote:k=2", "mine.toml", "tuned"]);
    let swept = run("--method smote,random-over --sweep k=2,5 --report page.html");
    assert_eq!(methods(&swept)[3..], ["smote", "random-over", "smote:k=2", "smote:k=5"]);
    assert_eq!(mean(&swept, "smote:k=5", "auc"), mean(&json, "mine.toml", "auc"));
    assert_eq!(
        mean(&run("--method smote --set k=2"), "smote:k=2", "f1"),
        mean(&json, "smote:k=2", "f1")
    );
    assert!(folder.read("page.html").contains("smote by k"));
}

#[test]
fn the_methods_for_categories_are_compared_by_name_and_by_recipe() {
    let folder = Folder::with_table(100, 5);
    folder.write("votes.toml", &folder.run("methods smotenc"));
    let flags = "--method smote,smotenc,smoten --recipe votes.toml --classifier knn --json";
    let json = folder.json(&format!("compare in.csv {flags}"));
    assert_eq!(methods(&json)[3..], ["smote", "smotenc", "smoten", "votes.toml"]);
    let auc = |method| mean(&json, method, "auc");
    assert_eq!(auc("smotenc"), auc("votes.toml"));
    assert!(auc("smotenc") != auc("smote") && auc("smotenc") != auc("smoten"));
}

#[test]
fn several_files_are_ranked_together() {
    let folder = Folder::with_table(100, 5);
    folder.write("other.csv", &Folder::with_table(80, 3).read("in.csv"));
    let text = folder.run("compare in.csv other.csv --method smote --classifier tree");
    assert!(
        ["over 2 data sets", "mean rank", "Friedman"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    assert!(
        folder
            .refusal("compare in.csv other.csv --method none --report other.csv", 2)
            .contains("overwrite")
    );
}

#[test]
fn groups_keep_near_copies_out_of_the_test_rows() {
    let folder = Folder::with_table(100, 3);
    let table = folder.read("in.csv");
    let rows = table
        .lines()
        .skip(1)
        .enumerate()
        .map(|(patient, row)| format!("{patient},{row}\n").repeat(3));
    folder.write(
        "visits.csv",
        &format!("patient,age,income,plan,class\n{}", String::from_iter(rows)),
    );
    let auc = |flags| {
        let json = folder
            .json(&format!("compare visits.csv --method none --classifier knn1 --json {flags}"));
        mean(&json, "none", "auc")
    };
    assert!(auc("--ignore patient") > 0.9 && auc("--group patient") < 0.65);
}

#[test]
fn the_positive_class_and_the_split_can_be_chosen() {
    let folder = Folder::with_table(60, 5);
    let run = |flags| {
        folder.json(&format!("compare in.csv --method none --classifier logistic --json {flags}"))
    };
    assert!(mean(&run(""), "none", "f1") < 0.2 && mean(&run("--positive no"), "none", "f1") > 0.8);
    for (flags, folds) in
        [("--folds 3", 6), ("--hold-out 0.3 --repeats 4", 4), ("--leave-out 1", 1)]
    {
        assert_eq!(run(flags)["data"][0]["folds"], folds);
    }
}

#[test]
fn mistakes_are_named() {
    let folder = Folder::with_table(60, 5);
    for (flags, cause) in [
        ("--method smot", "smote"),
        ("--method smote:k", "KEY=VALUE"),
        ("--method smote --set energy=1", "energy"),
        ("--sweep k=0,1", "at least 1"),
        ("--classifier forest", "logistic"),
        ("--metric auk", "auc"),
        ("--folds 1", "at least 2"),
        ("--positive maybe", "no, yes"),
        ("--group nobody", "nobody"),
    ] {
        let message = folder.refusal(&format!("compare in.csv {flags}"), 2);
        assert!(message.contains(cause), "{flags}: {message}");
    }
}
