//! Rows to files.

mod levels;
mod parquet;
mod row_group;
mod text;

use std::io::Write;
use std::path::Path;

use arrow_array::RecordBatch;

use crate::piece::{Cells, Piece};
use crate::{Chunk, Error, Header, Result, Rows, Typing, pipeline};

/// A format that can be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Delimited text, with a header unless the input was a text file without one.
    Text {
        /// The byte between cells.
        separator: u8,
        /// Whether to compress it.
        gzip: bool,
    },
    /// Parquet, compressed with Snappy.
    Parquet,
}

impl Format {
    /// The format that a file name asks for. Where it leaves the separator open, the input's
    /// is kept.
    pub fn of(path: &Path, input: &Header) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let (name, gzip) = name.strip_suffix(".gz").map_or((&*name, false), |name| (name, true));
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let separator = match (extension, input.layout.as_ref().map(|layout| layout.separator)) {
            ("parquet" | "pq" | "parq", _) if !gzip => return Ok(Self::Parquet),
            (
                "parquet" | "arff" | "xlsx" | "xls" | "json" | "jsonl" | "feather" | "arrow"
                | "zip" | "zst" | "bz2" | "xz",
                _,
            ) => {
                let message = format!(
                    "{path:?} names a format that cannot be written; use .csv, .tsv, .csv.gz or .parquet"
                );
                return Err(Error::Unsupported(message));
            }
            ("tsv" | "tab", _) => b'\t',
            ("csv", Some(b'\t')) | (_, None | Some(b' ')) => b',',
            (_, Some(separator)) => separator,
        };
        Ok(Self::Text { separator, gzip })
    }
}

/// Where and how to write.
pub struct Output<'a> {
    /// Takes the bytes.
    pub sink: &'a mut (dyn Write + Send),
    /// The format.
    pub format: Format,
    /// Whether to add the columns `_origin`, `_parent` and `_partner`.
    pub provenance: bool,
}

impl Output<'_> {
    /// Writes the rows that `make` gives for each of `items`. Threads make and format them.
    pub(crate) fn write<T: Send>(
        self,
        typing: &Typing,
        items: impl Iterator<Item = Result<T>> + Send,
        make: impl Fn(T) -> Result<Piece> + Sync,
    ) -> Result<()> {
        let Self { sink, format, provenance } = self;
        let batch = |piece: Piece| {
            let columns = piece.cells.into_columns();
            let batch = if format == Format::Parquet {
                typing.typed(columns)
            } else {
                typing.spelled(columns)
            }?;
            if provenance {
                Rows { batch, provenance: piece.provenance }.with_provenance()
            } else {
                Ok(batch)
            }
        };
        let none = Chunk::new(RecordBatch::new_empty(typing.header().schema.clone()), 0);
        let schema =
            batch(Piece { cells: Cells::Untouched(none), provenance: Vec::new() })?.schema();
        match format {
            Format::Text { separator, gzip } => {
                if typing.header().layout.as_ref().is_none_or(|layout| layout.named) {
                    sink.write_all(&text::pack(text::header(&schema, separator), gzip)?)?;
                }
                let encode =
                    |item| text::pack(text::rows(make(item)?, separator, provenance)?, gzip);
                pipeline::run(items, encode, |bytes| Ok(sink.write_all(&bytes)?))?;
            }
            Format::Parquet => parquet::write(&mut *sink, schema, |encoder| {
                pipeline::run(items, |item| batch(make(item)?), |batch| encoder.add(&batch))
            })?,
        }
        Ok(sink.flush()?)
    }
}
