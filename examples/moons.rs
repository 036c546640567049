//! The data that the examples share, which is also in `data/moons.csv`.

use std::f64::consts::PI;

use odg::Seed;
use rand::RngExt;

/// Two noisy half circles that hook into each other: 360 `common` rows and 40 `rare` ones.
pub fn moons() -> (Vec<[f64; 2]>, Vec<&'static str>) {
    let mut rng = Seed(0).rng();
    let row = |number: usize| {
        let (sin, cos) = rng.random_range(0.0..PI).sin_cos();
        let (centre, label) = match number % 10 {
            9 => ([1.0 - cos, 0.5 - sin], "rare"),
            _ => ([cos, sin], "common"),
        };
        let mut noise = || (0..3).map(|_| rng.random_range(-0.22..0.22)).sum::<f64>();
        (centre.map(|value| ((value + noise()) * 1e3).round() / 1e3), label)
    };
    (0..400).map(row).unzip()
}

/// The same rows as the text of a CSV file.
pub fn csv() -> String {
    let (rows, labels) = moons();
    let lines = rows.iter().zip(labels).map(|([x, y], label)| format!("{x:.3},{y:.3},{label}\n"));
    lines.fold("x,y,class\n".to_owned(), |text, line| text + &line)
}

/// The same rows as a CSV file that also has a category and a count.
pub fn mixed_csv() -> String {
    let (rows, labels) = moons();
    let lines = rows.iter().zip(labels).enumerate().map(|(row, ([x, y], label))| {
        format!("{x:.3},{y:.3},{},{},{label}\n", if *x > 0.8 { "east" } else { "west" }, row % 7)
    });
    lines.fold("x,y,side,visits,class\n".to_owned(), |text, line| text + &line)
}

#[test]
fn the_shipped_file_is_up_to_date() {
    assert!(include_str!("data/moons.csv").lines().eq(csv().lines()));
}
