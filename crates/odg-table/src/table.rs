use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use odg_core::{Control, parallel};

use crate::chunk::rows_per_chunk;
use crate::declared::Declaration;
use crate::limits::MAX_COLUMNS;
use crate::{Chunk, Error, Result};

/// How a text file was laid out.
#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    /// The cells of the first row, if it was only guessed to be data rather than a header.
    pub(crate) maybe_names: Vec<String>,
    /// The byte between cells. A space stands for any run of spaces and tabs.
    pub separator: u8,
    /// Whether the file names its columns. If not, they are `column_1`, `column_2` and so on.
    pub named: bool,
    /// The last line of any text above the table, which is left out.
    pub title_ends: Option<u64>,
    /// The sheet of a workbook that the rows are from.
    pub sheet: Option<Sheet>,
}

/// The first sheet of a workbook that holds a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Sheet {
    /// Its name.
    pub name: String,
    /// How many others there are. They are not read.
    pub others: usize,
}

/// What is known of a table before its rows are read.
#[derive(Debug, Clone, PartialEq)]
pub struct Header {
    /// The columns. Those of a text file are all strings, which hold each cell as it was written.
    pub schema: SchemaRef,
    /// The layout, if the table is a text file.
    pub layout: Option<Layout>,
    pub(crate) declarations: Vec<Declaration>,
    /// A hash of the source files' metadata, which changes when they are modified.
    pub(crate) version: Option<u64>,
}

impl Header {
    /// The header of a table that is no text file.
    pub fn new(schema: SchemaRef) -> Result<Self> {
        check_width(schema.fields().len())?;
        let declarations = Declaration::of_typed(&schema);
        Ok(Self { schema, layout: None, declarations, version: None })
    }
}

pub(crate) fn check_width(columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS { Err(Error::TooManyColumns(columns)) } else { Ok(()) }
}

/// A table in memory, with at least one row.
#[derive(Debug, Clone, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Table {
    /// The columns, and the layout of a text file.
    header: Header,
    /// The rows, in order.
    chunks: Vec<Chunk>,
}

impl Table {
    /// Views Arrow record batches as a table, without copying them.
    pub fn new(schema: SchemaRef, batches: impl IntoIterator<Item = RecordBatch>) -> Result<Self> {
        let (mut chunks, mut start) = (Vec::new(), 0);
        for batch in batches {
            let batch = RecordBatch::try_new(schema.clone(), batch.columns().to_vec())?;
            for rows in parallel::blocks(batch.num_rows(), rows_per_chunk(batch.num_columns(), 0)) {
                chunks.push(Chunk::new(batch.slice(rows.start, rows.len()), start));
                start += rows.len() as u64;
            }
        }
        Self::from_chunks(Header::new(schema)?, chunks)
    }

    pub(crate) fn from_chunks(header: Header, chunks: Vec<Chunk>) -> Result<Self> {
        let (table, limit) = (Self { header, chunks }, odg_core::Matrix::<f64>::MAX_ROWS);
        match table.rows() {
            0 => Err(Error::Empty),
            rows if rows > limit => Err(odg_core::Error::TooManyRows { rows, limit }.into()),
            _ => Ok(table),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.chunks.last().map_or(0, |chunk| chunk.end() as usize)
    }

    /// The chunks that have rows, with their progress reported as `stage`.
    pub(crate) fn watched(
        &self,
        stage: &'static str,
        control: &Control,
    ) -> impl Iterator<Item = Result<Chunk>> + Send {
        let advance = control.stage(stage, self.rows());
        let chunks = self.chunks.iter().filter(|chunk| chunk.rows() > 0);
        chunks.map(move |chunk| Ok(advance(chunk.rows()).map(|()| chunk.clone())?))
    }
}
