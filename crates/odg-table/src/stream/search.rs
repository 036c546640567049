//! The pass that gathers the majority rows near the minority.

use odg::stream::{Summary, Survey};
use odg_core::{Matrix, Seed};

use super::Execution;
use crate::resample::nursery::Nursery;
use crate::{Chunk, Plan, Result};

/// A job and its minority: all that is needed to summarise any chunk.
#[derive(Debug)]
pub struct Search {
    pub(super) plan: Plan,
    pub(super) survey: Survey<f64>,
    pub(super) nursery: Nursery,
    pub(super) seed: Seed,
}

/// A chunk as rows of the matrix.
pub(super) struct Encoded {
    pub start: u64,
    pub values: Vec<f64>,
    pub classes: Vec<u32>,
}

impl Search {
    /// How the table is read.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Whether this pass has anything to find. If not, [`Self::start`] is the whole summary.
    pub fn needs_pass(&self) -> bool {
        self.survey.needs_pass()
    }

    /// The summary of no chunk.
    pub fn start(&self) -> Summary<f64> {
        self.survey.start()
    }

    /// Adds what matters of `chunk` to `summary`.
    pub fn add(&self, summary: &mut Summary<f64>, chunk: &Chunk) -> Result<()> {
        let (values, classes) = (self.plan.encode(chunk)?, self.plan.classes_of(chunk)?);
        self.add_encoded(summary, Encoded { start: chunk.start, values, classes })
    }

    pub(super) fn add_encoded(&self, summary: &mut Summary<f64>, chunk: Encoded) -> Result<()> {
        let rows = Matrix::new(&chunk.values, self.plan.encoder().width())?;
        Ok(self
            .survey
            .add(summary, &odg::stream::Chunk::new(chunk.start, rows, &chunk.classes)?)?)
    }

    /// The search on the encoded rows, which merges summaries and thins them before they travel.
    pub fn survey(&self) -> &Survey<f64> {
        &self.survey
    }

    /// Runs the method on the `summary` of all chunks, and lends the outcome to `work`. The same
    /// summary gives the same outcome on any machine.
    pub fn execute<T>(
        &self,
        summary: Summary<f64>,
        work: impl FnOnce(&Execution<'_>) -> T,
    ) -> Result<T> {
        Ok(self.survey.plan(summary, |fates| work(&Execution::new(self, fates)))?)
    }
}
