//! Any Arrow column as text.

use std::borrow::Cow;
use std::hash::Hash;

use arrow_array::builder::StringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, StringArray, UInt32Array};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType;
use arrow_select::take::take;
use foldhash::HashMap;
use memchr::{memchr, memchr3};

use super::typed::relabel;
use super::words::trim;
use crate::Result;

pub(crate) fn is_text(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View)
}

/// The cells as text. Floats are written so that they read back exactly.
pub(crate) fn strings(array: &ArrayRef) -> Result<StringArray> {
    let array = match array.data_type() {
        data_type if is_text(data_type) => {
            return Ok(cast(array, &DataType::Utf8)?.as_string().clone());
        }
        // The instant is the same in UTC, which needs no database of zones.
        DataType::Timestamp(unit, Some(zone)) if !zone.starts_with(['+', '-']) => {
            &relabel(array, DataType::Timestamp(*unit, Some("+00:00".into())))?
        }
        _ => array,
    };
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::default())?;
    let mut texts = StringBuilder::with_capacity(array.len(), 8 * array.len());
    for row in 0..array.len() {
        formatter.value(row).write(&mut texts)?;
        texts.append_value("");
    }
    Ok(texts.finish())
}

pub(crate) fn needs_quotes(bytes: &[u8], separator: u8) -> bool {
    memchr3(separator, b'"', b'\n', bytes).or_else(|| memchr(b'\r', bytes)).is_some()
}

pub(crate) fn quote(cell: &str, separator: u8) -> Cow<'_, str> {
    match needs_quotes(cell.as_bytes(), separator) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")).into(),
        false => cell.into(),
    }
}

/// A cell without its padding. A null is empty.
#[inline(always)]
pub(crate) fn trimmed_at(texts: &StringArray, row: usize) -> &str {
    if texts.is_null(row) { "" } else { trim(texts.value(row)) }
}

/// Every cell, as [`trimmed_at`] gives it.
pub(crate) fn trimmed(texts: &StringArray) -> impl Iterator<Item = &str> {
    (0..texts.len()).map(|row| trimmed_at(texts, row))
}

/// A column's distinct cells and each row's index into them, so that each is processed once.
pub(crate) struct Spellings {
    /// The different cells, in order of appearance.
    pub texts: StringArray,
    /// The row at which each first appears.
    pub firsts: Vec<u32>,
    /// Each row's position among them.
    pub rows: Vec<u32>,
}

impl Spellings {
    pub fn of(array: &ArrayRef) -> Result<Self> {
        let keys =
            array.as_any_dictionary_opt().map_or(array.as_ref(), |dictionary| dictionary.keys());
        let (firsts, rows) = match keys.data_type() {
            small
                if (small.is_integer() && *small != DataType::UInt64)
                    || *small == DataType::Boolean =>
            {
                factorize(cast(keys, &DataType::Int64)?.as_primitive::<Int64Type>().iter())
            }
            DataType::Float32 | DataType::Float64 => {
                factorize(super::typed::ticks(array)?.into_iter().map(f64::to_bits))
            }
            _ => factorize(strings(array)?.iter()),
        };
        let texts = strings(&take(array, &UInt32Array::from(firsts.clone()), None)?)?;
        Ok(Self { texts, firsts, rows })
    }

    /// Maps each row through its trimmed spelling.
    pub fn map<T: Copy>(&self, value: impl FnMut(&str) -> T) -> Vec<T> {
        let values = Vec::from_iter(trimmed(&self.texts).map(value));
        self.rows.iter().map(|&spelling| values[spelling as usize]).collect()
    }

    /// How many rows have each spelling.
    pub fn counts(&self) -> Vec<u64> {
        let mut counts = vec![0; self.firsts.len()];
        self.rows.iter().for_each(|&spelling| counts[spelling as usize] += 1);
        counts
    }
}

/// The first position of each different key, and each key's number in order of appearance.
fn factorize<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> (Vec<u32>, Vec<u32>) {
    let (mut numbers, mut firsts) = (HashMap::default(), Vec::new());
    let number = |(key, row)| {
        *numbers.entry(key).or_insert_with(|| {
            firsts.push(row);
            firsts.len() as u32 - 1
        })
    };
    let rows = keys.zip(0..).map(number).collect();
    (firsts, rows)
}
