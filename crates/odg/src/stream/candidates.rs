use odg_core::Float;

use super::held::Rows;

/// The majority rows of some chunks that may affect the result. A
/// [`CandidateScan`](super::CandidateScan) gathers and merges them.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Candidates<F> {
    /// The majority rows that may be among some minority row's nearest, or inside its sphere.
    pub(super) near: Rows<F>,
    /// The length of `near` after it was last pruned.
    pub(super) pruned: usize,
    /// The majority rows that have not been searched yet.
    pub(super) waiting: Rows<F>,
    /// For each query, the distance beyond which no row can matter. Empty until the first pruning.
    pub(super) bounds: Vec<f64>,
    /// For undersampling: each class's lowest random keys, which decide the rows that are kept.
    pub(super) keys: Vec<Vec<u64>>,
}

impl<F: Float> Candidates<F> {
    /// The number of majority rows that it holds.
    pub fn rows(&self) -> usize {
        self.near.len() + self.waiting.len()
    }
}
