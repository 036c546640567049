//! Applies a plan's removals and moves to the rows of an input chunk.

use arrow_array::BooleanArray;
use arrow_select::{filter::filter, interleave::interleave};
use odg::Origin;
use odg::stream::ChunkEdits;
use odg_core::Matrix;

use super::pool::{Parents, Pool};
use crate::piece::{Cells, Piece};
use crate::{Chunk, Provenance, Result, Typing};

/// The output rows for `chunk`, given its rows' `classes`.
pub(crate) fn apply(
    edits: &ChunkEdits<'_, f64>,
    typing: &Typing,
    chunk: &Chunk,
    classes: &[u32],
) -> Result<Piece> {
    let original =
        |(parent, &class)| Provenance { origin: Origin::Original, class, parent, partner: None };
    let mut provenance = Vec::from_iter((chunk.start..).zip(classes).map(original));
    if edits.moved.is_empty() && edits.removed.is_empty() {
        return Ok(Piece { cells: Cells::Untouched(chunk.clone()), provenance });
    }
    let mut arrays = chunk.columns();
    if !edits.moved.is_empty() {
        let pool = Pool::new(typing, chunk.take_rows(edits.moved.iter().copied())?)?;
        let own = (0..edits.moved.len() as u32).map(|parent| Parents { parent, partner: parent });
        let points = Matrix::new(edits.values, typing.encoder().width())?;
        let moved = typing.spelled(pool.columns(typing, &Vec::from_iter(own), points)?)?;
        let mut picks = Vec::from_iter((0..chunk.rows()).map(|row| (0, row)));
        for (nth, row) in edits.moved.iter().map(|&row| row as usize).enumerate() {
            (picks[row], provenance[row].origin) = ((1, nth), Origin::Moved);
        }

        for (at, _) in typing.feature_columns().filter(|(_, column)| !column.kind.is_nominal()) {
            arrays[at] = interleave(&[&arrays[at], moved.column(at)], &picks)?;
        }
    }
    if !edits.removed.is_empty() {
        let mut kept = vec![true; chunk.rows()];
        edits.removed.iter().for_each(|&row| kept[row as usize] = false);
        provenance.retain(|row| kept[(row.parent - chunk.start) as usize]);
        let kept = BooleanArray::from(kept);
        arrays = arrays.iter().map(|array| filter(array, &kept)).collect::<Result<_, _>>()?;
    }
    Ok(Piece { cells: Cells::Columns(arrays), provenance })
}
