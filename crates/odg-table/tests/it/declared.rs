//! What Arrow's types say about text is not guessed anew.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{ArrayRef, DictionaryArray, Float64Array, Int64Array, RecordBatch, StringArray};
use odg::Control;
use odg_table::{Column, Kind, Labelled, Options, Result, Table};

use crate::class;

fn texts(cell: impl Fn(usize) -> String) -> ArrayRef {
    Arc::new(StringArray::from_iter_values((0..60).map(cell)))
}

fn load(name: &str, cells: ArrayRef, label: ArrayRef, options: &Options) -> Result<Labelled> {
    let x = Arc::new(Float64Array::from_iter_values((0..60).map(|row| f64::from(row) / 7.0)));
    let batch = RecordBatch::try_from_iter([(name, cells), ("x", x), ("y", label)])?;
    Table::new(batch.schema(), [batch])?.labelled(options, &Control::default())
}

fn column(name: &str, cells: ArrayRef, options: &Options) -> Column {
    load(name, cells, texts(|row| class(row).into()), options).unwrap().typing().columns()[0]
        .clone()
}

#[test]
fn words_for_missing_are_values_in_typed_text() {
    let words = |row: usize| ["NA", "none", "null", "-", "?", "US"][row % 6];
    let found = column("country", texts(|row| words(row).into()), &Options::default());
    assert_eq!((found.levels, found.missing), (Some(6), 0));
    let data =
        load("n", texts(|_| "a".into()), texts(|row| words(row).into()), &Options::default());
    assert_eq!(data.unwrap().typing().classes().len(), 6);
    let gaps = StringArray::from_iter((0..60).map(|row| [Some("a"), Some(" "), None][row % 3]));
    assert_eq!(column("n", Arc::new(gaps), &Options::default()).missing, 40);
}

#[test]
fn declared_levels_and_text_differ_in_every_letter() {
    let levels =
        DictionaryArray::<Int8Type>::from_iter((0..60).map(|row| ["a", "A", "1", "1.0"][row % 4]));
    let data = load("n", Arc::new(levels.clone()), Arc::new(levels), &Options::default()).unwrap();
    assert_eq!((data.typing().columns()[0].levels, data.typing().classes().len()), (Some(4), 4));
    let words = || texts(|row| ["a", "A", "1.1", "1.10"][row % 4].into());
    let data = load("n", words(), words(), &Options::default()).unwrap();
    assert_eq!((data.typing().columns()[0].levels, data.typing().classes().len()), (Some(4), 4));
}

#[test]
fn text_that_looks_like_numbers_or_dates_stays_text_unless_it_is_named() {
    type Cell = fn(usize) -> String;
    let cells: [(Cell, _, _); 3] = [
        (|row| format!("250.{:02}", row % 9), Kind::Category, Kind::Real),
        (|row| (5000 + 777 * row).to_string(), Kind::Identifier, Kind::Integer),
        (|row| format!("2024-01-{}", 10 + row % 9), Kind::Category, Kind::Date),
    ];
    for (cell, as_text, as_named) in cells {
        let found = column("n", texts(cell), &Options::default());
        assert!(found.kind == as_text && found.reason.unwrap().contains("name it as numeric"));
        let named = || vec!["n".into()];
        for options in [
            Options { numeric: named(), ..Options::default() },
            Options { untyped: named(), ..Options::default() },
        ] {
            assert_eq!(column("n", texts(cell), &options).kind, as_named);
        }
    }
}

#[test]
fn floats_are_amounts_whatever_their_name() {
    let kind = |cells: ArrayRef| column("store_id", cells, &Options::default()).kind;
    let codes = || (0..60).map(|row| row % 7 * 37);
    assert_eq!(
        kind(Arc::new(Float64Array::from_iter_values(codes().map(f64::from)))),
        Kind::Integer
    );
    assert_eq!(
        kind(Arc::new(Int64Array::from_iter_values(codes().map(i64::from)))),
        Kind::Category
    );
}
