use std::collections::{BTreeMap, BTreeSet};

use odg_core::{Result, RowId, parallel};

use super::Tried;
use super::candidates::Candidate;
use super::halving::{DEFAULT, Halving};
use super::scorer::{Batch, Entry, Scorer};
use crate::fold::Fold;
use crate::folds::Folds;
use crate::stats::Spread;
use crate::{Data, Method, Splitter};

/// The number of folds in one round.
pub const FOLDS: usize = 5;
const ROUNDS: usize = 3;

/// The splitter for all rounds. A round has fewer than [`FOLDS`] folds if `rows` has few groups.
pub fn splitter(data: &Data, rows: &[RowId]) -> Result<Splitter> {
    let units = data.groups_of(rows).map_or(rows.len(), |groups| BTreeSet::from_iter(groups).len());
    Splitter::k_fold(units.clamp(2, FOLDS))?.repeated(ROUNDS)
}

/// Runs successive halving once per objective. The runs share their folds and resampled rows.
pub struct Selection {
    candidates: Vec<Candidate>,
    budget: usize,
    halvings: Vec<Halving>,
    fits: usize,
}

impl Selection {
    pub fn new(candidates: Vec<Candidate>, budget: usize) -> Self {
        Self { candidates, budget, halvings: Vec::new(), fits: 0 }
    }

    /// Runs all rounds. `splits` is `None` if there are too few rows, and then the default wins.
    pub fn run<S: Scorer>(
        &mut self,
        splits: Option<Folds<'_>>,
        scorer: &mut S,
    ) -> Result<(), S::Error> {
        let Some(splits) = splits else { return Ok(()) };
        let halving = |_| Halving::new(self.candidates.len(), self.budget, splits.overlap());
        self.halvings = (0..scorer.objectives()).map(halving).collect();
        for round in parallel::blocks(splits.len(), FOLDS) {
            let mut wanted = BTreeMap::<usize, Vec<usize>>::new();
            for (objective, halving) in self.halvings.iter_mut().enumerate() {
                for &candidate in halving.start_round(round.len()) {
                    wanted.entry(candidate).or_default().push(objective);
                }
            }
            if wanted.is_empty() {
                break;
            }
            let folds = round.map(|index| splits.fold(index)).collect::<Result<Vec<_>>>()?;
            for (candidate, objective, score) in self.score_folds(&folds, wanted, scorer)? {
                self.halvings[objective].record(candidate, score);
            }
            self.halvings.iter_mut().for_each(Halving::end_round);
        }
        Ok(())
    }

    /// The scores of some candidates on one more fold, by the first objective.
    pub fn score<S: Scorer, const N: usize>(
        &mut self,
        fold: &Fold<'_>,
        candidates: [usize; N],
        scorer: &mut S,
    ) -> Result<[f64; N], S::Error> {
        let wanted = candidates.map(|candidate| (candidate, vec![0])).into();
        let scores = self.score_folds(std::slice::from_ref(fold), wanted, scorer)?;
        let scores: BTreeMap<_, _> = scores.into_iter().map(|(id, _, score)| (id, score)).collect();
        Ok(candidates.map(|candidate| scores[&candidate]))
    }

    /// Scores each wanted candidate by its objectives, fold after fold.
    fn score_folds<S: Scorer>(
        &mut self,
        folds: &[Fold<'_>],
        wanted: BTreeMap<usize, Vec<usize>>,
        scorer: &mut S,
    ) -> Result<Vec<(usize, usize, f64)>, S::Error> {
        let entries =
            wanted.into_iter().map(|(candidate, objectives)| Entry { candidate, objectives });
        let (entries, candidates) = (Vec::from_iter(entries), &self.candidates[..]);
        let full = |entry: &Entry| candidates[entry.candidate].full;
        let batches = folds.iter().flat_map(|fold| {
            let groups = entries.chunk_by(|a, b| full(a) == full(b));
            groups.map(move |entries| Batch { fold, candidates, entries })
        });
        let scores = scorer.score(&Vec::from_iter(batches))?;
        self.fits += scores.len();
        let owners =
            entries.iter().flat_map(|entry| entry.objectives.iter().map(|&o| (entry.candidate, o)));
        let scored = owners.cycle().zip(scores);
        Ok(scored.map(|((id, objective), score)| (id, objective, score)).collect())
    }

    pub fn winner(&self, objective: usize) -> Result<usize> {
        self.halvings.get(objective).map_or(Ok(DEFAULT), Halving::winner)
    }

    pub fn method(&self, candidate: usize) -> &Method {
        &self.candidates[candidate].method
    }

    pub fn fits(&self) -> usize {
        self.fits
    }

    pub fn tried(&self, objective: usize) -> Vec<Tried> {
        let tried = |(index, candidate): (usize, &Candidate)| {
            let scores = self.halvings.get(objective)?.scores(index);
            let (method, folds) = (candidate.method.clone(), scores.len());
            (folds > 0).then(|| Tried { method, score: Spread::of(scores).mean, folds })
        };
        let mut tried: Vec<_> = self.candidates.iter().enumerate().filter_map(tried).collect();
        tried.sort_by(|a, b| b.folds.cmp(&a.folds).then(b.score.total_cmp(&a.score)));
        tried
    }
}
