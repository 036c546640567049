use odg_core::{Float, Result, part};
use odg_scene::{Reach, Scene};

use crate::{AllocationPolicy, by_weight};

part! {
    /// In proportion to 1 / radius.
    ///
    /// This is CCR's policy. A row with no sphere seeds nothing.
    #[part("inverse-radius", new, footprint = |part| part.reach.footprint())]
    pub struct InverseRadius {
        /// Which rows have spheres, and how large they are.
        reach: Reach = Reach::ENERGY,
    }
}

impl<F: Float> AllocationPolicy<F> for InverseRadius {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        let spheres = scene.spheres(self.reach)?;
        let radii = spheres.radii.iter().map(|radius| radius.filter(|&radius| radius > 0.0));
        // Weights are taken relative to the smallest radius, so that none can overflow.
        let smallest = radii.clone().flatten().fold(f64::INFINITY, f64::min);
        let weights: Vec<f64> = radii.map(|radius| radius.map_or(0.0, |r| smallest / r)).collect();
        by_weight(scene, &weights, budget)
    }
}
