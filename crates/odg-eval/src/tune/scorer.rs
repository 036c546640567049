use std::sync::Arc;

use odg_core::{Error, Matrix, Result, RowId};

use super::candidates::Candidate;
use crate::fold::{Fold, Rows};
use crate::folds::in_parallel;
use crate::{Classifier, Method, Metric};

/// The data for scoring one candidate on one fold, as passed to a custom scorer. Rows are encoded
/// and imputed, but not scaled.
#[derive(Debug, Clone, Copy)]
pub struct Trial<'a> {
    /// The training rows after resampling.
    pub train: Matrix<'a, f64>,
    /// Their classes.
    pub train_classes: &'a [u32],
    /// The rows to score on, which resampling has not seen.
    pub test: Matrix<'a, f64>,
    /// Their classes.
    pub test_classes: &'a [u32],
    /// Their positions in the data.
    pub test_rows: &'a [RowId],
    /// The positions of the training rows, for a scorer that resamples its own copy of the data.
    pub train_rows: &'a [RowId],
    /// The candidate, with its amount.
    pub method: &'a Method,
    /// The seed of the fold's resampling.
    pub seed: u64,
}

/// A candidate, and the objectives by which it is to be scored.
pub struct Entry {
    pub candidate: usize,
    pub objectives: Vec<usize>,
}

/// Entries that share a fold and a method, and so one run of that method.
pub struct Batch<'a> {
    pub fold: &'a Fold<'a>,
    pub candidates: &'a [Candidate],
    pub entries: &'a [Entry],
}

impl Batch<'_> {
    fn run<E: From<Error>>(
        &self,
        mut score: impl FnMut(Rows, &Entry) -> Result<Vec<f64>, E>,
    ) -> Result<Vec<f64>, E> {
        let full = &self.candidates[self.candidates[self.entries[0].candidate].full].method;
        let patch = self.fold.patch(full)?;
        let mut scores = Vec::new();
        for entry in self.entries {
            let method = &self.candidates[entry.candidate].method;
            scores.extend(score(self.fold.thinned(&patch, method)?, entry)?);
        }
        Ok(scores)
    }
}

/// Scores resampled rows by one or more objectives. Higher is better.
pub trait Scorer {
    type Error: From<Error>;

    fn objectives(&self) -> usize;

    /// A score for each objective of each entry of each batch, in that order.
    fn score(&mut self, batches: &[Batch<'_>]) -> Result<Vec<f64>, Self::Error>;
}

/// Every pair of a classifier and a metric is an objective. Batches run in parallel, and each
/// classifier is fitted once for all its metrics.
pub struct BuiltIn<'a> {
    pub classifiers: &'a [Arc<dyn Classifier>],
    pub metrics: &'a [Metric],
}

impl Scorer for BuiltIn<'_> {
    type Error = Error;

    fn objectives(&self) -> usize {
        self.classifiers.len() * self.metrics.len()
    }

    fn score(&mut self, batches: &[Batch<'_>]) -> Result<Vec<f64>> {
        let width = self.metrics.len();
        let score = |fold: &Fold<'_>, rows, objectives: &[usize]| {
            let rows = fold.scale(rows);
            let (task, mut scores) = (fold.task(&rows)?, Vec::new());
            for objectives in objectives.chunk_by(|a, b| a / width == b / width) {
                let predictions = fold.predict(&task, &*self.classifiers[objectives[0] / width])?;
                for metric in objectives.iter().map(|objective| self.metrics[objective % width]) {
                    scores.push(metric.merit(predictions.score(metric, fold.data.positive())?));
                }
            }
            Ok(scores)
        };
        Ok(in_parallel(batches, |batch| {
            batch.run(|rows, entry| score(batch.fold, rows, &entry.objectives))
        })?
        .concat())
    }
}

/// A scorer supplied by the caller. It runs on the calling thread only.
pub struct Custom<S>(pub S);

impl<E: From<Error>, S: FnMut(Trial<'_>) -> Result<f64, E>> Scorer for Custom<S> {
    type Error = E;

    fn objectives(&self) -> usize {
        1
    }

    fn score(&mut self, batches: &[Batch<'_>]) -> Result<Vec<f64>, E> {
        let mut scores = Vec::new();
        for batch @ Batch { fold, .. } in batches {
            scores.extend(batch.run(|rows, entry| {
                let score = self.0(Trial {
                    train: fold.matrix(&rows.values)?,
                    train_classes: &rows.classes,
                    test: fold.matrix(&fold.test.values)?,
                    test_classes: &fold.test.classes,
                    test_rows: &fold.test_rows,
                    train_rows: &fold.train_rows,
                    method: &batch.candidates[entry.candidate].method,
                    seed: fold.seed.0,
                })?;
                let not_finite = || E::from(Error::parameter("score", "a finite number", score));
                score.is_finite().then(|| vec![score]).ok_or_else(not_finite)
            })?);
        }
        Ok(scores)
    }
}
