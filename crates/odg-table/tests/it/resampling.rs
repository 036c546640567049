use std::collections::BTreeSet;

use arrow_schema::DataType;
use chrono::NaiveDate;
use odg::{Control, Target, methods};
use odg_table::{Format, Options, Table};

use crate::{TSV, cells, column, csv, customers, load, method, pick, resampled, written};

#[test]
fn every_method_gives_valid_customers_and_leaves_the_others_as_written() {
    let text = customers(150);
    let input = cells(&text);
    let date = |cell: &str| NaiveDate::parse_from_str(cell, "%m/%d/%Y").unwrap();
    let dates = BTreeSet::from_iter(input.iter().map(|row| date(&row[6])));
    for name in methods::ALL.iter().map(|method| method.name) {
        for row in resampled(&text, &method(name)) {
            let parent = &input[row[12].parse::<usize>().unwrap()];
            if row[11] == "original" || name == "random-over" {
                assert_eq!(row[..11], parent[..], "{name}");
                continue;
            }
            assert_eq!((&row[0], &row[10]), (&parent[0], &parent[10]), "{name}");
            assert!((18..68).contains(&row[1].parse::<u8>().unwrap()), "{name}: {row:?}");
            assert!(row[2] == "n/a" || (100.0..1000.0).contains(&row[2].parse::<f64>().unwrap()));
            assert!(row[3] == "Yes" || row[3] == "No");
            assert!((dates.first().unwrap()..=dates.last().unwrap()).contains(&&date(&row[6])));
            assert!(!row[6].starts_with('0') && !row[6].contains("/0"), "{name}: {row:?}");
            let levels = |row: &[String]| [4, 5, 7, 8, 9, 10].map(|column| row[column].clone());
            let partner = row[13].parse().map_or(parent, |partner: usize| &input[partner]);
            if name.starts_with("smoten") {
                // Each category has its own vote, so it may come from any row of the class.
                for columns in [4..5, 5..6, 7..10] {
                    let gave = |of: &Vec<String>| of[columns.clone()] == row[columns.clone()];
                    assert!(
                        input.iter().any(|of| of[10] == row[10] && gave(of)),
                        "{name}: {row:?}"
                    );
                }
                continue;
            }
            assert!([levels(parent), levels(partner)].contains(&levels(&row)), "{name}: {row:?}");
            if row[11] == "moved" {
                assert_eq!(row[2] == "n/a", parent[2] == "n/a", "{name}");
            }
        }
    }
}

#[test]
fn rounding_keeps_the_mean() {
    // Draws are uniform between 0 and 1 in both columns, which truncation would turn into zeros.
    let text = "n\tok\tclass\n0\tfalse\tyes\n1\ttrue\tyes\n9\ttrue\tno\n";
    let rows = resampled(text, &method("smote").with_target(Target::counts([(1, 20_002)])));
    let count = |test: fn(&Vec<String>) -> bool| rows[3..].iter().filter(|row| test(row)).count();
    assert!(count(|row| row[0] == "1").abs_diff(10_000) < 250);
    assert!(count(|row| row[1] == "true").abs_diff(10_000) < 250);
    // Independent rounding of one uniform draw disagrees a third of the time; to nearest, never.
    assert!(count(|row| (row[0] == "1") != (row[1] == "true")).abs_diff(6_667) < 250);
}

#[test]
fn new_cells_are_spelled_like_their_column() {
    let shapes = |cell: fn(usize) -> String| {
        let rows = resampled(&column(60, cell), &method("smote"));
        let shape = |cell: &str| {
            let mut shape = Vec::from_iter(cell.chars().map(|c| match c {
                '0'..='9' => '9',
                'a'..='z' => 'a',
                'A'..='Z' => 'A',
                other => other,
            }));
            shape.dedup();
            String::from_iter(shape)
        };
        Vec::from_iter(BTreeSet::from_iter(rows[60..].iter().map(|row| shape(&row[0]))))
    };
    assert_eq!(shapes(|row| format!("{row},5")), ["9,9"]);
    assert_eq!(shapes(|row| format!("{}.0", 3 * row + 7)), ["9.9"]);
    assert_eq!(shapes(|row| format!("${},250.50", row + 1)), ["$9,9.9"]);
    assert_eq!(shapes(|row| format!("{}.500,25 €", row + 1)), ["9.9,9 €"]);
    assert_eq!(shapes(|row| format!("{:02}-JAN-2{}", 1 + row % 28, row % 10)), ["9-A-9"]);
    assert_eq!(
        shapes(|row| format!("2024-03-{:02}T10:{row:02}:07+02:00", 1 + row % 28)),
        ["9-9-9A9:9:9+9:9"]
    );
}

#[test]
fn new_cells_are_filled_up_with_zeros_only_if_all_real_ones_are() {
    let decimals = |cell: fn(usize) -> String| {
        let rows = resampled(&column(200, cell), &method("smote"));
        let count = |row: &Vec<String>| {
            row[0].rsplit(['.', ',']).next().unwrap().trim_end_matches(" €").len()
        };
        Vec::from_iter(BTreeSet::from_iter(rows[200..].iter().map(count)))
    };
    assert_eq!(decimals(|row| format!("{:.2}", pick(row, 0, 5000) as f64 / 100.0)), [2]);
    assert_eq!(decimals(|row| format!("{},{:02} €", pick(row, 0, 50), pick(row, 1, 100))), [2]);
    assert_eq!(decimals(|row| format!("{}.00", pick(row, 0, 500))), [2]);
    assert_eq!(decimals(|row| format!("{:?}", pick(row, 0, 5000) as f64 / 100.0)), [1, 2]);
}

#[test]
fn floats_read_back_as_they_were_drawn() {
    let text = column(100, |row| format!("{}e-170", 1 + pick(row, 0, 1_000_000)));
    let (data, smote) = (load(&text), method("smote"));
    let rows = resampled(&text, &smote);
    let read = Vec::from_iter(rows[100..].iter().map(|row| row[0].parse::<f64>().unwrap()));
    let values = data.matrix().unwrap();
    assert_eq!(read, smote.apply(&data.dataset(&values).unwrap()).unwrap().added_values());
}

#[test]
fn a_stray_spelling_of_the_class_is_kept_but_not_multiplied() {
    let text =
        csv("x\tclass", 23, |row| format!("{row}.5\t{}", ["Yes", "yes ", "Yes", "no"][row.min(3)]));
    let rows = resampled(&text, &method("smote"));
    let count = |label| rows.iter().filter(|row| row[1] == label).count();
    assert_eq!([count("Yes"), count("yes "), count("no")], [19, 1, 20]);
}

#[test]
fn the_output_is_the_same_on_any_number_of_threads() {
    let data = load(&customers(400));
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| written(&data, &method("odg"), TSV))
    };
    assert_eq!(on(1), on(5));
}

#[test]
fn text_becomes_typed_parquet_and_gzip_reads_back() {
    let (data, none) = (load(&customers(50)), method("none"));
    let typed = Table::from_bytes(written(&data, &none, Format::Parquet)).unwrap();
    let types = Vec::from_iter(
        typed.header().schema.fields().iter().map(|field| field.data_type().clone()),
    );
    use DataType::{Date32, Float64, Int64, Utf8};
    assert_eq!(types[..8], [Utf8, Int64, Float64, Utf8, Utf8, Utf8, Date32, Int64]);
    let zipped =
        Table::from_bytes(written(&data, &none, Format::Text { separator: b';', gzip: true }));
    assert_eq!(zipped.map(|table| table.rows()).ok(), Some(50));
    let again = typed.labelled(&Options::default(), &Control::default()).unwrap();
    assert_eq!(again.matrix().unwrap(), data.matrix().unwrap());
}
