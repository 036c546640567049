use odg_core::{Float, Footprint, Result, part};
use odg_scene::Scene;
use rand::RngExt;

use crate::{AllocationPolicy, by_weight};

part! {
    /// All rows seed equally, give or take one.
    #[part("even", footprint = |_| Footprint::NOTHING)]
    pub struct Evenly;
}

impl<F: Float> AllocationPolicy<F> for Evenly {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        by_weight(scene, &vec![1.0; scene.minority().len()], budget)
    }
}

part! {
    /// Each new row picks its parent at random.
    #[part("random", footprint = |_| Footprint::NOTHING)]
    pub struct AtRandom;
}

impl<F: Float> AllocationPolicy<F> for AtRandom {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        let (rows, mut rng) = (scene.minority().len(), scene.seed("allocate").rng());
        let mut counts = vec![0; rows];
        (0..budget).for_each(|_| counts[rng.random_range(0..rows)] += 1);
        Ok(counts)
    }
}
