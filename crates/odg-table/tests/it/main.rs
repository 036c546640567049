//! Tables from bytes and from Arrow, through the public API.

mod ambiguity;
mod arff;
mod arrow;
mod columns;
mod declared;
mod guarantee;
mod parquet;
mod reading;
mod resampling;
mod rules;
mod streaming;
mod voting;
mod writing;

use odg::{Control, Seed};
use odg_table::{Format, Labelled, Method, Options, Output, Result, Table};

const TSV: Format = Format::Text { separator: b'\t', gzip: false };

fn method(name: &str) -> Method {
    Method::parse(name).unwrap()
}

fn written(data: &Labelled, method: &Method, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    data.resample_into(method, Output { sink: &mut bytes, format, provenance: true }).unwrap();
    bytes
}

/// The cells of each output row, followed by its origin, parent and partner.
fn resampled(text: &str, method: &Method) -> Vec<Vec<String>> {
    rows_of(&load(text), method)
}

fn rows_of(data: &Labelled, method: &Method) -> Vec<Vec<String>> {
    cells(&String::from_utf8(written(data, method, TSV)).unwrap())
}

/// The cells of tab-separated text without its header.
fn cells(text: &str) -> Vec<Vec<String>> {
    text.lines().skip(1).map(|line| line.split('\t').map(Into::into).collect()).collect()
}

/// A fixed pseudo-random number below `bound`.
fn pick(row: usize, salt: u64, bound: usize) -> usize {
    Seed(salt).child(row as u64).0 as usize % bound
}

/// Customers with one column of each kind. Only the class `no` lives in the north.
fn customers(rows: usize) -> String {
    csv("id\tage\tincome\tsmoker\tregion\tzip\tjoined\tred\tgreen\tblue\tclass", rows, |row| {
        let region = pick(row, 0, if class(row) == "yes" { 3 } else { 4 });
        let income = if pick(row, 1, 9) == 0 {
            "n/a".into()
        } else {
            format!("{}.{:02}0", 100 + pick(row, 2, 900), pick(row, 3, 100))
        };
        let colour = (0..3).map(|colour| u8::from(pick(row, 4, 3) == colour).to_string());
        format!(
            "{}\t{}\t{income}\t{}\t{}\t0{}\t{}/{}/2023\t{}\t{}",
            (1 << 60) + row,
            18 + pick(row, 5, 50),
            ["No", "Yes"][pick(row, 6, 2)],
            ["east", "south", "west", "north"][region],
            1230 + region,
            1 + pick(row, 7, 12),
            1 + pick(row, 8, 28),
            Vec::from_iter(colour).join("\t"),
            class(row),
        )
    })
}

fn try_load(text: &str, options: &Options) -> Result<Labelled> {
    Table::from_bytes(text)?.labelled(options, &Control::default())
}

fn load(text: &str) -> Labelled {
    try_load(text, &Options::default()).unwrap()
}

fn refusal(text: &str) -> String {
    try_load(text, &Options::default()).unwrap_err().to_string()
}

/// A file of `rows` rows under `header`.
fn csv(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, at| text + &row(at) + "\n")
}

/// One row in five is of the class `yes`.
fn class(row: usize) -> &'static str {
    if row % 5 == 4 { "yes" } else { "no" }
}

/// A file with one feature, `x`, and a label.
fn column(rows: usize, cell: impl Fn(usize) -> String) -> String {
    csv("x\tclass", rows, |row| format!("{}\t{}", cell(row), class(row)))
}
