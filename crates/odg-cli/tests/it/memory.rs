//! A run that exceeds its `--memory` ends with an error, so one that succeeds has kept to it.
#![cfg(target_os = "linux")]

use odg::Seed;

use crate::Folder;

const LIMIT: &str = "--memory 200MB";

/// A folder with `in.csv`, in which one row in `one_in` has the class `yes`.
fn with_cells(rows: u64, columns: u64, one_in: u64, cell: impl Fn(u64, u64) -> String) -> Folder {
    let mut text = String::from_iter((0..columns).map(|column| format!("x{column},"))) + "class\n";
    for row in 0..rows {
        text.extend((0..columns).map(|column| cell(row, Seed(column).child(row).0) + ","));
        text += if row % one_in == 1 { "yes\n" } else { "no\n" };
    }
    let folder = Folder::with_table(0, 2);
    folder.write("in.csv", &text);
    folder
}

#[test]
fn work_past_the_limit_ends_with_an_error_and_leaves_no_file() {
    let folder = Folder::with_table(40_000, 3);
    let words = format!("resample in.csv -o out.csv --method smote --set k=3000 {LIMIT}");
    assert!(folder.refusal(&words, 1).contains("more than 200.0 MB"));
    assert_eq!(folder.files(), ["in.csv"]);
}

#[test]
fn it_holds_for_ccr_with_an_outlier() {
    let cell = |row, random| if row == 5 { "1e9".into() } else { format!("{}.5", random % 1000) };
    let folder = with_cells(9_000, 2, 6, cell);
    let report = folder.run(&format!("resample in.csv -o out.csv --method ccr {LIMIT}"));
    assert!(report.contains("rows were moved"), "{report}");
}

#[test]
fn it_holds_for_a_wide_table() {
    let folder = with_cells(60, 12_000, 6, |_, random| format!("{}.5", random % 100));
    folder.run(&format!("resample in.csv -o out.parquet --method smote {LIMIT}"));
    assert_eq!(folder.json(&format!("inspect out.parquet --json {LIMIT}"))["rows"], 100);
}

#[test]
fn it_holds_for_many_levels() {
    let folder = with_cells(30_000, 20, 300, |_, random| format!("L{}", random % 60));
    let classes = &folder.json(&format!("inspect in.csv --json {LIMIT}"))["classes"];
    assert!(classes[0]["clustered"].as_u64() < Some(10_000) && classes[1]["clustered"] == 100);
    folder.run(&format!("resample in.csv -o out.csv --method adasyn --ratio 0.01 {LIMIT}"));
    assert!(folder.refusal(&format!("compare in.csv {LIMIT}"), 1).contains("use a sample"));
}

#[test]
fn it_holds_for_long_text() {
    // The text takes 200 MB, but little as Parquet.
    let cell = |row: u64, _| "abcde"[row as usize % 5..][..1].repeat(50_000);
    let folder = with_cells(4_000, 1, 20, cell);
    folder
        .run(&format!("resample in.csv -o long.parquet --method random-over --ratio 0.1 {LIMIT}"));
    folder.run(&format!("resample long.parquet -o out.parquet --method random-over {LIMIT}"));
}

#[test]
fn it_holds_for_smoten_with_many_classes() {
    let row = |row: u64| {
        let cells = (0..10).map(|column| format!("v{},", Seed(column).child(row).0 % 900));
        String::from_iter(cells) + &format!("c{}\n", Seed(10).child(row).0 % 400)
    };
    let folder = Folder::with_table(0, 2);
    folder.write(
        "in.csv",
        &(0..8_000)
            .map(row)
            .fold("a,b,c,d,e,f,g,h,i,j,class\n".into(), |all: String, row| all + &row),
    );
    folder.run(&format!("resample in.csv -o out.csv --method smoten {LIMIT}"));
}
