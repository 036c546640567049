//! The pass that gathers the majority rows near the minority.

use odg::stream::{CandidateScan, Candidates};
use odg_core::{Matrix, RowId, Seed, parallel};
use odg_encode::Features;

use super::Execution;
use crate::resample::decoder::RowDecoder;
use crate::{Chunk, Result, Typing};

/// A job and its minority: all that is needed to summarise any chunk.
#[derive(Debug)]
pub struct Search {
    pub(super) typing: Typing,
    pub(super) scan: CandidateScan<f64>,
    pub(super) decoder: RowDecoder,
    pub(super) seed: Seed,
}

/// Levels take many columns of the matrix, so a chunk is encoded this many values at a time.
const VALUES_AT_ONCE: usize = 1 << 20;

impl Search {
    /// How the table is read.
    pub fn typing(&self) -> &Typing {
        &self.typing
    }

    /// Whether this pass has anything to find. If not, [`Self::start`] is the whole candidates.
    pub fn needs_pass(&self) -> bool {
        self.scan.needs_pass()
    }

    /// The candidates of no chunk.
    pub fn start(&self) -> Candidates<f64> {
        self.scan.start()
    }

    /// Adds what matters of `chunk` to `candidates`.
    pub fn add(&self, candidates: &mut Candidates<f64>, chunk: &Chunk) -> Result<()> {
        let (features, classes) = (self.typing.features(chunk)?, self.typing.classes_of(chunk)?);
        self.add_features(candidates, chunk.start, &features, &classes)
    }

    pub(super) fn add_features(
        &self,
        candidates: &mut Candidates<f64>,
        start: u64,
        features: &Features,
        classes: &[u32],
    ) -> Result<()> {
        let encoder = self.typing.encoder();
        for rows in parallel::blocks(classes.len(), VALUES_AT_ONCE / encoder.width()) {
            let some = (rows.len() < classes.len())
                .then(|| Vec::from_iter(rows.start as RowId..rows.end as RowId));
            let values = encoder.encode(features, some.as_deref())?;
            let (first, matrix) =
                (start + rows.start as u64, Matrix::new(&values, encoder.width())?);
            self.scan.add(candidates, &odg::stream::Chunk::new(first, matrix, &classes[rows])?)?;
        }
        Ok(())
    }

    /// The search on the encoded rows, which merges summaries and thins them before they travel.
    pub fn scan(&self) -> &CandidateScan<f64> {
        &self.scan
    }

    /// Runs the method on the `candidates` of all chunks, and lends the outcome to `work`. The same
    /// candidates gives the same outcome on any machine.
    pub fn execute<T>(
        &self,
        candidates: Candidates<f64>,
        work: impl FnOnce(&Execution<'_>) -> T,
    ) -> Result<T> {
        Ok(self.scan.plan(candidates, |fates| work(&Execution::new(self, fates)))?)
    }
}
