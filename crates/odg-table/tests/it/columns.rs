use odg_encode::Feature;
use odg_table::{Chunk, Kind, Options, Profile, Profiler, Table};

use crate::{class, column, csv, load, refusal, try_load};

fn kind(text: &str) -> Kind {
    load(text).typing().columns()[0].kind
}

fn values(cells: &[&str]) -> Vec<f64> {
    match &load(&column(cells.len(), |row| cells[row].into())).features().unwrap().columns()[0] {
        Feature::Number(values) => values.clone(),
        other => panic!("{cells:?} were read as {other:?}"),
    }
}

#[test]
fn numbers_are_read_in_any_notation() {
    for cells in [
        ["1234.5", "-0.25", "7"],
        ["1,234.5", "-.25", "7e0"],
        ["1.234,5", "-0,25", "7"],
        ["1\u{a0}234,5", "\u{2212}0,25", "+7"],
        ["$1,234.50", "-$0.25", "$7"],
        ["1234,5 %", "-2,5E-01 %", "7 %"],
    ] {
        assert_eq!(values(&cells), [1234.5, -0.25, 7.0]);
    }
    for missing in ["", "?", "NA", "n/a", "NaN", "null", "None", "-", "#DIV/0!"] {
        assert!(values(&["1.5", missing, "2"])[1].is_nan());
    }
}

#[test]
fn dates_are_read_in_any_spelling() {
    for cells in [
        ["2024-01-31", "1970-01-02"],
        ["31/01/2024", "02/01/1970"],
        ["1/31/24", "1/2/70"],
        ["31.01.2024", "2.1.1970"],
        ["31 Jan 2024", "2-JAN-70"],
        ["January 31, 2024", "Jan 2 1970"],
        ["2024-01-31T01:30:00.000+01:30", "1970/1/2 12:00 AM"],
    ] {
        assert_eq!(values(&cells), [19753.0, 1.0]);
    }
    assert_eq!(kind(&column(30, |row| format!("01/0{}/2024", 1 + row % 9))), Kind::Category);
}

#[test]
fn identifiers_and_codes_are_told_from_amounts() {
    let first = |name: &str, cell: fn(usize) -> String| {
        kind(&csv(&format!("{name},x,class"), 60, |row| {
            format!("{},{row}.5,{}", cell(row), class(row))
        }))
    };
    assert_eq!(first("n", |row| (row + 1).to_string()), Kind::Identifier);
    assert_eq!(first("n", |row| ((1 << 60) + row).to_string()), Kind::Identifier);
    assert_eq!(first("name", |row| format!("P{}", row.max(3))), Kind::Identifier);
    assert_eq!(first("CustomerID", |row| (row * 37).to_string()), Kind::Identifier);
    assert_eq!(first("store_id", |row| (row % 7 * 37).to_string()), Kind::Category);
    assert_eq!(first("area", |row| format!("0{}", 500 + row % 7)), Kind::Category);
    assert_eq!(first("doors", |row| ["2", "3", "4", "5more"][row % 4].into()), Kind::Category);
    assert_eq!(first("paid", |row| (row * 37).to_string()), Kind::Integer);
    assert_eq!(first("age", |row| (row + 18).to_string()), Kind::Integer);
    assert_eq!(first("mass", |row| format!("{row}.5e150")), Kind::Real);
    assert_eq!(first("ok", |row| ["Yes", "no "][row % 2].into()), Kind::Boolean);
    assert_eq!(kind(&column(60, |row| row.to_string())), Kind::Integer);
}

#[test]
fn one_hot_groups_are_found_next_to_other_flags() {
    let row = |row: usize| {
        let flags = [row == 0, row % 3 == 1, row % 3 == 2, row.is_multiple_of(3), row < 9];
        flags.map(|flag| format!("{},", u8::from(flag))).concat() + class(row)
    };
    let data = load(&csv("rare,a,b,c,early,class", 30, row));
    let kinds = data.typing().columns().iter().map(|column| column.kind.to_string());
    assert!(kinds.eq(["boolean", "one-hot", "one-hot", "one-hot", "boolean", "label"]));
}

#[test]
fn a_stray_cell_is_refused_unless_the_column_is_overridden() {
    let with =
        |stray: &str| column(40, |row| if row == 7 { stray.into() } else { format!("{row}.5") });
    assert!(
        refusal(&with("about 3"))
            .starts_with("column \"x\" holds numbers, but line 9 has \"about 3\"")
    );
    assert!(refusal(&with("3,5")).contains("mixes decimal points and decimal commas"));
    assert!(refusal(&with("inf")).contains("line 9 has \"inf\", which is infinite"));
    assert!(
        refusal(&column(40, |row| if row == 7 { "two".into() } else { (row % 3).to_string() }))
            .contains("line 9")
    );
    let options = Options { categorical: vec!["X".into()], ..Options::default() };
    assert_eq!(
        try_load(&with("about 3"), &options).unwrap().typing().columns()[0].levels,
        Some(40)
    );
}

#[test]
fn spellings_of_a_class_are_one_class() {
    let text = "x,y\n1.5,Yes\n2,yes \n3,no\n4,Yes\n5,ＹＥＳ.\n";
    assert_eq!(load(text).typing().class_names(), ["Yes", "no"]);
    let verbatim = Options { categorical: vec!["y".into()], ..Options::default() };
    assert_eq!(try_load(text, &verbatim).unwrap().typing().classes().len(), 4);
    assert_eq!(load("x,y\n1.5,10\n2,2.0\n3,2\n4,-1\n").classes(), [2, 1, 1, 0]);
    assert_eq!(load("x,y\n1.5,+\n2,-\n3,None\n").classes(), [0, 1, 2]);
}

#[test]
fn a_bad_label_says_what_to_do() {
    assert!(refusal("x,y\n1.5,a\n2,\n3,b\n").contains("no class in 1 of its rows (line 3"));
    let label_first =
        csv("1,0.5,700", 60, |row| format!("{},{row}.5,{}", 1 + row % 3, 300 + 7 * row));
    assert!(refusal(&label_first).ends_with("probably \"column_1\""));
    let named = |label: &str| {
        try_load(&label_first, &Options { label: Some(label.into()), ..Options::default() })
    };
    assert_eq!(named("1").unwrap().typing().class_names(), ["1", "2", "3"]);
    assert!(named("0").unwrap_err().to_string().ends_with("positions run from 1 to 3"));
    assert_eq!(
        load(&csv("x,class", 900, |row| format!("{row}.5,{}", row % 200))).typing().classes().len(),
        200
    );
}

#[test]
fn the_typing_is_the_same_however_the_rows_are_cut() {
    let row = |row: usize| {
        let amount =
            if row.is_multiple_of(7) { String::new() } else { format!("{}", 1e9 / row as f64) };
        let price = if row < 2000 { row.to_string() } else { format!("{row},5") };
        format!(
            "{amount};{price};L{};{};{};2024-02-{};{}",
            row % 2500,
            row % 2,
            1 - row % 2,
            10 + row % 19,
            class(row)
        )
    };
    let table = Table::from_bytes(csv("amount;price;level;odd;even;day;class", 5000, row)).unwrap();
    let profiler = Profiler::new(table.header(), &Options::default()).unwrap();
    let batch = table.chunks()[0].batch().unwrap();
    let typing = |size: usize| {
        let mut profile = Profile::default();
        for start in (0..5000).step_by(size).rev() {
            let chunk = Chunk::new(batch.slice(start, size.min(5000 - start)), start as u64);
            profile.merge(profiler.profile(&chunk).unwrap()).unwrap();
        }
        profiler.typing(&profile).unwrap()
    };
    let whole = typing(5000);
    assert!(whole.encoder().width() < 30);
    for size in [37, 1999] {
        assert_eq!(typing(size).encoder(), whole.encoder());
        assert_eq!(format!("{:?}", typing(size).columns()), format!("{:?}", whole.columns()));
    }
}
