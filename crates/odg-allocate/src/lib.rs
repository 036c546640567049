#![doc = include_str!("../README.md")]

mod by_role;
mod clusters;
mod difficulty;
mod inverse_radius;
mod plain;

odg_core::built_in! { AllocationPolicy<F>:
    plain::Evenly,
    plain::AtRandom,
    by_role::ByRole,
    difficulty::InDanger,
    difficulty::ByMajorityShare,
    inverse_radius::InverseRadius,
    clusters::ByLevel,
    clusters::BySparsity,
}

use odg_core::{Fallback, Float, Part, Result, apportion};
pub use odg_scene::{Reach, Samples, Scene};
pub use {odg_core, odg_scene};

/// Shares a budget of new rows among the minority rows.
#[auto_impl::auto_impl(Arc)]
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

odg_core::kind!(AllocationPolicy, "policy");
