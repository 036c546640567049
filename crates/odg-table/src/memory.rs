//! Estimates of the memory that work on a table takes.

use crate::{Chunk, Header, Labelled, Method, Typing};

/// A thread's stack and buffers, for a table of ordinary rows.
pub const THREAD_BYTES: u64 = 32_000_000;
/// New rows are made some hundreds at a time. A thread has a few such blocks, in several forms.
const ROWS_PER_THREAD: u64 = 4096;

impl Header {
    /// About how many bytes each thread needs to read the table.
    pub fn thread_bytes(&self) -> u64 {
        THREAD_BYTES.max(ROWS_PER_THREAD * 8 * self.schema.fields().len() as u64)
    }
}

impl Typing {
    /// About how many bytes each thread needs to resample and write the table.
    pub fn thread_bytes(&self) -> u64 {
        THREAD_BYTES.max(ROWS_PER_THREAD.saturating_mul(self.row_bytes + self.matrix_row_bytes()))
    }

    /// A row of the matrix, with its number and class.
    pub(crate) fn matrix_row_bytes(&self) -> u64 {
        8 * self.encoder().width() as u64 + 12
    }

    /// About how many bytes the matrices take while a method adds `new` rows in memory.
    pub fn matrix_bytes(&self, new: u64) -> u64 {
        // The matrix, room for it next to the new rows, and the copy that an index makes.
        const COPIES: u64 = 3;
        new.saturating_add(COPIES * self.rows()).saturating_mul(self.matrix_row_bytes())
    }

    /// The bytes for the cells of the classes that grow: one copy per chunk, and one concatenated.
    pub(crate) fn minority_cell_bytes(&self, minority: usize) -> u64 {
        2 * minority as u64 * self.row_bytes
    }
}

impl Labelled {
    /// About how many bytes it takes to hold this table and run `method` on it.
    pub fn memory_needed(&self, method: &Method) -> u64 {
        let (typing, sizes) = (self.typing(), self.typing().class_sizes());
        let additions = method.additions(&sizes);
        let parents =
            sizes.iter().zip(&additions).filter(|(_, new)| **new > 0).map(|(size, _)| size).sum();
        let held: u64 = self.table().chunks().iter().map(Chunk::bytes_with_features).sum();
        let new = additions.into_iter().fold(0, usize::saturating_add) as u64;
        typing.matrix_bytes(new).saturating_add(held + typing.minority_cell_bytes(parents))
    }
}
