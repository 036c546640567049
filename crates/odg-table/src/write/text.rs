//! Rows to delimited text.

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Float64Array, StringArray};
use arrow_schema::Schema;
use flate2::{Compression, write::GzEncoder};

use crate::cell::text::{needs_quotes, quote, strings};
use crate::piece::{Cells, Piece};
use crate::{Provenance, Result};

const LONGEST_FLOAT: usize = "-2.2250738585072014e-308".len();

pub(super) fn header(schema: &Schema, separator: u8) -> Vec<u8> {
    let names = Vec::from_iter(schema.fields().iter().map(|field| quote(field.name(), separator)));
    (names.join(&char::from(separator).to_string()) + "\n").into_bytes()
}

/// A column as it goes into the file.
enum Column {
    Floats(Float64Array),
    Written(StringArray),
}

impl Column {
    fn new(array: &ArrayRef, separator: u8) -> Result<Self> {
        let is_in_floats = separator.is_ascii_alphanumeric() || b"+-.".contains(&separator);
        if let Some(floats) = array.as_primitive_opt().filter(|_| !is_in_floats) {
            return Ok(Self::Floats(Float64Array::clone(floats)));
        }
        let cells = strings(array)?;
        // One scan spares most columns a check of each cell.
        if cells.null_count() == 0 && !needs_quotes(bytes_of(&cells), separator) {
            return Ok(Self::Written(cells));
        }
        let quoted = cells.iter().map(|cell| quote(cell.unwrap_or_default(), separator));
        Ok(Self::Written(StringArray::from_iter_values(quoted)))
    }

    /// The most bytes that it takes, with its separators.
    fn size(&self) -> usize {
        match self {
            Self::Floats(floats) => floats.len() * (LONGEST_FLOAT + 1),
            Self::Written(cells) => bytes_of(cells).len() + cells.len(),
        }
    }
}

fn bytes_of(cells: &StringArray) -> &[u8] {
    let offsets = cells.value_offsets();
    &cells.value_data()[offsets[0] as usize..offsets[cells.len()] as usize]
}

pub(super) fn rows(piece: Piece, separator: u8, provenance: bool) -> Result<Vec<u8>> {
    if let (Cells::Untouched(chunk), false) = (&piece.cells, provenance)
        && let Some(text) = chunk.grid().and_then(|grid| grid.as_written(separator))
    {
        return Ok(text.into());
    }
    let mut arrays = piece.cells.into_columns();
    arrays.extend(provenance.then(|| Provenance::columns(&piece.provenance)).into_iter().flatten());
    let columns = arrays.iter().map(|array| Column::new(array, separator));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    let mut out = Vec::with_capacity(columns.iter().map(Column::size).sum());
    let mut digits = zmij::Buffer::new();
    let floats = columns.iter().filter_map(|column| {
        if let Column::Floats(floats) = column { Some(&floats.values()[..]) } else { None }
    });
    let (floats, mut values) = (Vec::from_iter(floats), Vec::new());
    for row in 0..piece.provenance.len() {
        // Loading all floats in a separate loop lets their cache misses overlap.
        values.clear();
        values.extend(floats.iter().rev().map(|floats| floats[row]));
        for column in &columns {
            let cell = match column {
                Column::Floats(floats) => values
                    .pop()
                    .filter(|_| floats.is_valid(row))
                    .map_or("", |value| digits.format(value)),
                Column::Written(cells) => cells.value(row),
            };
            out.extend_from_slice(cell.as_bytes());
            out.push(separator);
        }
        out.pop();
        out.push(b'\n');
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
