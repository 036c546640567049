use odg_core::{Float, Footprint, Result, part};
use odg_scene::Scene;
use rand::RngExt;

use crate::{AllocationPolicy, by_weight};

/// Every row seeds the same number, give or take one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Evenly;

part!(Evenly, "even", [], |_| Footprint::NOTHING);

impl<F: Float> AllocationPolicy<F> for Evenly {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        by_weight(scene, &vec![1.0; scene.minority().len()], budget)
    }
}

/// Each new row picks its parent at random, with replacement.
#[derive(Debug, Clone, Copy, Default)]
pub struct AtRandom;

part!(AtRandom, "random", [], |_| Footprint::NOTHING);

impl<F: Float> AllocationPolicy<F> for AtRandom {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        let (rows, mut rng) = (scene.minority().len(), scene.seed("allocate").rng());
        let mut counts = vec![0; rows];
        (0..budget).for_each(|_| counts[rng.random_range(0..rows)] += 1);
        Ok(counts)
    }
}
