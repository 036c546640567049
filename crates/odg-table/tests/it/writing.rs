//! The writers' short cuts give what the long way does.

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{ArrayRef, Float64Array, Int8Array, RecordBatch};
use odg::{Control, Seed};
use odg_table::{Error, Format, Labelled, Options, Output, Table};

use crate::{class, csv, load, method, pick};

fn write(data: &Labelled, name: &str, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    data.resample_into(&method(name), Output { sink: &mut bytes, format, provenance: false })
        .unwrap();
    bytes
}

fn text(separator: u8) -> Format {
    Format::Text { separator, gzip: false }
}

fn columns(batches: impl IntoIterator<Item = RecordBatch>) -> Vec<ArrayRef> {
    let batches = Vec::from_iter(batches);
    arrow_select::concat::concat_batches(&batches[0].schema(), &batches).unwrap().columns().to_vec()
}

fn read_back(bytes: Vec<u8>) -> Vec<ArrayRef> {
    columns(Table::from_bytes(bytes).unwrap().chunks().iter().map(|chunk| chunk.batch().unwrap()))
}

fn measurements(rows: usize) -> String {
    csv("x,y,kind,class", rows, |row| {
        let (x, y) = (pick(row, 0, 9_999) as f64 / 7.0, pick(row, 1, 9_999) as f64 / -1e9);
        format!("{x:.3},{y:e},{},{}", ["a", "b;c", " d"][row % 3], class(row))
    })
}

#[test]
fn a_file_holds_the_cells_that_a_caller_gets() {
    let clean = measurements(60);
    let files = [
        clean.replace('\n', "\r\n"),
        clean.replace("yes\n", "yes\n\n"),
        clean.replace("yes\n", "yes,\n"),
        clean.replace(",a,", ",\"a\","),
        clean.replace(",a,", ",\"a,\"\"b\n\","),
        clean.replace(",a,", ",\"a,b\","),
        clean.replace(",a,", ",\"a\nb\","),
        clean.replace(",a,", ",5\" disk,"),
        clean.replace(" d", "d").replace(',', " "),
        clean.trim_end().to_owned(),
        clean,
    ];
    for (file, name) in
        files.iter().flat_map(|file| ["smote", "odg", "random-under"].map(|name| (file, name)))
    {
        let data = load(file);
        let expected =
            columns(data.resample(&method(name)).unwrap().rows.into_iter().map(|rows| rows.batch));
        for separator in *b",;\t" {
            assert_eq!(
                read_back(write(&data, name, text(separator))),
                expected,
                "{name} on {file}"
            );
        }
    }
}

#[test]
fn a_clean_file_is_the_start_of_its_output() {
    let file = measurements(60_000);
    let data = load(&file);
    assert!(data.table().chunks().len() > 1);
    assert!(write(&data, "smote", text(b',')).starts_with(file.as_bytes()));
}

#[test]
fn new_floats_are_the_same_in_text_and_in_parquet() {
    let data = load(&measurements(200));
    let typed = read_back(write(&data, "odg-local", Format::Parquet));
    let spelled = read_back(write(&data, "odg-local", text(b',')));
    for column in 0..2 {
        let parsed =
            spelled[column].as_string::<i32>().iter().map(|cell| cell.unwrap().parse().ok());
        assert!(parsed.eq(typed[column].as_primitive::<Float64Type>()));
    }
}

/// Columns of random floats, with every seventh cell of the first null.
fn floats(rows: usize, width: u64) -> (Labelled, Vec<ArrayRef>) {
    let column = |column: u64| {
        let value = |row| Seed(column).child(row as u64).0 as f64 / 3e18;
        let values = (0..rows).map(|row| (column > 0 || row % 7 > 0).then(|| value(row)));
        (format!("x{column}"), Arc::new(Float64Array::from_iter(values)) as ArrayRef)
    };
    let label = Int8Array::from_iter_values((0..rows).map(|row| i8::from(row % 2 == 0)));
    let batch = RecordBatch::try_from_iter(
        (0..width).map(column).chain([("y".into(), Arc::new(label) as _)]),
    )
    .unwrap();
    let table = Table::new(batch.schema(), [batch.clone()]).unwrap();
    (table.labelled(&Options::default(), &Control::default()).unwrap(), batch.columns().to_vec())
}

#[test]
fn typed_floats_and_nulls_survive_text() {
    let (data, given) = floats(50, 2);
    let spelled = read_back(write(&data, "none", text(b',')));
    let parsed = spelled[0].as_string::<i32>().iter().map(|cell| cell.unwrap().parse().ok());
    assert!(parsed.eq(given[0].as_primitive::<Float64Type>()));
}

struct FullDisk;

impl Write for FullDisk {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(ErrorKind::StorageFull.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn several_row_groups_keep_their_order_and_name_a_full_disk() {
    // They take 72 MB, which is three row groups.
    let (data, given) = floats(450_000, 20);
    assert!(read_back(write(&data, "none", Format::Parquet)) == given);
    let output = Output { sink: &mut FullDisk, format: Format::Parquet, provenance: false };
    let error = data.resample_into(&method("none"), output).unwrap_err();
    assert!(matches!(&error, Error::Io(io) if io.kind() == ErrorKind::StorageFull), "{error}");
}

#[test]
fn a_wide_table_of_several_row_groups_is_written_on_one_thread() {
    let (data, given) = floats(8_000, 1_100);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert!(read_back(pool.install(|| write(&data, "none", Format::Parquet))) == given);
}
