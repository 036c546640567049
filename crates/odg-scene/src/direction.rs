use odg_core::{Rng, Space};
use rand_distr::{Distribution, StandardNormal};

/// Writes a uniformly random direction through the columns that vary, as a normalised vector of
/// length 1 in the space's metric. Returns false, and writes zeros, if no column varies.
pub fn random_direction(space: &Space, rng: &mut Rng, out: &mut [f64]) -> bool {
    for (column, out) in out.iter_mut().enumerate() {
        *out = if space.varies(column) { StandardNormal.sample(rng) } else { 0.0 };
    }
    let length = space.norm(out);
    if length > 0.0 {
        out.iter_mut().for_each(|value| *value /= length);
    }
    length > 0.0
}
