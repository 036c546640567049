use std::sync::Arc;

use odg_core::{Error, Float, Result, RowId, Seed};
use odg_neighbors::CachedIndex;

use super::{CandidateScan, Candidates, Streamed};
use crate::round::{BLOCK_ROWS, Round};
use crate::steps::random_key;
use crate::{Draft, NewRow, Patch, Report};

/// What happens to each input row, and the new rows still to be drawn.
pub struct Plan<'a, F> {
    /// The edits, in terms of the rows that the driver saw.
    edits: Patch<F>,
    /// The number in the whole input of each row that the driver saw.
    numbers: &'a [u64],
    moved: Vec<u64>,
    removed: Vec<u64>,
    /// The highest key that stays, for each class that is cut.
    last_keys: Vec<Option<u64>>,
    seed: Seed,
    rounds: Vec<Round<'a, F>>,
}

/// What happens to an input row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RowAction<'a, F> {
    /// It stays as it is.
    Keep,
    /// It gets these values.
    Move(&'a [F]),
    /// It goes.
    Remove,
}

/// One block of new rows, all of one class.
#[derive(Debug, Clone, PartialEq)]
pub struct Drawn<F> {
    /// Their class number.
    pub class: u32,
    /// The number of new rows in all blocks before this one.
    pub first: u64,
    /// Their values, row after row.
    pub values: Vec<F>,
    /// The input row that each was drawn from.
    pub parents: Vec<u64>,
    /// The input row that each was drawn towards, if any.
    pub partners: Vec<Option<u64>>,
}

impl<F: Float> CandidateScan<F> {
    /// Runs the driver on the minority and the `candidates` of all chunks, and lends the plan to
    /// `execute`. The same scan and candidates give the same plan anywhere.
    pub fn plan<T>(
        &self,
        mut candidates: Candidates<F>,
        execute: impl FnOnce(&Plan<'_, F>) -> T,
    ) -> Result<T> {
        self.thin(&mut candidates)?;
        let mut rows = candidates.near;
        rows.append(&self.minority)?;
        rows.keep(|_, _| true);
        let (data, job) = (self.dataset(&rows)?, self.job());
        let (mut before, mut after) = (Draft::new(&data), Draft::new(&data));
        after.count_in(&self.budgets);
        let view = before.view()?;
        let everyone = Arc::new(CachedIndex::new(view.points, job.context));

        let (mut scenes, mut rounds) = (Vec::new(), Vec::new());
        if let Streamed::Oversample(method) = self.resampler.streamed()? {
            for class in method.scheme.turns(&self.sizes, &self.budgets).concat() {
                scenes.push((class, method.scene(&everyone, view, class, None, &job)?));
            }
            for (class, scene) in &scenes {
                let (round, outcome) = method.round(scene, *class as u32, self.budgets[*class])?;
                outcome.record(&mut after)?;
                rounds.push(round);
            }
            rounds.sort_by_key(|round| round.class);
        }

        let mut edits = after.finish();
        for (class, report) in edits.report.classes.iter_mut().enumerate() {
            let cut = self.sizes[class] - self.kept[class];
            (report.removed, report.after) = (report.removed + cut, report.after - cut);
        }
        let in_input = |ids: &[RowId]| ids.iter().map(|&id| rows.numbers[id as usize]).collect();
        Ok(execute(&Plan {
            moved: in_input(edits.moved()),
            removed: in_input(edits.removed()),
            last_keys: candidates.keys.iter().map(|keys| keys.iter().copied().max()).collect(),
            numbers: &rows.numbers,
            seed: job.seed,
            edits,
            rounds,
        }))
    }
}

impl<F: Float> Plan<'_, F> {
    /// What happens to the input row with this number and class.
    pub fn action(&self, row: u64, class: u32) -> RowAction<'_, F> {
        let last_key = self.last_keys.get(class as usize).copied().flatten();
        if last_key.is_some_and(|last| random_key(self.seed, row) > last)
            || self.removed.binary_search(&row).is_ok()
        {
            return RowAction::Remove;
        }
        let columns = self.edits.columns;
        let values = |index: usize| {
            RowAction::Move(&self.edits.moved_values()[index * columns..][..columns])
        };
        self.moved.binary_search(&row).map_or(RowAction::Keep, values)
    }

    /// The input rows that move, in rising order.
    pub fn moved(&self) -> &[u64] {
        &self.moved
    }

    /// The moves and spheres as a patch with no new rows. Its row ids are not the input's, but its
    /// moved values are in the order of [`Self::moved`].
    pub fn edits(&self) -> &Patch<F> {
        &self.edits
    }

    /// The report of the whole run.
    pub fn report(&self) -> &Report {
        self.edits.report()
    }

    /// The number of blocks of new rows.
    pub fn blocks(&self) -> usize {
        self.rounds.iter().map(|round| round.budget.div_ceil(BLOCK_ROWS)).sum()
    }

    /// Draws one block. Blocks can be drawn in any order, on any thread, and again.
    pub fn draw(&self, block: usize) -> Result<Drawn<F>> {
        let (mut local, mut first) = (block, 0);
        for round in &self.rounds {
            if local >= round.budget.div_ceil(BLOCK_ROWS) {
                local -= round.budget.div_ceil(BLOCK_ROWS);
                first += round.budget;
                continue;
            }
            let rows = BLOCK_ROWS.min(round.budget - local * BLOCK_ROWS);
            let (mut values, mut new) =
                (vec![F::zeroed(); rows * self.edits.columns], vec![NewRow::default(); rows]);
            round.draw_block(local, &mut values, &mut new)?;
            let number = |id: RowId| self.numbers[id as usize];
            let (parents, partners) =
                new.iter().map(|row| (number(row.parent), row.partner.map(number))).unzip();
            let first = (first + local * BLOCK_ROWS) as u64;
            return Ok(Drawn { class: round.class, first, values, parents, partners });
        }
        Err(Error::parameter("block", format!("below {}", self.blocks()), block))
    }
}
