use crate::Folder;

#[test]
fn the_recipe_does_what_was_chosen() {
    let folder = Folder::with_table(200, 5);
    // On noise, accuracy is best with no resampling and recall with as much as possible.
    for (metric, rows) in [("accuracy", 200), ("recall", 320)] {
        let flags =
            format!("--classifier logistic --metric {metric} --method smote -o recipe.toml");
        let json = folder.json(&format!("tune in.csv {flags} --json"));
        assert_eq!(json["recipe"], folder.read("recipe.toml"));
        assert!(json["estimate"]["tuned"]["mean"].as_f64().unwrap() > 0.3);
        folder.run("resample in.csv --recipe recipe.toml -o out.csv");
        assert_eq!(folder.read("out.csv").lines().count(), rows + 1, "{json}");
    }
}

#[test]
fn a_recipe_on_standard_output_stands_alone() {
    let folder = Folder::with_table(100, 5);
    assert!(odg::Recipe::parse(&folder.run("tune in.csv --budget 20 -o -")).is_ok());
    assert!(folder.run("tune in.csv --budget 20").contains("rows that the selection did not see"));
    assert!(folder.refusal("tune in.csv --budget 20 -o in.csv", 2).contains("overwrite"));
}
