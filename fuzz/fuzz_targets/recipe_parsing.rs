//! Any text is refused with a message, or is a recipe that builds and survives being written.
//!
//! `cargo fuzz run -s none recipe_parsing`

#![no_main]

use odg::{Recipe, Value};
use odg_testkit::recipe_from_choices;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(Recipe::parse(&String::from_utf8_lossy(bytes)));

    // Blind mutation seldom spells a recipe, so the bytes also pick a valid one and edit it.
    let Some(([place, choices @ ..], edit)) = bytes.split_first_chunk::<24>() else { return };
    let (Ok(recipe), edit) = (recipe_from_choices(choices), String::from_utf8_lossy(edit)) else {
        return;
    };
    let text = recipe.to_toml();
    let mut words: Vec<&str> = text.split(' ').collect();
    let place = usize::from(*place) % words.len();
    words[place] = &edit;
    check(Recipe::parse(&words.join(" ")));
    if let Some((key, value)) = edit.split_once('=') {
        check(recipe.set(key, Value::parse(value)));
    }
});

fn check(recipe: odg::Result<Recipe>) {
    match recipe {
        Ok(recipe) => {
            assert_eq!(recipe.build::<f32>().unwrap().effects().len(), recipe.steps().len());
            assert_eq!(Recipe::parse(&recipe.to_toml()), Ok(recipe));
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}
