use odg_core::Result;

use crate::stats::{Difference, Spread};

/// The index of the default candidate, which wins unless another clearly beats it.
pub const DEFAULT: usize = 0;

/// The lead over the default, in standard errors, that another candidate needs to win.
const CLEAR_LEAD: f64 = 0.5;

/// Successive halving: each round scores the candidates on the same folds and drops the weakest.
pub struct Halving {
    /// Each candidate's score on each fold that it ran.
    scores: Vec<Vec<f64>>,
    /// The candidates still in: the default, then the others, best first.
    live: Vec<usize>,
    fits_left: usize,
    overlap: f64,
}

impl Halving {
    pub fn new(candidates: usize, budget: usize, overlap: f64) -> Self {
        let scores = vec![Vec::new(); candidates];
        Self { scores, live: (0..candidates).collect(), fits_left: budget, overlap }
    }

    /// Starts a round of `folds` folds, and returns as many candidates as the budget allows. An
    /// empty result means that the search is over.
    pub fn start_round(&mut self, folds: usize) -> &[usize] {
        let affordable = self.live.len().min(self.fits_left / folds);
        if affordable < 2 {
            return &[];
        }
        self.live.truncate(affordable);
        self.fits_left -= affordable * folds;
        &self.live
    }

    pub fn record(&mut self, candidate: usize, score: f64) {
        self.scores[candidate].push(score);
    }

    /// Keeps the default and the best third of the other candidates.
    pub fn end_round(&mut self) {
        let mean = |candidate: usize| Spread::of(&self.scores[candidate]).mean;
        self.live[1..].sort_by(|&a, &b| mean(b).total_cmp(&mean(a)));
        self.live.truncate(1 + (self.live.len() - 1).div_ceil(3));
    }

    pub fn winner(&self) -> Result<usize> {
        let Some(&leader) = self.live.get(1).filter(|_| !self.scores[DEFAULT].is_empty()) else {
            return Ok(DEFAULT);
        };
        let lead = Difference::paired(&self.scores[leader], &self.scores[DEFAULT], self.overlap)?;
        Ok(if lead.mean > CLEAR_LEAD * lead.error { leader } else { DEFAULT })
    }

    pub fn scores(&self, candidate: usize) -> &[f64] {
        &self.scores[candidate]
    }
}
