//! Applies a plan's removals and moves to the rows of an input chunk.

use arrow_array::BooleanArray;
use arrow_select::{filter::filter, interleave::interleave};
use odg::Origin;
use odg::stream::ChunkEdits;
use odg_core::{Matrix, Seed};

use super::pool::{Lineage, Pool};
use crate::piece::{Cells, Piece};
use crate::{Chunk, Provenance, Result, Typing};

/// The moved rows of `chunk` with valid cells, if there are any.
pub(crate) fn moved_cells(
    edits: &ChunkEdits<'_, f64>,
    typing: &Typing,
    chunk: &Chunk,
    seed: Seed,
) -> Result<Option<Chunk>> {
    if edits.moved.is_empty() {
        return Ok(None);
    }
    let pool = Pool::new(typing, chunk.take_rows(edits.moved.iter().copied())?, false)?;
    let seed = seed.named("moved cells");
    let lineage = |(&row, parent): (&u32, u32)| Lineage {
        parent,
        partner: parent,
        seed: seed.child(chunk.start + u64::from(row)),
    };
    let points = Matrix::new(edits.values, typing.encoder().width())?;
    let lineages = Vec::from_iter(edits.moved.iter().zip(0..).map(lineage));
    Ok(Some(Chunk::new(typing.spelled(pool.columns(typing, &lineages, points)?)?, 0)))
}

/// The output rows for `chunk`, given its rows' `classes` and its [`moved_cells`].
pub(crate) fn apply(
    edits: &ChunkEdits<'_, f64>,
    typing: &Typing,
    chunk: &Chunk,
    classes: &[u32],
    moved: Option<&Chunk>,
) -> Result<Piece> {
    let original =
        |(parent, &class)| Provenance { origin: Origin::Original, class, parent, partner: None };
    let mut provenance = Vec::from_iter((chunk.start..).zip(classes).map(original));
    if moved.is_none() && edits.removed.is_empty() {
        return Ok(Piece { cells: Cells::Untouched(chunk.clone()), provenance });
    }
    let mut arrays = chunk.columns();
    if let Some(moved) = moved {
        let mut picks = Vec::from_iter((0..chunk.rows()).map(|row| (0, row)));
        for (nth, row) in edits.moved.iter().map(|&row| row as usize).enumerate() {
            (picks[row], provenance[row].origin) = ((1, nth), Origin::Moved);
        }

        for (at, _) in typing.feature_columns().filter(|(_, column)| !column.kind.is_nominal()) {
            arrays[at] = interleave(&[&arrays[at], &moved.column(at)], &picks)?;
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
