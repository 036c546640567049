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
