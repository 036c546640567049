//! Batches to delimited text.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use arrow_array::{Array, ArrayRef, RecordBatch, StringArray};
use arrow_schema::Schema;
use flate2::{Compression, write::GzEncoder};
use memchr::{memchr, memchr3};
use odg_core::parallel;

use crate::Result;
use crate::cell::text::strings;

const ROWS_PER_TILE: usize = 512;

fn needs_quotes(bytes: &[u8], separator: u8) -> bool {
    memchr3(separator, b'"', b'\n', bytes).or_else(|| memchr(b'\r', bytes)).is_some()
}

fn quote(cell: &str, separator: u8) -> Cow<'_, str> {
    match needs_quotes(cell.as_bytes(), separator) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")).into(),
        false => cell.into(),
    }
}

pub(super) fn header(schema: &Schema, separator: u8) -> Vec<u8> {
    let names = Vec::from_iter(schema.fields().iter().map(|field| quote(field.name(), separator)));
    (names.join(&char::from(separator).to_string()) + "\n").into_bytes()
}

/// A column's cells as they stand in the file. One scan spares most columns a check of each cell.
fn as_written(array: &ArrayRef, separator: u8) -> Result<StringArray> {
    let cells = strings(array)?;
    let offsets = cells.value_offsets();
    let bytes = &cells.value_data()[offsets[0] as usize..offsets[cells.len()] as usize];
    if cells.null_count() == 0 && !needs_quotes(bytes, separator) {
        return Ok(cells);
    }
    Ok(StringArray::from_iter_values(
        cells.iter().map(|cell| quote(cell.unwrap_or_default(), separator)),
    ))
}

pub(super) fn rows(batch: &RecordBatch, separator: u8) -> Result<Vec<u8>> {
    let columns = batch.columns().iter().map(|array| as_written(array, separator));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    let size = |column: &StringArray| {
        let offsets = column.value_offsets();
        (offsets[column.len()] - offsets[0]) as usize + column.len()
    };
    let mut out = Vec::with_capacity(columns.iter().map(size).sum());
    for rows in parallel::blocks(batch.num_rows(), ROWS_PER_TILE) {
        push_tile(&columns, rows, separator, &mut out);
    }
    Ok(out)
}

/// Going row by row would read from every column at once, and miss the cache in each. So the rows
/// are laid out first, and then filled in column by column.
fn push_tile(columns: &[StringArray], rows: Range<usize>, separator: u8, out: &mut Vec<u8>) {
    let spans = |column| {
        let offsets = &StringArray::value_offsets(column)[rows.start..=rows.end];
        offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
    };
    let mut cursors = vec![0; rows.len()];
    for column in columns {
        cursors.iter_mut().zip(spans(column)).for_each(|(length, span)| *length += span.len() + 1);
    }
    let mut end = out.len();
    for cursor in &mut cursors {
        (*cursor, end) = (end, end + *cursor);
    }
    out.resize(end, separator);
    for column in columns {
        let bytes = column.value_data();
        for (cursor, span) in cursors.iter_mut().zip(spans(column)) {
            let start = std::mem::replace(cursor, *cursor + span.len() + 1);
            out[start..start + span.len()].copy_from_slice(&bytes[span]);
        }
    }
    cursors.into_iter().for_each(|end| out[end - 1] = b'\n');
}

/// Gzip members may follow one another, so each thread compresses its own.
pub(super) fn pack(bytes: Vec<u8>, gzip: bool) -> Result<Vec<u8>> {
    if !gzip {
        return Ok(bytes);
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(3));
    encoder.write_all(&bytes)?;
    Ok(encoder.finish()?)
}
