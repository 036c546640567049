//! Files that could be read in two ways: each is read rightly, or refused with the cause.

use std::io::Cursor;

use chrono::NaiveDate;
use odg::Control;
use odg_table::{Kind, Options, ReadOptions, Reader, Table};

use crate::{class, column, csv, load, method, pick, refusal, resampled, try_load};

/// Sixty rows of two measurements and a class, below `top`.
fn below(top: &str) -> String {
    csv(top, 60, |row| format!("{}.5,{}.25,{}", pick(row, 0, 90), pick(row, 1, 90), class(row)))
}

fn kind(name: &str, cell: impl Fn(usize) -> String) -> Kind {
    let row = |row| format!("{},{row}.5,{}", cell(row), class(row));
    load(&csv(&format!("{name},x,class"), 120, row)).typing().columns()[0].kind
}

#[test]
fn a_first_row_with_a_class_of_its_own_is_a_header_or_refused() {
    for top in ["2019,2020,class", "2020,2019,Label"] {
        assert_eq!(load(&below(top)).typing().rows(), 60, "{top}");
    }
    for top in ["2020,2019,churn", ",,y", "?,32.84,rare", "1.5,32.84,rare", "?,?,rare"] {
        assert!(refusal(&below(top)).contains("whether the file has a header"), "{top}");
        for (header, classes) in [(true, 2), (false, 3)] {
            let options = ReadOptions { header: Some(header), ..ReadOptions::default() };
            let (file, control) = (Cursor::new(below(top)), Control::default());
            let table = Reader::new(file, options).unwrap().into_table(&control).unwrap();
            let data = table.labelled(&Options::default(), &control).unwrap();
            assert_eq!(data.typing().classes().len(), classes, "{top}");
        }
    }
}

#[test]
fn a_repeated_header_is_refused() {
    for classes in [["yes", "no"], ["good", "bad"]] {
        let row = |row| format!("k{},m{},{}", pick(row, 0, 3), pick(row, 1, 3), classes[row % 2]);
        let message = refusal(&csv("a,b,y", 30, row).repeat(2));
        assert!(message.starts_with("line 32 repeats the header"), "{message}");
    }
}

#[test]
fn a_title_as_wide_as_the_table_is_left_out() {
    for title in ["Exported,on,2024-01-05", "Report,,\nMade by,Sales,today\n,,"] {
        let data = load(&below(&format!("{title}\na,b,y")));
        assert_eq!((&*data.typing().columns()[0].name, data.typing().rows()), ("a", 60));
    }
}

#[test]
fn new_compact_dates_and_addresses_exist() {
    let date = |row| format!("202{}{:02}{}", row % 3, 1 + pick(row, 0, 12), 10 + pick(row, 1, 19));
    let dates = Vec::from_iter((0..100).map(date));
    let rows = resampled(&column(100, date), &method("smote"));
    assert!(rows.iter().all(|row| NaiveDate::parse_from_str(&row[0], "%Y%m%d").is_ok()));
    assert!(rows.iter().any(|row| !dates.contains(&row[0])));
    assert_eq!(kind("n", |row| (20_200_101 + 7 * row).to_string()), Kind::Integer);
    assert_eq!(kind("ip", |row| format!("192.168.{}.200", 100 + row % 9)), Kind::Category);
}

#[test]
fn amounts_are_not_dropped_as_identifiers() {
    let padded = |code: &'static str, low: usize| {
        kind("n", move |row| if row == 3 { code.into() } else { (low + 7 * row).to_string() })
    };
    assert_eq!([padded("007", 100), padded("01234", 10_000)], [Kind::Integer, Kind::Identifier]);
    assert_eq!(kind("lines_of_code", |row| (37 * row).to_string()), Kind::Integer);
    assert_eq!(kind("rank", |row| (1 + row * 7 % 120).to_string()), Kind::Integer);
    assert_eq!(kind("name", |row| format!("Lot {row}")), Kind::Identifier);
    for unit in ["#.5 kg", "# kg", "#.5kg", "USD #.5"] {
        let message = refusal(&column(60, |row| unit.replace('#', &row.to_string())));
        assert!(message.contains("no unit, but line 2"), "{message}");
    }
}

#[test]
fn codes_are_known_by_their_names_or_by_counting() {
    for name in "CUSTOMERID customerid cust_no id_customer account_number phone ZIP5 plz".split(' ')
    {
        assert_eq!(kind(name, |row| (37 * row).to_string()), Kind::Identifier, "{name}");
    }
    for name in ["uric_acid", "number_of_orders", "num_item", "rooms_number"] {
        assert_eq!(kind(name, |row| (37 * row).to_string()), Kind::Integer, "{name}");
    }
    assert_eq!(kind("n", |row| (1000 + row).to_string()), Kind::Identifier);
}

#[test]
fn numbers_do_not_silently_become_levels() {
    let accounts = load(&column(60, |row| ["(44.69)", "(3.5)", "12.25"][row % 3].into()));
    assert_eq!(accounts.typing().columns()[0].range, Some((-44.69, 12.25)));
    let sparse = |end: &str| {
        column(90, |row| if row % 3 == 0 { format!("{row}{end}") } else { "unknown".into() })
    };
    assert!(refusal(&sparse(".5")).contains("holds numbers, but line 3 has \"unknown\""));
    assert!(load(&sparse("")).typing().remarks()[0].contains("mixes words with numbers"));
}

#[test]
fn doubtful_classes_are_refused_unless_taken_verbatim() {
    let verbatim = Options { categorical: vec!["y".into()], ..Options::default() };
    for (text, cause) in [
        ("x,y\n1.5,Yes\n2,No\n3,missing\n", "no class in 1 of its rows (line 4"),
        ("x,y\n1.5,AA\n2,Aa\n3,aa\n", "make the column categorical"),
    ] {
        assert!(refusal(text).contains(cause), "{text}");
        assert_eq!(try_load(text, &verbatim).unwrap().typing().classes().len(), 3);
    }
}

#[test]
fn points_among_bare_whole_numbers_group_thousands_in_a_semicolon_file() {
    let range = |cells: &str| {
        let rows = cells
            .split(' ')
            .zip(["a", "b"].iter().cycle())
            .map(|(cell, class)| format!("{cell};{class}\n"));
        load(&(String::from("gain;class\n") + &String::from_iter(rows))).typing().columns()[0].range
    };
    assert_eq!(range("0 594 2.170 14.084"), Some((0.0, 14_084.0)));
    assert_eq!(range("1.000 5.940 2.170 14.084"), Some((1.0, 14.084)));
    assert_eq!(range("0 594 2.17 14.084"), Some((0.0, 594.0)));
}

#[test]
fn a_last_column_is_no_label_unasked_beside_one_named_so_or_with_many_numbers() {
    let rows = |header: &str, values: usize| {
        csv(header, 300, |row| format!("{},{row}.5,{}", class(row), 18 + row % values))
    };
    for name in ["Class", "TARGET", "class_label", "outcomeVariable"] {
        let message = refusal(&rows(&format!("{name},x,age"), 2));
        assert!(message.ends_with(&format!("probably {name:?}")), "{message}");
    }
    assert!(refusal(&rows("sex,x,rings", 11)).contains("holds 11 different numbers"));
    let label = |text: &str, options| {
        try_load(text, &options).unwrap().typing().label_name().unwrap().to_owned()
    };
    for (header, values) in [("sex,x,rings", 10), ("cabin_class,x,age", 2), ("class,x,target", 40)]
    {
        assert!(header.ends_with(&label(&rows(header, values), Options::default())));
    }
    let unnamed = rows("no,0.25,18", 40);
    assert_eq!(label(&unnamed, Options::default()), "column_3");
    let named = Options { label: Some("age".into()), ..Options::default() };
    assert_eq!(label(&rows("Class,x,age", 40), named), "age");
    let ignored = Options { ignore: vec!["class".into()], ..Options::default() };
    assert_eq!(label(&rows("Class,x,age", 2), ignored), "age");
}

#[test]
fn rows_of_free_text_are_never_a_title() {
    let message = |row: usize| match row {
        95 => "yes,one part, another, and a third,".to_owned(),
        _ => format!("{},message {row} here,,,", class(row)),
    };
    let rows = |text: String| Table::from_bytes(text).unwrap().rows();
    assert_eq!(rows(csv("v1,v2,,,", 280, message)), 280);
    assert_eq!(rows(csv("My messages,,,,\nv1,v2,,,", 280, message)), 280);
    assert_eq!(rows(csv("no,first message,,,", 280, message)), 281);
    // Nothing recurs here, and the first row with no gap is far down.
    let sparse = |row| format!("a{row},b{row},{},d{row}", if row == 40 { "c" } else { "" });
    assert_eq!(rows(csv("p,q,,s", 90, sparse)), 90);
    // The first rows are like the others only in their class.
    let unread = |row| {
        format!("{},{}", if row < 9 { "low,high".into() } else { format!("{row}.5,2") }, class(row))
    };
    assert_eq!(rows(csv("a,,y", 90, unread)), 90);
}

#[test]
fn empty_columns_at_the_end_change_nothing() {
    let clean = load(&below("a,b,y"));
    let padded = |top: &str, end: &str| {
        below("\u{0}").replace('\n', &format!("{end}\n")).replace(&format!("\u{0}{end}"), top)
    };
    for text in [
        padded("a,b,y,,,,,,,", ",,,,,,,"),
        padded("a,b,y", ",,,,,,,"),
        padded("a,b,y,,,,,,,", ""),
        padded("Report,,,,,,,,,\na,b,y,,,,,,,", ",,,,,,,"),
        padded("a,b,y,notes,Unnamed: 4", ",,"),
    ] {
        let data = load(&text);
        assert_eq!(data.typing().label_name(), Some("y"), "{text}");
        assert_eq!(
            (data.matrix().unwrap(), data.classes()),
            (clean.matrix().unwrap(), clean.classes())
        );
    }
    assert!(refusal(&padded("a,b,y,target", ",")).contains("\"target\" has no class"));
    assert!(refusal(&padded("a,b,smoker,churn", ",")).contains("\"churn\" has no class"));
    let late = csv("x,y,paid", 300, |row| {
        format!("{row}.5,k{},{}", row % 3, if row > 250 { class(row) } else { "" })
    });
    assert!(refusal(&late).contains("\"paid\" follows it"));
}

#[test]
fn a_rule_of_dashes_is_no_class_and_signs_are_no_rule() {
    for rule in ["---,---,-----", "==========", " - , \u{2014} ,---", ":--,--:,---"] {
        let data = load(&(below(&format!("a,b,y\n{rule}")) + rule));
        assert_eq!((data.typing().rows(), data.typing().classes().len()), (60, 2), "{rule}");
    }
    for rule in ["-,-,-", "--,--,--", ",,-", "\u{2013},\u{2013},\u{2013}"] {
        let message = refusal(&below(&format!("a,b,y\n{rule}")));
        assert!(message.starts_with("line 2 holds only dashes"), "{message}");
    }
    let signs = |row: usize| [1, 2, 256].map(|bit| if row & bit > 0 { "-" } else { "+" }).join(",");
    for text in [csv("p,q,class", 400, signs), csv("p,q,class", 400, signs).replace('-', "--")] {
        assert_eq!(load(&text).typing().rows(), 400);
    }
}

#[test]
fn spreadsheet_layouts_and_odd_first_rows_keep_every_row() {
    let rows = |text: String| Table::from_bytes(text).unwrap().rows();
    assert_eq!(rows(below("Study,,\nRows,60,\nMean,4.5,\na,b,y")), 60);
    assert_eq!(rows(below("a,b,y").lines().map(|line| format!(",,,,{line}\n")).collect()), 60);
    for first in ["7.68,3.51,target", "<0.1,3.25,no"] {
        assert_eq!(rows(below(first)), 61, "{first}");
    }
    let joined = |row| format!("{row}.5,{}.25,-{row}.5,{}", pick(row, 0, 90), row % 2);
    assert_eq!(rows(csv("0,1,2,0", 60, joined)), 60);
}

#[test]
fn numeric_overrules_every_guess() {
    let kinds = |name: &str, cell: fn(usize) -> String| {
        let text = csv(&format!("{name},x,class"), 120, |row| {
            format!("{},{row}.5,{}", cell(row), class(row))
        });
        let numeric = Options { numeric: vec![name.into()], ..Options::default() };
        [Options::default(), numeric].map(|options| {
            try_load(&text, &options).map(|data| data.typing().columns()[0].kind).ok()
        })
    };
    use Kind::*;
    assert_eq!(kinds("age", |row| format!("{:02}", row % 40)), [Some(Category), Some(Integer)]);
    assert_eq!(kinds("exit_code", |row| (row % 9).to_string()), [Some(Category), Some(Integer)]);
    assert_eq!(kinds("n", |row| row.to_string()), [Some(Identifier), Some(Integer)]);
    assert_eq!(kinds("n", |row| (20_240_101 + row % 28).to_string()), [Some(Date), Some(Integer)]);
    assert_eq!(
        kinds("n", |row| ((1 << 60) + 999 * row).to_string()),
        [Some(Identifier), Some(Real)]
    );
    assert_eq!(kinds("n", |row| ["2", "3", "5more"][row % 3].into()), [Some(Category), None]);
    assert_eq!(kinds("n", |row| ["low", "high"][row % 2].into()), [Some(Category), None]);
}
