//! The cells of some rows of a text file, left where they were read.

use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use memchr::{memchr_iter, memchr2};

use crate::cell::number;

/// Cells row after row, each followed by the separator or, at the end of a row, a line feed.
#[derive(Debug)]
pub(crate) struct Grid {
    text: String,
    /// Where each cell starts, and where the text ends.
    starts: Vec<u32>,
    width: usize,
    separator: u8,
    /// Whether no cell would need quotes.
    is_plain: bool,
    /// Each row's line in the file.
    pub lines: Vec<u64>,
}

impl Grid {
    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        let at = row * self.width + column;
        &self.text[self.starts[at] as usize..self.starts[at + 1] as usize - 1]
    }

    /// Copies the cells of one column in these rows.
    pub fn take(&self, column: usize, rows: impl Iterator<Item = usize>) -> ArrayRef {
        Arc::new(StringArray::from_iter_values(rows.map(|row| self.cell(row, column))))
    }

    /// For each column, the cells that are [plain numbers](number::plain), and NaN for the others.
    /// Going by columns would miss the cache at every cell.
    pub fn plain_numbers(&self) -> Vec<Vec<f64>> {
        let rows = self.lines.len();
        let mut columns = Vec::from_iter((0..self.width).map(|_| Vec::with_capacity(rows)));
        for row in 0..rows {
            for (column, values) in columns.iter_mut().enumerate() {
                values.push(number::plain(self.cell(row, column)).unwrap_or(f64::NAN));
            }
        }
        columns
    }

    /// The rows as delimited text, if the grid already holds them so with this `separator`.
    pub fn as_written(&self, separator: u8) -> Option<&str> {
        (self.is_plain && self.separator == separator).then_some(&self.text)
    }

    pub fn bytes(&self) -> usize {
        self.text.capacity() + 4 * self.starts.capacity() + 8 * self.lines.capacity()
    }
}

/// Builds a [`Grid`]. Most text has that layout already, so copying starts only when a row differs.
pub(crate) struct Builder {
    grid: Grid,
    is_copy: bool,
}

impl Builder {
    /// Makes room for `rows` rows.
    pub fn new(rows: usize, width: usize, separator: u8) -> Self {
        let (mut starts, lines) = (Vec::with_capacity(rows * width + 1), Vec::with_capacity(rows));
        starts.push(0);
        let grid = Grid { text: String::new(), starts, width, separator, is_plain: true, lines };
        Self { grid, is_copy: false }
    }

    /// Always copies, for formats where the byte between two cells may not be the separator.
    pub fn copying(self) -> Self {
        Self { is_copy: true, ..self }
    }

    /// Adds the next row that was read from `source`.
    pub fn push(&mut self, source: &str, cells: &[impl AsRef<str>], line: u64) {
        let Grid { text, starts, width, separator, lines, .. } = &mut self.grid;
        let (cells, first) = (cells[..*width].iter().map(AsRef::as_ref), starts.len() - 1);
        let (start, mut in_place) = (starts[first] as usize, !self.is_copy);
        let mut end = start;
        starts.extend(cells.clone().map(|cell| {
            // Only a separator can lie between two cells that are one byte apart.
            in_place &= cell.as_ptr().addr() == source.as_ptr().addr() + end;
            end += cell.len() + 1;
            end as u32
        }));
        lines.push(line);
        if in_place && source.as_bytes().get(end - 1) == Some(&b'\n') {
            return;
        }
        if !std::mem::replace(&mut self.is_copy, true) {
            text.reserve_exact(source.len() + 1);
            text.push_str(&source[..start]);
        }
        for cell in cells {
            text.push_str(cell);
            text.push(char::from(*separator));
        }
        text.pop();
        text.push('\n');
    }

    pub fn finish(self, mut source: String) -> Grid {
        let Self { mut grid, is_copy } = self;
        let cells = grid.starts.len() - 1;
        if !is_copy {
            source.truncate(grid.starts[cells] as usize);
            grid.text = source;
        }
        let (bytes, separator) = (grid.text.as_bytes(), grid.separator);
        // A run of blanks may be a tab, and cells that were quoted may hold anything.
        grid.is_plain = separator != b' '
            && memchr2(b'"', b'\r', bytes).is_none()
            && (!is_copy
                || memchr_iter(separator, bytes).count() + memchr_iter(b'\n', bytes).count()
                    == cells);
        grid
    }
}
