//! Typed tables, as data frames hand them in.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int8Type, Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, DictionaryArray, Float64Array, Int64Array, ListArray, RecordBatch, StringArray,
};
use arrow_cast::cast;
use arrow_schema::{DataType, TimeUnit};
use arrow_select::concat::concat_batches;
use odg::Control;
use odg_table::{Kind, Labelled, Options, Origin, Table};

use crate::{TSV, method, pick, written};

const ROWS: usize = 100;
const DAY: i64 = 86_400_000_000_000;

fn integers(salt: u64, value: impl Fn(i64) -> i64) -> ArrayRef {
    let cell = |row| (pick(row, salt, 10) > 0).then(|| value(pick(row, salt + 100, 100) as i64));
    Arc::new(Int64Array::from_iter((0..ROWS).map(cell)))
}

fn labelled(columns: Vec<ArrayRef>, options: &Options) -> Labelled {
    let batch = RecordBatch::try_from_iter(
        columns.into_iter().enumerate().map(|(at, column)| (format!("c{at}"), column)),
    )
    .unwrap();
    let table =
        Table::new(batch.schema(), [batch.slice(0, 33), batch.slice(33, ROWS - 33)]).unwrap();
    let classes = (0..ROWS).map(|row| u32::from(row % 5 == 4)).collect();
    table
        .with_classes(classes, vec!["no".into(), "yes".into()], options, &Control::default())
        .unwrap()
}

fn output(data: &Labelled, name: &str) -> RecordBatch {
    let rows = data.resample(&method(name)).unwrap().rows;
    concat_batches(&data.typing().header().schema, rows.iter().map(|rows| &rows.batch)).unwrap()
}

#[test]
fn every_type_comes_back_as_it_was_and_in_range() {
    use DataType::*;
    let zoned = Timestamp(TimeUnit::Millisecond, Some("+02:00".into()));
    let types = [
        Int8,
        Int16,
        Int32,
        Int64,
        UInt8,
        UInt16,
        UInt32,
        UInt64,
        Float16,
        Float32,
        Float64,
        Decimal128(9, 2),
        Decimal256(40, 3),
        Date32,
        Date64,
        Time64(TimeUnit::Microsecond),
        zoned,
        Duration(TimeUnit::Second),
    ];
    let columns = Vec::from_iter(
        (0..).zip(&types).map(|(salt, to)| cast(&integers(salt, |n| n + 20), to).unwrap()),
    );
    let data = labelled(columns.clone(), &Options::default());
    for name in ["odg-local", "odg", "smote", "rose"] {
        let (result, batch) = (data.resample(&method(name)).unwrap().rows, output(&data, name));
        let origins =
            Vec::from_iter(result.iter().flat_map(|rows| &rows.provenance).map(|row| row.origin));
        assert_eq!(batch.num_rows(), 160);
        for (before, after) in columns.iter().zip(batch.columns()) {
            let values = cast(&cast(after, &Int64).unwrap(), &Float64).unwrap();
            assert!(
                values
                    .as_primitive::<Float64Type>()
                    .iter()
                    .flatten()
                    .all(|value| (20.0..120.0).contains(&value))
            );
            assert!(after.slice(ROWS, 60).null_count() < 30, "{name} {}", after.data_type());
            for (row, &origin) in origins[..ROWS].iter().enumerate() {
                assert_eq!(before.is_null(row), after.is_null(row));
                assert!(origin == Origin::Moved || *before.slice(row, 1) == *after.slice(row, 1));
            }
        }
    }
}

#[test]
fn only_a_table_of_signed_floats_is_freed_from_its_range() {
    let floats = |low: f64, steps: usize| -> ArrayRef {
        let value = |row| low + 9.0 * pick(row, 0, steps) as f64 / steps as f64;
        Arc::new(Float64Array::from_iter_values((0..ROWS).map(value)))
    };
    let escapes = |lows: &[f64], steps| {
        let columns = lows.iter().map(|&low| floats(low, steps));
        let data = labelled(columns.collect(), &Options::default());
        output(&data, "rose")
            .column(0)
            .as_primitive::<Float64Type>()
            .values()
            .iter()
            .any(|value| value.abs() > 4.5)
    };
    assert_eq!([escapes(&[-4.5], 10_007), escapes(&[-4.5, 0.5], 10_007)], [true, false]);
    // A precision is a rule, which standardised data does not have.
    assert!(!escapes(&[-4.5], 900));
}

#[test]
fn times_keep_their_grain_and_their_exact_bounds() {
    let stamps =
        |array: ArrayRef| cast(&array, &DataType::Timestamp(TimeUnit::Nanosecond, None)).unwrap();
    let (midnights, close) =
        (integers(0, |n| (19_000 + n) * DAY), integers(1, |n| 19_000 * DAY + 1 + 77 * n));
    let batch =
        output(&labelled(vec![stamps(midnights), stamps(close)], &Options::default()), "rose");
    let ticks = |column| {
        Vec::from_iter(
            cast(batch.column(column), &DataType::Int64)
                .unwrap()
                .as_primitive::<Int64Type>()
                .iter()
                .flatten(),
        )
    };
    assert!(ticks(0).iter().all(|tick| tick % DAY == 0));
    assert!(ticks(1).iter().all(|tick| (1..=1 + 77 * 99).contains(&(tick - 19_000 * DAY))));
}

#[test]
fn dictionaries_strings_and_carried_columns_survive() {
    let words: ArrayRef = Arc::new(StringArray::from_iter(
        (0..ROWS).map(|row| [Some("a long first level"), Some("b"), None][pick(row, 0, 3)]),
    ));
    let levels: ArrayRef = Arc::new(StringArray::from(vec!["unused", "z", "y"]));
    let keys = (0..ROWS).map(|row| 1 + pick(row, 1, 2) as i8).collect();
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>(
        (0..ROWS).map(|row| Some([Some(row as i32)])),
    );
    let floats = (0..ROWS).map(|row| if row % 7 == 0 { f64::NAN } else { row as f64 / 3.0 });
    let columns: Vec<ArrayRef> = vec![
        Arc::new(Float64Array::from_iter_values(floats)),
        Arc::new(DictionaryArray::<Int8Type>::new(keys, levels.clone())),
        cast(&words, &DataType::Utf8View).unwrap(),
        cast(&words, &DataType::LargeUtf8).unwrap(),
        cast(&integers(2, |n| n % 2), &DataType::Boolean).unwrap(),
        cast(&integers(3, |n| 10_000 + n % 4), &DataType::Utf8).unwrap(),
        Arc::new(lists),
        Arc::new(Float64Array::from_iter_values((0..ROWS).map(|row| row as f64))),
        integers(4, |n| (1 << 60) + n),
    ];
    let data = labelled(columns, &Options { ignore: vec!["c7".into()], ..Options::default() });
    use Kind::*;
    let kinds = data.typing().columns().iter().map(|column| column.kind);
    assert!(
        kinds.eq([
            Real, Category, Category, Category, Boolean, Category, Ignored, Ignored, Identifier
        ])
    );
    for rows in data.resample(&method("odg")).unwrap().rows {
        assert_eq!(rows.batch.column(1).as_any_dictionary().values(), &levels);
        let weights = rows.batch.column(7).as_primitive::<Float64Type>().values();
        assert!(
            weights.iter().zip(&rows.provenance).all(|(&weight, row)| weight == row.parent as f64)
        );
    }
    assert_eq!(Table::from_bytes(written(&data, &method("smote"), TSV)).unwrap().rows(), 160);
}
