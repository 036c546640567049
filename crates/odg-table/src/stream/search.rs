//! The pass that gathers the majority rows near the minority.

use std::sync::Arc;

use odg::stream::{CandidateScan, Candidates};
use odg_core::{Matrix, RowId, parallel};
use odg_encode::Features;

use super::Execution;
use crate::decode::RowDecoder;
use crate::{Chunk, Result, Typing};

/// The third pass. It knows the minority, and picks from any chunk the rows that may matter.
#[derive(Debug)]
pub struct Search {
    pub(super) typing: Arc<Typing>,
    pub(super) scan: CandidateScan<f64>,
    pub(super) decoder: Arc<RowDecoder>,
}

/// Levels take many columns of the matrix, so a chunk is encoded this many values at a time.
const VALUES_AT_ONCE: usize = 1 << 20;

impl Search {
    /// Adds the rows of `chunk` that may affect the result to `candidates`.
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

    /// The underlying scan of encoded rows, which creates, merges and prunes the candidates.
    pub fn scan(&self) -> &CandidateScan<f64> {
        &self.scan
    }

    /// Runs the method on the `candidates` of all chunks. They give the same result on any machine.
    pub fn execute(&self, candidates: Candidates<f64>) -> Result<Execution> {
        let plan = self.scan.plan(candidates)?;
        Ok(Execution::new(self.typing.clone(), plan, self.decoder.clone()))
    }
}
