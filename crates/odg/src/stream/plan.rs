use std::borrow::Cow;
use std::ops::Range;

use odg_core::{Error, Float, Result, RowId, Seed};
use odg_generate::NewRows;
use odg_scene::Scene;

use super::subset::Subset;
use super::{CandidateScan, Candidates};
use crate::clearance::Clearance;
use crate::round::Round;
use crate::{Dataset, Draft, NewRow, Patch, Streamed};

/// The result of a run, piece by piece: the edits of any chunk, and any of the new rows. Pieces can
/// be requested in any order, on any thread, and more than once.
///
/// It comes from a [`CandidateScan`], or from the [`Patch`] of a run in memory.
pub struct Plan<F: Float> {
    patch: Patch<F>,
    /// The prepared rounds, which draw on demand. `None` if the patch is from a run in memory.
    rounds: Option<Rounds<F>>,
    /// For each round, the number of new rows in it and in those before it.
    ends: Vec<usize>,
    sample: Option<BottomK>,
}

#[ouroboros::self_referencing]
struct Scenes<F: Float> {
    subset: Subset<F>,
    #[borrows(subset)]
    #[not_covariant]
    scenes: Vec<Scene<'this, F>>,
}

/// Self-referential, because a prepared generator borrows its scene, which borrows the rows.
#[ouroboros::self_referencing]
struct Rounds<F: Float> {
    scenes: Scenes<F>,
    #[borrows(scenes)]
    #[not_covariant]
    rounds: Vec<Round<'this, F>>,
}

struct BottomK {
    key: fn(Seed, u64) -> u64,
    seed: Seed,
    /// For each undersampled class, the highest random key among the rows that are kept.
    last_keys: Vec<Option<u64>>,
}

/// What happens to the rows of one chunk, which are named by their positions in it.
#[derive(Debug, Clone, PartialEq)]
pub struct ChunkEdits<'a, F> {
    /// The rows to remove, in rising order.
    pub removed: Vec<u32>,
    /// The rows that move, in rising order.
    pub moved: Vec<u32>,
    /// Their new values, row after row.
    pub values: &'a [F],
}

/// Some of the new rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Drawn<'a, F: Float> {
    /// The class of each, and the numbers of its parent and partner in the whole input.
    pub rows: Vec<NewRow<u64>>,
    /// Their values, row after row.
    pub values: Cow<'a, [F]>,
}

impl<F: Float> From<Patch<F>> for Plan<F> {
    fn from(patch: Patch<F>) -> Self {
        Self { ends: vec![patch.added().len()], patch, rounds: None, sample: None }
    }
}

impl<F: Float> CandidateScan<F> {
    /// Runs the method on the minority and the `candidates` of all chunks. The same scan and
    /// candidates give the same plan on any machine.
    pub fn plan(&self, mut candidates: Candidates<F>) -> Result<Plan<F>> {
        self.prune(&mut candidates)?;
        let (resampler, mut outcomes) = (&self.minority.resampler, Vec::new());
        let (classes, sample) = match resampler.streamed()? {
            Streamed::Oversample(method) => {
                (method.scheme.turns(&self.sizes, &self.budgets).concat(), None)
            }
            Streamed::BottomK(key) => {
                candidates.keys.iter_mut().for_each(|keys| keys.sort_unstable());
                if !candidates.keys.iter().all(|keys| keys.is_sorted_by(|a, b| a < b)) {
                    return Err(Error::part("a step", "it gave two rows the same key"));
                }
                let last_keys = candidates.keys.iter().map(|keys| keys.last().copied());
                let (seed, last_keys) = (self.minority.seed(), last_keys.collect());
                (Vec::new(), Some(BottomK { key, seed, last_keys }))
            }
        };
        let subset = self.minority.joined(candidates.near)?;
        let scenes = Scenes::try_new(subset, |subset| subset.scenes(&classes))?;
        let rounds = Rounds::try_new(scenes, |scenes| {
            let mut rounds = Vec::new();
            let Streamed::Oversample(method) = resampler.streamed()? else { return Ok(rounds) };
            for (nth, &class) in classes.iter().enumerate() {
                let (round, outcome) = scenes.with_scenes(|scenes| {
                    method.round(&scenes[nth], class as u32, self.budgets[class])
                })?;
                rounds.push(round);
                outcomes.push(outcome);
            }
            rounds.sort_by_key(|round| round.class);
            Ok(rounds)
        })?;

        let rows = &rounds.borrow_scenes().borrow_subset().rows;
        let data = Dataset {
            matrix: rows.matrix()?,
            classes: &rows.classes,
            ranges: self.minority.context().space.ranges().clone(),
            sizes: self.sizes.clone(),
            names: self.names.clone(),
            domain: self.minority.domain.clone(),
            is_audited: false,
        };
        let mut draft = Draft::new(&data);
        draft.add_to_sizes(&self.budgets);
        let mut clearance = Clearance::new();
        outcomes.into_iter().try_for_each(|outcome| outcome.record(&mut draft, &mut clearance))?;
        clearance.close(&mut draft, self.minority.context(), self.minority.seed())?;
        let mut patch = draft.finish(&resampler.control)?;
        for (class, report) in patch.report.classes.iter_mut().enumerate() {
            let cut = self.sizes[class] - self.kept[class];
            (report.removed, report.after) = (report.removed + cut, report.after - cut);
        }
        let ends =
            self.budgets.iter().filter(|&&budget| budget > 0).scan(0usize, |end, &budget| {
                *end = end.saturating_add(budget);
                Some(*end)
            });
        Ok(Plan { patch, rounds: Some(rounds), ends: ends.collect(), sample })
    }
}

impl<F: Float> Plan<F> {
    /// The moves, spheres, roles and report of the whole run. [`Self::number`] turns its row ids
    /// into those of the input. For removed and new rows, ask the plan itself.
    pub fn patch(&self) -> &Patch<F> {
        &self.patch
    }

    /// The number in the whole input of a row that the patch names.
    pub fn number(&self, id: RowId) -> u64 {
        let subset = self.rounds.as_ref().map(|rounds| rounds.borrow_scenes().borrow_subset());
        let number = subset.and_then(|subset| subset.rows.numbers.get(id as usize));
        number.copied().unwrap_or(id.into())
    }

    /// What happens to the rows from number `first` on, which have these `classes`.
    pub fn edits(&self, first: u64, classes: &[u32]) -> ChunkEdits<'_, F> {
        let end = first.saturating_add(classes.len() as u64);
        let before = |ids: &[RowId], row| ids.partition_point(|&id| self.number(id) < row);
        let positions = |ids: &[RowId]| {
            let within = ids[before(ids, first)..before(ids, end)].iter();
            Vec::from_iter(within.map(|&id| (self.number(id) - first) as u32))
        };
        let removed = self.sample.as_ref().map_or_else(
            || positions(self.patch.removed()),
            |BottomK { key, seed, last_keys }| {
                let goes = |&row: &u32| {
                    let last = last_keys.get(classes[row as usize] as usize).copied().flatten();
                    last.is_some_and(|last| key(*seed, first.saturating_add(row.into())) > last)
                };
                (0..classes.len() as u32).filter(goes).collect()
            },
        );
        let (moved, columns) = (positions(self.patch.moved()), self.patch.columns);
        let moved_before = before(self.patch.moved(), first);
        let values = &self.patch.moved_values()[moved_before * columns..][..moved.len() * columns];
        ChunkEdits { removed, moved, values }
    }

    /// The number of new rows.
    pub fn new_rows(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Some of the new rows, which are in the order of their classes. Ranges that start and end at
    /// multiples of [`NewRows::BLOCK_ROWS`] are the cheapest.
    pub fn draw(&self, rows: Range<usize>) -> Result<Drawn<'_, F>> {
        if rows.start > rows.end || rows.end > self.new_rows() {
            return Err(Error::NoSuchRow { row: rows.end.max(rows.start), rows: self.new_rows() });
        }
        let in_input = |row: &NewRow| NewRow {
            class: row.class,
            parent: self.number(row.parent),
            partner: row.partner.map(|id| self.number(id)),
        };
        let (columns, block) = (self.patch.columns, NewRows::<F>::BLOCK_ROWS);
        let Some(rounds) = &self.rounds else {
            let values = self.patch.added_values()[rows.start * columns..rows.end * columns].into();
            let rows = self.patch.added()[rows].iter().map(in_input).collect();
            return Ok(Drawn { rows, values });
        };
        let (mut new, mut values, mut next) = (Vec::new(), Vec::new(), rows.start);
        while next < rows.end {
            let nth = self.ends.partition_point(|&end| end <= next);
            let start = self.ends[..nth].last().copied().unwrap_or(0);
            let wanted = next - start..rows.end.min(self.ends[nth]) - start;
            // Whole blocks are drawn, and then cut to the rows that are wanted.
            let skipped = wanted.start % block;
            let count = wanted.end.next_multiple_of(block).min(self.ends[nth] - start) + skipped
                - wanted.start;
            let (mut drawn, mut blocks) =
                (vec![NewRow::default(); count], F::zeros(count, columns)?);
            rounds.with_rounds(|rounds| {
                rounds[nth].draw_all(wanted.start / block, &mut blocks, &mut drawn, |_| Ok(()))
            })?;
            new.extend(drawn[skipped..][..wanted.len()].iter().map(in_input));
            if count == wanted.len() && values.is_empty() {
                values = blocks;
            } else {
                values.extend(&blocks[skipped * columns..][..wanted.len() * columns]);
            }
            next += wanted.len();
        }
        Ok(Drawn { rows: new, values: values.into() })
    }
}
