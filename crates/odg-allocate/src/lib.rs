//! Policies that decide how many new rows each minority row seeds.
//!
//! A policy gives one count per minority row, so any policy fits any generator.

mod by_role;
mod clusters;
mod difficulty;
mod inverse_radius;
mod plain;

pub use by_role::ByRole;
pub use clusters::{ByLevel, BySparsity};
pub use difficulty::{ByMajorityShare, InDanger};
pub use inverse_radius::InverseRadius;
pub use plain::{AtRandom, Evenly};

use odg_core::{Fallback, Float, Part, Result, apportion};
use odg_scene::Scene;

/// Shares a budget of new rows among the minority rows.
pub trait AllocationPolicy<F: Float>: Part {
    /// One count for each minority row. The counts must sum to exactly `budget`.
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>>;
}

/// Shares `budget` in proportion to one weight per minority row. If all are zero it shares evenly,
/// and records that fallback.
pub fn by_weight<F: Float>(
    scene: &Scene<'_, F>,
    weights: &[f64],
    budget: usize,
) -> Result<Vec<usize>> {
    if weights.iter().all(|&weight| weight == 0.0) {
        scene.fall_back(Fallback::SeededEvenly);
        return Evenly.allocate(scene, budget);
    }
    apportion(weights, budget, None, scene.seed("allocate"))
}

impl<F: Float, P: AllocationPolicy<F> + ?Sized> AllocationPolicy<F> for std::sync::Arc<P> {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        (**self).allocate(scene, budget)
    }
}
