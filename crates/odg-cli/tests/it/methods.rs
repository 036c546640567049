use odg::methods;

use crate::Folder;

#[test]
fn every_printed_recipe_does_what_its_method_does() {
    let folder = Folder::with_table(90, 5);
    for name in methods::ALL.iter().map(|method| method.name) {
        folder.write("recipe.toml", &folder.run(&format!("methods {name}")));
        folder.run(&format!("resample in.csv -o named.csv --method {name}"));
        folder.run("resample in.csv -o recipe.csv --recipe recipe.toml");
        assert_eq!(folder.read("named.csv"), folder.read("recipe.csv"), "{name}");
    }
}

#[test]
fn the_listing_has_methods_parts_and_parameters() {
    let listing = Folder::with_table(10, 5).run("methods");
    for expected in
        ["borderline2", "smotenc", "Parts: cleaner", "eps=auto min_pts=4", "DBSCAN's radius"]
    {
        assert!(listing.contains(expected), "{expected} is missing from\n{listing}");
    }
}

#[test]
fn a_misspelt_name_or_key_gets_a_suggestion() {
    let folder = Folder::with_table(10, 5);
    assert!(folder.refusal("methods adasin", 2).contains("Did you mean `adasyn`?"));
    assert!(folder.refusal("methods odg --set min_pt=3", 2).contains("Did you mean `min_pts`?"));
    assert!(folder.run("methods ccr --set energy=0.5").contains("energy = 0.5"));
}
