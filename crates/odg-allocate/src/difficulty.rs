//! Policies that favour the rows with majority rows around them.

use odg_core::{Float, Footprint, Result, part};
use odg_scene::Scene;

use crate::{AllocationPolicy, by_weight};

part! {
    /// In proportion to majority neighbours.
    ///
    /// This is ADASYN's policy.
    #[part("by-majority-share", new, footprint = |part| Footprint::opposition(part.k))]
    pub struct ByMajorityShare {
        /// The number of nearest rows in which majority rows are counted.
        k: usize = 5 => AtLeast(1),
    }
}

impl<F: Float> AllocationPolicy<F> for ByMajorityShare {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        by_weight(scene, &scene.opposition(self.k)?, budget)
    }
}

part! {
    /// Rows with half or more majority neighbours, but not all.
    ///
    /// This is Borderline-SMOTE's policy.
    #[part("in-danger", new, footprint = |part| Footprint::opposition(part.m))]
    pub struct InDanger {
        /// The number of nearest rows that decide whether a row is in danger.
        m: usize = 10 => AtLeast(1),
    }
}

impl<F: Float> AllocationPolicy<F> for InDanger {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        let mut weights = scene.opposition(self.m)?;
        weights.iter_mut().for_each(|share| *share = f64::from((0.5..1.0).contains(share)));
        by_weight(scene, &weights, budget)
    }
}
