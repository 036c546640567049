#![doc = include_str!("../README.md")]

mod cluster_gaussian;
mod draw;
mod factor;
mod geometric;
mod in_sphere;
mod local_gaussian;
mod new_rows;
mod per_role;
mod plain;
mod segment;
mod value_difference;
mod vote;

odg_core::built_in! { SampleGenerator<F>:
    segment::Segment,
    segment::ClusterSegment,
    cluster_gaussian::ClusterGaussian,
    local_gaussian::LocalGaussian,
    in_sphere::InSphere,
    geometric::Geometric,
    plain::Duplicate,
    plain::Smoothed,
    plain::Marginals,
    vote::VotedSegment,
    vote::Voted,
    per_role::PerRole<F>,
}

pub use draw::{Block, Draw, Prepared, by_block, by_row};
pub use geometric::Surface;
pub use new_rows::NewRows;
pub use odg_scene::{Reach, Samples, Scene};
pub use segment::Among;
pub use {odg_core, odg_scene};

use ndarray::Array2;
use odg_core::{Copied, Fallback, Float, Part, Result, Rng};

/// A way to draw new rows.
#[auto_impl::auto_impl(Arc)]
pub trait SampleGenerator<F: Float>: Part {
    /// Gets ready to draw `counts[row]` new rows from each minority row.
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, counts: &[usize]) -> Result<Prepared<'s, F>>;

    /// The most neighbours that it will ask the scene for, so that one search can serve all parts.
    fn depth(&self) -> usize {
        0
    }

    /// The attributes that it copies from minority rows. In a table, the categories of a generator
    /// that copies nothing are replaced by those of the parent or the partner.
    fn copies(&self) -> Copied {
        Copied::Nothing
    }

    /// Draws `counts[row]` new rows from each minority row, in the order of their parents.
    fn generate(&self, scene: &Scene<'_, F>, counts: &[usize]) -> Result<Array2<F>> {
        NewRows::prepare(self, scene, counts)?.to_array()
    }
}

odg_core::kind!(SampleGenerator, "generator");

/// The minority rows that seed anything.
pub fn seeding(counts: &[usize]) -> Vec<usize> {
    (0..counts.len()).filter(|&row| counts[row] > 0).collect()
}

/// Reports a fallback if the class has one row, for generators that can then only copy it.
fn note_if_alone<F: Float>(scene: &Scene<'_, F>) {
    if scene.minority().len() == 1 {
        scene.fall_back(Fallback::CopiedRow);
    }
}

fn normal(rng: &mut Rng) -> f64 {
    rand_distr::Distribution::sample(&rand_distr::StandardNormal, rng)
}

/// Writes `origin + times·shift`.
#[inline(always)]
fn shifted<A: Float, F: Float>(origin: &[A], shift: &[f64], times: f64, out: &mut [F]) {
    for ((out, origin), shift) in out.iter_mut().zip(origin).zip(shift) {
        *out = F::from_f64(origin.to_f64() + times * shift);
    }
}
