use odg_core::Float;

use super::held::Held;

/// The second pass: what some chunks hold that can affect the result. A [`Survey`](super::Survey)
/// adds chunks to summaries and merges them.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary<F> {
    /// The majority rows that may be among some minority row's nearest, or inside its sphere.
    pub(super) near: Held<F>,
    /// How many of them were left when they were last thinned out.
    pub(super) thinned: usize,
    /// The majority rows that have not been searched yet.
    pub(super) waiting: Held<F>,
    /// For each probe, the distance beyond which no row can matter. Empty while there is none.
    pub(super) bounds: Vec<f64>,
    /// For undersampling, the lowest tickets of each class.
    pub(super) tickets: Vec<Vec<u64>>,
}

impl<F: Float> Summary<F> {
    /// The number of majority rows that it holds.
    pub fn rows(&self) -> usize {
        self.near.len() + self.waiting.len()
    }
}
