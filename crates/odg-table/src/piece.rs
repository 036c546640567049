use arrow_array::ArrayRef;

use crate::{Chunk, Provenance, Result, Rows, Typing};

/// Consecutive rows of the output, not yet in the form that a file or a caller wants.
pub(crate) struct Piece {
    pub cells: Cells,
    pub provenance: Vec<Provenance>,
}

pub(crate) enum Cells {
    /// Rows of the input of which none has changed.
    Untouched(Chunk),
    /// The input's columns, except that plain floats in text may still be numbers.
    Columns(Vec<ArrayRef>),
}

impl Cells {
    pub fn into_columns(self) -> Vec<ArrayRef> {
        match self {
            Self::Untouched(chunk) => chunk.columns(),
            Self::Columns(columns) => columns,
        }
    }
}

impl Piece {
    pub fn into_rows(self, typing: &Typing) -> Result<Rows> {
        Ok(Rows { batch: typing.spelled(self.cells.into_columns())?, provenance: self.provenance })
    }
}
