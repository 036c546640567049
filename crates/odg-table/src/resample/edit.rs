//! The rows of the input as they go out: some removed, some moved, the others untouched.

use arrow_array::{BooleanArray, RecordBatch, UInt32Array};
use arrow_select::{filter::filter_record_batch, interleave::interleave, take::take_record_batch};
use odg::Origin;
use odg_core::{Matrix, Seed};

use super::pool::{Lineage, Pool};
use crate::{Chunk, Plan, Provenance, Result, Rows};

/// What becomes of the rows of one chunk, which are named by their positions in it.
#[derive(Debug, Default)]
pub(crate) struct Edits {
    pub removed: Vec<u32>,
    pub moved: Vec<u32>,
    /// Where the moved rows go, row after row.
    pub points: Vec<f64>,
}

impl Edits {
    /// The moved rows with valid cells, if there are any.
    pub fn moved_cells(
        &self,
        plan: &Plan,
        chunk: &Chunk,
        seed: Seed,
    ) -> Result<Option<RecordBatch>> {
        if self.moved.is_empty() {
            return Ok(None);
        }
        let pool = Pool::new(
            plan,
            take_record_batch(&chunk.batch, &UInt32Array::from(self.moved.clone()))?,
            false,
        )?;
        let seed = seed.named("moved cells");
        let lineage = |(&row, parent): (&u32, u32)| Lineage {
            parent,
            partner: parent,
            seed: seed.child(chunk.start + u64::from(row)),
        };
        let points = Matrix::new(&self.points, plan.encoder().width())?;
        pool.rows(plan, &Vec::from_iter(self.moved.iter().zip(0..).map(lineage)), Some(points))
            .map(Some)
    }

    /// The rows as they go out, given their `classes` and their [`Self::moved_cells`].
    pub fn apply(
        &self,
        plan: &Plan,
        chunk: &Chunk,
        classes: &[u32],
        moved: Option<&RecordBatch>,
    ) -> Result<Rows> {
        let original = |(parent, &class)| Provenance {
            origin: Origin::Original,
            class,
            parent,
            partner: None,
        };
        let mut provenance = Vec::from_iter((chunk.start..).zip(classes).map(original));
        let mut batch = chunk.batch.clone();
        if let Some(moved) = moved {
            let mut picks = Vec::from_iter((0..chunk.rows()).map(|row| (0, row)));
            for (nth, row) in self.moved.iter().map(|&row| row as usize).enumerate() {
                (picks[row], provenance[row].origin) = ((1, nth), Origin::Moved);
            }
            let mut arrays = batch.columns().to_vec();
            for (at, _) in plan.feature_columns().filter(|(_, column)| !column.kind.is_nominal()) {
                arrays[at] = interleave(&[&arrays[at], moved.column(at)], &picks)?;
            }
            batch = RecordBatch::try_new(batch.schema(), arrays)?;
        }
        if !self.removed.is_empty() {
            let mut kept = vec![true; chunk.rows()];
            self.removed.iter().for_each(|&row| kept[row as usize] = false);
            provenance.retain(|row| kept[(row.parent - chunk.start) as usize]);
            batch = filter_record_batch(&batch, &BooleanArray::from(kept))?;
        }
        Ok(Rows { batch, provenance })
    }
}
