use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, UInt32Array};
use arrow_schema::SchemaRef;
use arrow_select::take::take;

use crate::grid::Grid;
use crate::{Place, Result};

/// With more columns than this, the fixed cost per column outweighs the cost of its cells.
pub(crate) const WIDE: usize = 1000;

/// How many rows of about `row_bytes` make a chunk that is worth a thread and still fits the
/// processor's cache. Each column of a chunk has a cost of its own, so wide ones may be larger.
pub(crate) fn rows_per_chunk(columns: usize, row_bytes: usize) -> usize {
    let most = ((4 << 20) + 512 * columns) / row_bytes.max(1);
    ((1 << 18) / columns.max(1)).clamp(256, 1 << 15).min(most.max(1))
}

/// Consecutive rows of a table.
#[derive(Debug, Clone)]
pub struct Chunk {
    cells: Cells,
    /// The position of the first in the whole table.
    pub start: u64,
}

#[derive(Debug, Clone)]
enum Cells {
    Arrow(RecordBatch),
    Text(Arc<Grid>, SchemaRef),
}

impl Chunk {
    /// The rows of `batch`, the first of which is row `start` of its table.
    pub fn new(batch: RecordBatch, start: u64) -> Self {
        Self { cells: Cells::Arrow(batch), start }
    }

    pub(crate) fn of_text(grid: Grid, schema: SchemaRef) -> Self {
        Self { cells: Cells::Text(Arc::new(grid), schema), start: 0 }
    }

    /// The rows as a record batch. The cells of a text file are copied to make it.
    pub fn batch(&self) -> Result<RecordBatch> {
        Ok(RecordBatch::try_new(self.schema().clone(), self.columns())?)
    }

    fn schema(&self) -> &SchemaRef {
        match &self.cells {
            Cells::Arrow(batch) => batch.schema_ref(),
            Cells::Text(_, schema) => schema,
        }
    }

    /// The cells, if they are those of a text file.
    pub(crate) fn grid(&self) -> Option<&Grid> {
        if let Cells::Text(grid, _) = &self.cells { Some(grid) } else { None }
    }

    pub(crate) fn column(&self, column: usize) -> ArrayRef {
        match &self.cells {
            Cells::Arrow(batch) => batch.column(column).clone(),
            Cells::Text(grid, _) => grid.take(column, 0..self.rows()),
        }
    }

    pub(crate) fn columns(&self) -> Vec<ArrayRef> {
        (0..self.width()).map(|column| self.column(column)).collect()
    }

    /// The cells of one column in the rows at these positions.
    fn take(&self, column: usize, rows: &UInt32Array) -> Result<ArrayRef> {
        let positions = rows.values().iter().map(|&row| row as usize);
        Ok(match &self.cells {
            Cells::Arrow(batch) => take(batch.column(column), rows, None)?,
            Cells::Text(grid, _) => grid.take(column, positions),
        })
    }

    /// The rows at these positions.
    pub(crate) fn take_rows(&self, rows: impl IntoIterator<Item = u32>) -> Result<RecordBatch> {
        let rows = UInt32Array::from_iter_values(rows);
        let columns = (0..self.width()).map(|column| self.take(column, &rows));
        Ok(RecordBatch::try_new(self.schema().clone(), columns.collect::<Result<_>>()?)?)
    }

    pub(crate) fn width(&self) -> usize {
        self.schema().fields().len()
    }

    pub(crate) fn rows(&self) -> usize {
        match &self.cells {
            Cells::Arrow(batch) => batch.num_rows(),
            Cells::Text(grid, _) => grid.lines.len(),
        }
    }

    pub(crate) fn end(&self) -> u64 {
        self.start + self.rows() as u64
    }

    /// The memory that the cells take.
    pub(crate) fn bytes(&self) -> u64 {
        let own = |array: &ArrayRef| {
            // Levels, and the text behind views, are shared with other chunks.
            let data =
                array.as_any_dictionary_opt().map_or(&**array, |levels| levels.keys()).to_data();
            let cells = match array.as_string_view_opt() {
                Some(views) => 16 * views.len() + views.total_buffer_bytes_used(),
                None => data.get_slice_memory_size().unwrap_or(data.get_buffer_memory_size()),
            };
            size_of_val(&data) + cells
        };
        match &self.cells {
            Cells::Arrow(batch) => batch.columns().iter().map(own).sum::<usize>() as u64,
            Cells::Text(grid, _) => grid.bytes() as u64,
        }
    }

    /// The memory that the rows take, as cells and as features.
    pub(crate) fn bytes_with_features(&self) -> u64 {
        self.bytes() + (8 * self.rows() * (self.width() + 2)) as u64
    }

    pub(crate) fn place(&self, row: usize) -> Place {
        self.grid().map_or(Place::Row(self.start + row as u64), |grid| Place::Line(grid.lines[row]))
    }
}
