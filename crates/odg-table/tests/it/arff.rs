//! ARFF as Weka reads it, and KEEL's additions.

use chrono::{DateTime, NaiveDate};
use odg_table::{Kind, Table};

use crate::{class, csv, load, method, pick, refusal, resampled, rows_of, try_load};

fn arff(attributes: &[&str], rows: usize, row: impl Fn(usize) -> String) -> String {
    let attributes =
        String::from_iter(attributes.iter().map(|text| format!("@attribute {text}\n")));
    let row = |at| format!("{},{}", row(at), class(at));
    csv(&format!("@relation r\n{attributes}@attribute y {{no,yes}}\n@data"), rows, row)
}

fn cells(text: &str) -> Vec<Vec<String>> {
    let batch = Table::from_bytes(text).unwrap().chunks()[0].batch().unwrap();
    let cell = |column: &arrow_array::ArrayRef, row| {
        arrow_cast::display::array_value_to_string(column, row).unwrap()
    };
    let names = batch.schema_ref().fields().iter().map(|field| field.name().clone()).collect();
    let rows = (0..batch.num_rows())
        .map(|row| batch.columns().iter().map(|column| cell(column, row)).collect());
    [names].into_iter().chain(rows).collect()
}

#[test]
fn words_are_cut_and_unescaped_as_weka_does() {
    let text = "% about\r\n@RELATION 'a b' % note\n@Attribute\t'it\\'s'\tNUMERIC % 'open\n\
                @attribute \"s\" string\n@attribute y{ 'p q' ,\n n } % more\n@DATA % rows\n\
                1.5,'one\\ntwo\\t\\\\\\%\\101',n % it's checked\n\
                % a comment\n\n2\t\"50% {off}\"\t'p q'\r3 bare , n\n";
    let expected = [
        ["it's", "s", "y"],
        ["1.5", "one\ntwo\t\\%A", "n"],
        ["2", "50% {off}", "p q"],
        ["3", "bare", "n"],
    ];
    assert_eq!(cells(text), expected);
}

#[test]
fn tabs_between_cells_do_not_reach_a_csv() {
    let rows = resampled(
        &arff(&["x real"], 10, |row| format!("{row}.5")).replace(".5,", ".5 "),
        &method("none"),
    );
    assert_eq!(rows[4][..2], ["4.5", "yes"]);
}

#[test]
fn weights_are_carried() {
    let text = arff(&["x real"], 20, |row| format!("{row}.5")).replace(",yes\n", ",yes, {2.5}\n");
    assert_eq!(load(&text).typing().columns()[2].kind, Kind::Ignored);
    for row in resampled(&text, &method("smote")) {
        assert_eq!(row[2], if row[1] == "yes" { "2.5" } else { "1" });
    }
}

#[test]
fn declared_types_beat_guesses() {
    let attributes = [
        "id numeric",
        "zip_code integer",
        "day real",
        "version string",
        "grade {1,2,3}",
        "country {NA,none,a,A,'?'}",
    ];
    let data = load(&arff(&attributes, 60, |row| {
        let country = ["NA", "none", "a", "A", "'?'", "?"][row % 6];
        format!(
            "{row},0{},{},1.{},{},{country}",
            row % 7,
            20_240_101 + row % 20,
            row % 11,
            1 + row % 3
        )
    }));
    use Kind::*;
    let columns = data.typing().columns();
    assert!(
        columns
            .iter()
            .map(|column| column.kind)
            .eq([Integer, Integer, Integer, Category, Category, Category, Label])
    );
    assert_eq!((columns[5].levels, columns[5].missing), (Some(5), 10));
    assert!(data.typing().remarks()[0].contains("\"id\" is a feature"));
    let classes = load(
        "@relation r\n@attribute x real\n@attribute y {NA,na,1,1.0}\n@data\n1,NA\n2,na\n3,1\n4,1.0",
    );
    assert_eq!(classes.typing().classes().len(), 4);
}

#[test]
fn dates_are_read_and_written_in_their_declared_format() {
    let dated = |format: &str, cell: fn(usize) -> String| {
        let text = arff(&[&format!("t date {format}")], 60, |row| format!("'{}'", cell(row)));
        assert_eq!(load(&text).typing().columns()[0].kind, Kind::Date, "{format}");
        // The rules would keep to the few dates that occur, and no new one would be spelled.
        let data =
            try_load(&text, &odg_table::Options { no_rules: true, ..Default::default() }).unwrap();
        let new = rows_of(&data, &method("smote")).split_off(60);
        assert!(new.iter().any(|row| !text.contains(&row[0])), "{format}");
        (
            load(&text).matrix().unwrap()[0],
            Vec::from_iter(new.into_iter().map(|row| row[0].clone())),
        )
    };
    // 1 February 2024 is day 19,754.
    let (first, new) = dated("dd/MM/yyyy", |row| format!("01/{:02}/2024", 2 + row % 11));
    assert_eq!(first, 19_754.0);
    assert!(new.iter().all(|cell| NaiveDate::parse_from_str(cell, "%d/%m/%Y").is_ok()));
    assert_eq!(dated("MM/dd/yy", |row| format!("02/01/{}", 24 + row % 23)).0, 19_754.0);
    assert_eq!(dated("yyyyMM", |row| format!("{}02", 2024 + row % 23)).0, 19_754.0);
    assert_eq!(dated("", |row| format!("2024-02-01T12:{row:02}:{row:02}")).0, 19_754.5);
    assert_eq!(
        dated("\"d MMM yyyy 'at' h a\"", |row| format!("1 Feb {} at 6 PM", 2024 + row)).0,
        19_754.75
    );
    let (first, new) = dated("\"yyyy-MM-dd'T'HH:mm:ssXXX\"", |row| {
        format!("2024-02-01T02:{row:02}:{row:02}+02:00")
    });
    assert_eq!(first, 19_754.0);
    assert!(
        new.iter().all(|cell| DateTime::parse_from_rfc3339(cell).is_ok() && cell.contains("T02:"))
    );
}

#[test]
fn keel_names_the_inputs_and_the_output() {
    let kinds = |lists: &str| {
        let text = format!(
            "@relation r\n@attribute out {{p, n}}\n@attribute a real[0, 9]\n@attribute size{{very low, high}}\n\
             @attribute b integer [1,2]\n{lists}\n@data\np, 1.5, very low, 1\nN, <null>, high, 2\nn, 2.5, high, 2\n"
        );
        let data = load(&text);
        assert_eq!((data.classes(), data.typing().columns()[1].missing), (&[1, 0, 0][..], 1));
        Vec::from_iter(data.typing().columns().iter().map(|column| column.kind))
    };
    use Kind::*;
    assert_eq!(kinds("@outputs out"), [Label, Real, Category, Integer]);
    assert_eq!(kinds("@inputs A, size\n@output out"), [Label, Real, Category, Ignored]);
    assert_eq!(kinds("@inputs a, size, b"), [Label, Real, Category, Integer]);
}

#[test]
fn what_breaks_a_declaration_is_refused_with_its_line() {
    let with = |attribute: &str, cell: &'static str| {
        refusal(&arff(&[attribute], 20, |row| {
            if row == 2 { cell.into() } else { pick(row, 0, 3).to_string() }
        }))
    };
    assert!(with("x {0,1,2}", "3").starts_with("line 7: \"3\" is not among"));
    assert!(with("x numeric", "many").contains("line 7 has \"many\""));
    assert!(with("x numeric", "1,2").starts_with("line 7: expected 2 cells but found 3"));
    assert!(with("x string", "'open").starts_with("line 7: a quote opens"));
    assert!(with("x real", "{0 1}").starts_with("line 7: sparse"));
    assert!(with("x date yyyy-MM", "2024-01").contains("declared format, but line 5"));
    assert!(with("x", "1").starts_with("line 2: an @attribute needs a name and a type"));
    assert!(with("x real\n@inputs z", "1").starts_with("line 3: \"z\" is listed"));
    assert!(with("x real\n@outputs x, y", "1").contains("an output too"));
}

#[test]
fn what_keel_and_java_allow_besides_is_read() {
    let attributes = [
        "Clump Thickness integer [1,10]",
        "fat% real",
        "bare [0.0,9.0]",
        "share {10%,20%}",
        "day date yyyy-MM-dd",
        "unquoted date yyyy-MM-dd HH:mm",
        "zoned date \"yyyy-MM-dd HH:mm Z\"",
        "guessed date \"yyyy-MM-dd HH:mm:ss.S\"",
    ];
    let data = load(&arff(&attributes, 20, |row| {
        let time = format!("2024-01-{} 10:{:02}", 10 + row, 2 * row);
        format!(
            "{},{row}.5,{row}.25,{}0%,{time},{time},{time} UTC,{time}:00.5",
            row % 9,
            1 + row % 2
        )
    }));
    let columns =
        data.typing().columns().iter().map(|column| format!("{} {}", column.name, column.kind));
    let expected = "Clump Thickness integer,fat% real,bare real,share category,day date,unquoted date,\
                    zoned date,guessed date,y label";
    assert_eq!(Vec::from_iter(columns).join(","), expected);
}
