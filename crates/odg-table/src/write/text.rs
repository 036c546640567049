//! Batches to delimited text.

use std::io::Write;

use arrow_array::{Array, RecordBatch, StringArray};
use arrow_schema::Schema;
use flate2::{Compression, write::GzEncoder};
use memchr::{memchr, memchr3};

use crate::Result;
use crate::cell::text::strings;

fn needs_quotes(bytes: &[u8], separator: u8) -> bool {
    memchr3(separator, b'"', b'\n', bytes).or_else(|| memchr(b'\r', bytes)).is_some()
}

fn push_cell(cell: &str, separator: u8, out: &mut Vec<u8>) {
    if needs_quotes(cell.as_bytes(), separator) {
        out.push(b'"');
        out.extend_from_slice(cell.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend_from_slice(cell.as_bytes());
    }
}

fn end_row(out: &mut Vec<u8>) {
    out.pop();
    out.push(b'\n');
}

pub(super) fn header(schema: &Schema, separator: u8) -> Vec<u8> {
    let mut out = Vec::new();
    for field in schema.fields() {
        push_cell(field.name(), separator, &mut out);
        out.push(separator);
    }
    end_row(&mut out);
    out
}

/// The bytes of all cells of a column, which may be a slice of a longer one.
fn all_bytes(column: &StringArray) -> &[u8] {
    let offsets = column.value_offsets();
    &column.value_data()[offsets[0] as usize..offsets[column.len()] as usize]
}

pub(super) fn rows(batch: &RecordBatch, separator: u8) -> Result<Vec<u8>> {
    let columns = batch.columns().iter().map(strings).collect::<Result<Vec<_>>>()?;
    // One scan of a column spares its cells a check each.
    let is_plain = |column: &StringArray| {
        column.null_count() == 0 && !needs_quotes(all_bytes(column), separator)
    };
    let plain = Vec::from_iter(columns.iter().map(is_plain));
    let mut out = Vec::with_capacity(
        columns.iter().map(|column| all_bytes(column).len() + column.len()).sum(),
    );
    for row in 0..batch.num_rows() {
        for (column, &plain) in columns.iter().zip(&plain) {
            if plain {
                out.extend_from_slice(column.value(row).as_bytes());
            } else if column.is_valid(row) {
                push_cell(column.value(row), separator, &mut out);
            }
            out.push(separator);
        }
        end_row(&mut out);
    }
    Ok(out)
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
