use serde_json::json;

use crate::Folder;

#[test]
fn columns_and_roles_are_shown() {
    let folder = Folder::with_table(0, 2);
    // Within each class, the middle rows have three others near them and the last has none.
    let rows = [0, 1, 2, 3, 4, 5, 6, 7, 8, 90].map(|x| format!("{x}.5;n/a;a\n{x}.5;b;b\n"));
    folder.write("in.csv", &format!("x;note;class\n{}", rows.concat()));
    let shown = folder.json("inspect in.csv --json");
    assert_eq!(shown["text"], json!({ "separator": ";", "header": true }));
    assert_eq!(shown["columns"][0]["range"], json!([0.5, 90.5]));
    assert_eq!(
        [&shown["columns"][1]["kind"], &shown["columns"][1]["missing"]],
        [&json!("category"), &json!(10)]
    );
    let roles =
        ["rows", "core", "border", "noise"].map(|key| shown["classes"][0][key].as_u64().unwrap());
    assert_eq!(roles, [10, 7, 2, 1]);
    assert!(folder.run("inspect in.csv").contains("1  x       real            0  0.5 to 90.5"));
    assert_eq!(folder.json("inspect in.csv --json --memory 100"), shown);
}

#[test]
fn rules_are_listed_unless_they_are_off() {
    let folder = Folder::with_table(200, 4);
    assert!(folder.run("inspect in.csv").contains("obey:\n  income has at most 3 decimals\n"));
    let rule = json!({ "kind": "precision", "columns": ["income"], "text": "income has at most 3 decimals" });
    assert_eq!(folder.json("inspect in.csv --json")["rules"], json!([rule]));
    assert!(!folder.run("inspect in.csv --no-rules").contains("obey"));

    let longest = |flags: &str| {
        folder.run(&format!("resample in.csv -o out.csv {flags}"));
        folder
            .read("out.csv")
            .lines()
            .filter_map(|line| Some(line.split(['.', ',']).nth(2)?.len()))
            .skip(1)
            .max()
    };
    assert!(longest("") == Some(3) && longest("--no-rules") > Some(9));
}

#[test]
fn completions_know_the_methods() {
    assert!(Folder::with_table(0, 2).run("completions bash").contains("smotenc"));
}
