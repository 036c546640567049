use std::io::{Cursor, Write};

use arrow_array::cast::AsArray;
use flate2::{Compression, write::GzEncoder};
use odg_core::Control;
use odg_table::{Encoding, Error, Format, Options, ReadOptions, Reader, Table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{csv, load, method, refusal, try_load, written};

const CLEAN: &str = "size,kind,n,class\n1.5,a,3,no\n2.25,b,4,no\n-3.5,a,9,yes\n4.75,b,4,no\n";
const CELL: &str = "-?[0-9]{1,4}|[0-9]{1,2}/[0-9]/20[0-9]{2}( 1:30(:07.5)?( PM)?(Z|\\+01)?)?|[-0-9.,eE$%:/'\"é?a ]{0,5}";
const MATRIX: [f64; 4] = [1.5, 2.25, -3.5, 4.75];

fn names(table: &Table) -> Vec<String> {
    table.header().schema.fields().iter().map(|field| field.name().trim().to_owned()).collect()
}

fn cells(table: &Table, column: usize) -> Vec<String> {
    let arrays = Vec::from_iter(
        table
            .chunks()
            .iter()
            .map(|chunk| chunk.batch().unwrap().column(column).as_string::<i32>().clone()),
    );
    arrays.iter().flatten().map(|cell| cell.unwrap().to_owned()).collect()
}

#[test]
fn files_as_people_save_them_read_like_the_clean_one() {
    let clean = load(CLEAN);
    assert!(clean.matrix().unwrap().chunks(4).map(|row| row[0]).eq(MATRIX));
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,,\n  \n"),
        CLEAN.replace(",a,", ", \"A\" ,"),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("Sales report,,,\n,,,\n{CLEAN}"),
        format!("Sales, by region\n\n{CLEAN}"),
        format!("# exported 2024-01-31\nsep=,\n{CLEAN}"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([gzip.finish().unwrap(), utf16]) {
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        let table = Table::from_bytes(bytes).unwrap();
        assert_eq!(names(&table), ["size", "kind", "n", "class"], "{shown}");
        let data = table.labelled(&Options::default(), &Control::default()).unwrap();
        assert_eq!(data.matrix().unwrap(), clean.matrix().unwrap(), "{shown}");
        assert_eq!(data.classes(), [0, 0, 1, 0], "{shown}");
    }
}

#[test]
fn a_header_is_told_from_a_first_row() {
    let rows = |text: &str| Table::from_bytes(text).unwrap().rows();
    assert_eq!(rows(CLEAN.split_once('\n').unwrap().1), 4);
    assert_eq!(rows("?,a,?,no\n1.5,a,2,no\n2.5,b,3,yes\n"), 3);
    assert_eq!(rows("low,big,bad\nlow,small,bad\nhigh,big,good\n"), 3);
    assert_eq!(rows("price,size,class\nlow,small,bad\nlow,big,bad\n"), 2);
    assert_eq!(rows("0,1,target\n0.5,0.25,a\n0.75,0.5,a\n0.25,0.1,b\n"), 3);
    assert_eq!(rows("0,1,2\n0.5,0.25,0\n0.75,0.5,0\n0.25,0.1,1\n"), 3);
    assert_eq!(rows(",x,y\n0,0.25,0\n1,0.5,0\n2,0.1,1\n"), 3);
    let options = ReadOptions { header: Some(true), ..ReadOptions::default() };
    let forced = Reader::new(&b"5,4\n1,0\n2,1\n"[..], options).unwrap();
    assert_eq!(names(&forced.into_table(&Control::default()).unwrap()), ["5", "4"]);
}

#[test]
fn another_encoding_is_read_when_it_is_named() {
    let read = |bytes: Vec<u8>, name: &str| {
        let options = ReadOptions {
            encoding: Encoding::for_label(name.as_bytes()),
            ..ReadOptions::default()
        };
        Reader::new(Cursor::new(bytes), options)?.into_table(&Control::default())
    };
    let file = |cell: &[u8]| [b"x,word\n1.5,", cell, b"\n2.5,b\n"].concat();
    assert_eq!(cells(&read(file(b"caf\xe9 \x80"), "latin1").unwrap(), 1)[0], "café €");
    assert_eq!(cells(&read(file(b"\x93\xfa\x96\x7b"), "shift_jis").unwrap(), 1)[0], "日本");
    for name in ["shift_jis", "utf-8"] {
        assert!(
            matches!(read(file(b"\x93\xff"), name), Err(Error::NotText { line: 2, .. })),
            "{name}"
        );
    }
}

#[test]
fn libsvm_is_refused_by_name() {
    for text in
        ["+1 1:0.5 2:1\n-1 1:0.25 2:3\n", "# made by\n3 qid:1 7:1 12:-2e3 # a\n1,2\n0 4:1\n"]
    {
        assert!(refusal(text).contains("LIBSVM"), "{text}");
    }
    assert_eq!(Table::from_bytes("1 10:30\n0 11:45\n1 09:15\n").unwrap().rows(), 3);
    assert_eq!(load("1.5 10:30 a\n2.5 11:45 b\n3.5 09:15 a\n").typing().rows(), 3);
}

#[test]
fn broken_files_are_refused_with_the_line_and_the_cause() {
    assert!(
        refusal(&CLEAN.replace("2.25,", "")).starts_with("line 3: expected 4 cells but found 3")
    );
    assert!(
        refusal(&CLEAN.replace("9,", "9,9,")).starts_with("line 4: expected 4 cells but found 5")
    );
    assert!(
        refusal(&CLEAN.replace("size,", "")).starts_with("line 2: expected 3 cells but found 4")
    );
    assert!(refusal(&CLEAN.replace("4.75,b", "4.75,\"b")).starts_with("line 5: a quote opens"));
    assert!(refusal("PK\x03\x04....").contains("Excel"));
    assert!(refusal("PAR1 cut short").contains("not a whole Parquet file"));
    assert_eq!([refusal(""), refusal("a,b\n")], ["the table has no rows"; 2]);
    assert!(matches!(
        Table::from_bytes(b"a,b\n1,x\n2,caf\xe9\n"),
        Err(Error::NotText { line: 3, .. })
    ));
    assert!(matches!(Table::from_bytes("1,".repeat(100_001)), Err(Error::TooManyColumns(_))));
}

#[test]
fn quoted_line_breaks_survive_the_cuts_between_blocks() {
    let note = |row: usize| format!("{row} said \"a,\r\nb\" {}", "x".repeat(row % 900));
    let row = |row| format!("{row},\"{}\",5\" disk\r", note(row).replace('"', "\"\""));
    let text = csv("n,note,item", 14_000, row);
    let table = Table::from_bytes(text.as_str()).unwrap();
    assert!(table.chunks().len() > 1);
    assert!(cells(&table, 1).into_iter().eq((0..14_000).map(note)));
    assert!(refusal(&(text + "1,2\n")).starts_with("line 28002: expected 3"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_causes_a_panic(cells in prop::collection::vec(CELL, 0..24), separator in "[,; \t]", width in 1..4usize) {
        let row = |(row, cells): (usize, &[String])| format!("{}{separator}{}\n", cells.join(&separator), row % 3 / 2);
        let text = String::from_iter(cells.chunks(width).enumerate().map(row));
        for text in [format!("@relation r\n@attribute {text}@attribute b real\n@data\n{text}"), text] {
            if let Ok(data) = try_load(&text, &Options::default()) && data.typing().classes().len() > 1 {
                let largest = data.typing().classes().iter().map(|class| class.rows as usize).max().unwrap();
                let output = Table::from_bytes(written(&data, &method("rose"), Format::Parquet)).unwrap();
                prop_assert_eq!(output.rows(), largest * data.typing().classes().len());
            }
        }
    }

    #[test]
    fn any_quoted_cell_reads_back(rows in prop::collection::vec("[ab ,;\"\n\r'é]{0,6}", 1..8)) {
        let text = csv("n,cell,m", rows.len(), |row| format!("{row}.5,\"{}\",1", rows[row].replace('"', "\"\"")));
        prop_assert_eq!(&cells(&Table::from_bytes(text.as_str()).unwrap(), 1), &rows);
        let two_classes = load(&(text + "9.5,a,0\n"));
        let again = written(&two_classes, &method("none"), Format::Text { separator: b';', gzip: false });
        prop_assert_eq!(&cells(&Table::from_bytes(again).unwrap(), 1)[..rows.len()], &rows[..]);
    }
}
