use crate::Folder;

#[test]
fn the_ending_picks_the_format() {
    let folder = Folder::with_table(60, 4);
    folder.run("plot in.csv -o all.svg --method odg,smote:k=3");
    let svg = folder.read("all.svg");
    assert!(["smote:k=3", "component 1", "yes (15)"].iter().all(|text| svg.contains(text)));
    assert!(folder.run("plot in.csv -o - --ignore plan").contains("income"));
    folder.run("plot in.csv -o all.PNG --method smote");
    assert!(std::fs::read(folder.0.path().join("all.PNG")).unwrap().starts_with(b"\x89PNG"));
    assert!(folder.refusal("plot in.csv -o all.jpg", 2).contains(".svg or .png"));
}

#[test]
fn chosen_columns_are_the_axes() {
    let folder = Folder::with_table(60, 4);
    let svg = folder.run("plot in.csv -o - --columns income,3 --method odg");
    assert!(["income", "plan", "p0", "p2"].iter().all(|text| svg.contains(text)));
    assert!(!svg.contains("component") && !svg.contains("age\n"));
    assert!(folder.refusal("plot in.csv -o - --columns incom", 2).contains("\"income\""));
    assert!(folder.refusal("plot in.csv -o - --columns class", 1).contains("is no feature"));
}

#[test]
fn histograms_set_real_against_new_values() {
    let folder = Folder::with_table(60, 4);
    let svg = folder.run("plot in.csv -o - --histograms --method smote,tomek");
    let texts = ["age", "income", "p1", "real rows (15)", "smote (30)", "tomek (0)"];
    assert!(texts.iter().all(|text| svg.contains(text)));
    let svg = folder.run("plot in.csv -o - --histograms --class no --columns age");
    assert!(svg.contains("real rows (45)") && !svg.contains("income"));
    assert!(folder.refusal("plot in.csv -o - --histograms --class maybe", 2).contains("no, yes"));
}
