use odg::Seed;

use crate::Folder;

#[test]
fn files_in_their_published_form_fill_the_tables() {
    let folder = Folder::with_table(0, 2);
    let value = |row: u64| (Seed(0).child(row).0 % 100) as f64 / 100.0;
    // The first column gives the class away, so scores show which column was taken for the label.
    let wine = (0..45)
        .map(|row| format!("{},{}.5,{}\n", row % 4 % 3 + 1, row % 4 % 3 * 9, value(row) / 9.0));
    folder.write("wine.data", &String::from_iter(wine));
    let transfusion = (0..40)
        .map(|row| format!("{} ,{},{}\n", value(row), value(row + 99), u8::from(row % 4 == 0)));
    folder.write(
        "transfusion.data",
        &format!("Recency,Time,Donated\n{}", String::from_iter(transfusion)),
    );

    let text = folder.run("paper . --only wine,transfusion --repeats 1");
    let titles =
        ["Two classes, knn", "Two classes, logistic", "More classes, tree", "by borderline_ratio"];
    assert!(titles.iter().all(|title| text.contains(title)), "{text}");
    let mut tree = text.lines().skip_while(|line| *line != "More classes, tree");
    let mgm = Vec::from_iter(tree.find(|line| line.contains("mgm")).unwrap().split_whitespace());
    assert_eq!(mgm[..4], ["wine", "mgm", "1.000", "1.000"]);
    assert!(folder.refusal("paper .", 1).contains("wisconsin.dat"));
}
