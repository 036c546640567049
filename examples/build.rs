//! Turns the Rust snippets of each page of the manual into one function, for `manual.rs` to run.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let docs = fs::read_dir("../docs")?.map(|entry| Ok(entry?.path()));
    let mut pages = docs.collect::<std::io::Result<Vec<PathBuf>>>()?;
    pages.push("../README.md".into());
    pages.sort();
    println!("cargo::rerun-if-changed=../docs\ncargo::rerun-if-changed=../README.md");

    let mut code = String::new();
    for page in pages.iter().filter(|page| page.extension().is_some_and(|end| end == "md")) {
        let text = fs::read_to_string(page)?.replace('\r', "");
        let snippets = text.split("```rust\n").skip(1).filter_map(|rest| rest.split("```").next());
        let (body, stem) = (String::from_iter(snippets), page.file_stem().unwrap_or_default());
        if !body.is_empty() {
            let name = stem.to_string_lossy().to_lowercase().replace('-', "_");
            writeln!(code, "#[test]\nfn {name}() -> Outcome {{")?;
            writeln!(code, "let Given {{ rows, labels, matrix, classes, data }} = given()?;")?;
            writeln!(code, "{{\n{body}}}\nOk(())\n}}")?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("manual.rs"), code)?)
}
