//! Policies that favour the rows with majority rows around them.

use odg_core::{Float, Footprint, Result, param, part};
use odg_scene::Scene;

use crate::{AllocationPolicy, by_weight};

/// ADASYN's policy: rows seed in proportion to the majority rows among their `k` nearest rows.
#[derive(Debug, Clone, Copy)]
pub struct ByMajorityShare {
    k: usize,
}

part!(ByMajorityShare, "by-majority-share", [k], |part| Footprint::opposition(part.k));

impl ByMajorityShare {
    /// Looks at each row's `k` nearest rows.
    pub fn new(k: usize) -> Result<Self> {
        Ok(Self { k: param::count("k", k)? })
    }
}

impl<F: Float> AllocationPolicy<F> for ByMajorityShare {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        by_weight(scene, &scene.opposition(self.k)?, budget)
    }
}

/// Borderline-SMOTE's policy: a row seeds if at least half of its `m` nearest rows are majority rows,
/// but not all of them.
#[derive(Debug, Clone, Copy)]
pub struct InDanger {
    m: usize,
}

part!(InDanger, "in-danger", [m], |part| Footprint::opposition(part.m));

impl InDanger {
    /// Looks at each row's `m` nearest rows.
    pub fn new(m: usize) -> Result<Self> {
        Ok(Self { m: param::count("m", m)? })
    }
}

impl<F: Float> AllocationPolicy<F> for InDanger {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        let mut weights = scene.opposition(self.m)?;
        weights.iter_mut().for_each(|share| *share = f64::from((0.5..1.0).contains(share)));
        by_weight(scene, &weights, budget)
    }
}
