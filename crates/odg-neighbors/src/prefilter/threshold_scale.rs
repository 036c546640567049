use odg_core::Space;

use super::rounding::whole;
use super::{MARGIN, STRETCH};
use crate::simd::lesser;

/// Converts distances to the kernel's sums.
#[derive(Clone, Copy)]
pub(super) struct ThresholdScale {
    per_unit: f64,
    scale: f64,
    /// The rows' error, and the margin.
    slack: f32,
    stretches: f32,
    /// The sums of several stretches lose this many bits before they are added up.
    pub shift: u32,
}

impl ThresholdScale {
    /// For rows with this many steps in a normalised length of 1, and this `error`.
    pub fn new(scale: f64, error: f32, space: &Space) -> Self {
        let stretches = space.columns().div_ceil(STRETCH);
        Self {
            per_unit: space.unit().recip(),
            scale,
            slack: error + MARGIN,
            stretches: stretches as f32,
            shift: stretches.next_power_of_two().ilog2(),
        }
    }

    /// In its low 16 bits, the largest sum for a row within `bound` of a query with this `error`.
    #[inline(always)]
    pub fn limit(self, bound: f64, error: f32) -> u32 {
        let reach = (bound * self.per_unit * self.scale) as f32 + error + self.slack;
        // Each stretch rounds two halves up. The factor covers the sums that measured the errors.
        let sum = (0.5 + 1e-5 * self.stretches) * reach * reach + self.stretches;
        whole(lesser(sum / (1u32 << self.shift) as f32 + 0.5, u16::MAX.into()))
    }
}
