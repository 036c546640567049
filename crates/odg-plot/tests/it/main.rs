//! Pictures and reports, read back as a browser would read them.

mod picture;
mod report;

use odg::Seed;

const MARKUP: &str = "<script>&\"\u{1}</svg>";
const AS_TEXT: &str = "<script>&\" </svg>";

/// 60 rows of class 0 and 20 of class 1, which overlap.
fn sample(columns: usize) -> (Vec<f64>, Vec<u32>) {
    let classes: Vec<u32> = (0..80).map(|row| u32::from(row >= 60)).collect();
    let value = |cell: usize| {
        (Seed(1).child(cell as u64).0 % 1000) as f64 / 1000.0
            + 0.5 * f64::from(classes[cell / columns])
    };
    ((0..80 * columns).map(value).collect(), classes)
}

/// The texts of an SVG file, which must be well-formed.
fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().trim().to_owned()).collect()
}
