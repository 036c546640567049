//! Compiles and runs every Rust snippet in the README and the manual.

#![allow(unused, reason = "a snippet shows how to get a value, and stops there")]

use std::sync::Once;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The variables that a snippet may take for granted.
struct Given {
    rows: Vec<[f64; 2]>,
    labels: Vec<&'static str>,
    matrix: odg::Matrix<'static, f64>,
    classes: Vec<u32>,
    data: odg_eval::Data,
}

fn given() -> Outcome<Given> {
    static FILES: Once = Once::new();
    FILES.call_once(|| {
        std::env::set_current_dir(env!("CARGO_TARGET_TMPDIR")).unwrap();
        std::fs::write("mine.toml", odg::Recipe::method("odg").unwrap().to_toml()).unwrap();
        std::fs::write("data.csv", odg_examples::mixed_csv()).unwrap();
    });
    let (rows, labels) = odg_examples::moons();
    let (matrix, classes) =
        (odg::Matrix::new(rows.concat().leak(), 2)?, odg::Classes::of(&labels).numbers);
    let data = odg_eval::Data::from_matrix(matrix, &classes)?;
    Ok(Given { rows, labels, matrix, classes, data })
}

include!(concat!(env!("OUT_DIR"), "/manual.rs"));
