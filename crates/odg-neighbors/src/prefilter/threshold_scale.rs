use odg_core::Space;

use super::rounding::whole;
use super::{MARGIN, STRETCH};
use crate::simd::lesser;

/// Converts distances to the kernel's sums.
#[derive(Clone, Copy)]
pub(super) struct ThresholdScale {
    per_unit: f64,
    scale: f64,
    /// The rows' largest rounding error plus [`MARGIN`], in grid steps.
    slack: f32,
    stretches: f32,
    /// Each stretch's sum is shifted right by this many bits, so that the total fits in 16 bits.
    pub shift: u32,
}

impl ThresholdScale {
    /// `scale` is grid steps per unit of normalised length, and `error` the rows' rounding error.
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
        // Rounding up adds at most 1 per stretch. The 1e-5 covers `f32` error in the error terms.
        let sum = (0.5 + 1e-5 * self.stretches) * reach * reach + self.stretches;
        whole(lesser(sum / (1u32 << self.shift) as f32 + 0.5, u16::MAX.into()))
    }
}
