//! Generators that draw new minority rows.
//!
//! A generator prepares once for a scene, where it may fail, and then fills blocks of rows, where
//! it cannot. Blocks are filled on many threads, each with a random stream of its own.

mod cluster_gaussian;
mod factor;
mod geometric;
mod in_sphere;
mod local_gaussian;
mod per_role;
mod plain;
mod segment;

pub use cluster_gaussian::ClusterGaussian;
pub use geometric::{Geometric, Surface};
pub use in_sphere::InSphere;
pub use local_gaussian::LocalGaussian;
pub use per_role::PerRole;
pub use plain::{Duplicate, Marginals, Smoothed};
pub use segment::{Among, ClusterSegment, Segment};

use odg_core::{Fallback, Float, Part, Result, Rng, RowId};
use odg_scene::Scene;

/// A way to draw new rows.
pub trait SampleGenerator<F: Float>: Part {
    /// Gets ready to draw `counts[row]` new rows from each minority row.
    fn prepare<'s>(
        &self,
        scene: &'s Scene<'_, F>,
        counts: &[usize],
    ) -> Result<Box<dyn Draw<F> + 's>>;

    /// How many neighbours it will ask the scene for. Saying so lets one search serve all parts.
    fn depth(&self) -> usize {
        0
    }
}

/// A generator that is ready to draw.
pub trait Draw<F: Float>: Send + Sync {
    /// Writes one finite row for each parent, taking all randomness from `rng`.
    fn fill(&self, block: Block<'_, F>, rng: &mut Rng);
}

/// Some new rows, waiting for their values.
pub struct Block<'a, F> {
    /// Each row's parent, by position in the minority. Only rows with a count above 0 occur.
    pub parents: &'a [usize],
    /// The values, row after row.
    pub values: &'a mut [F],
    /// The id of the second row that each was drawn towards, if any. All start as `None`.
    pub partners: &'a mut [Option<RowId>],
}

impl<F> Block<'_, F> {
    /// The number of columns.
    pub fn columns(&self) -> usize {
        (self.values.len() / self.parents.len().max(1)).max(1)
    }

    /// Calls `draw(parent, values)` for each row in turn, and records the partner that it returns.
    #[inline(always)]
    pub fn each(self, mut draw: impl FnMut(usize, &mut [F]) -> Option<RowId>) {
        let columns = self.columns();
        let rows = self.values.chunks_exact_mut(columns);
        for ((&parent, values), partner) in self.parents.iter().zip(rows).zip(self.partners) {
            *partner = draw(parent, values);
        }
    }
}

/// Makes a [`Draw`] from a closure that fills a block.
pub fn by_block<'s, F: Float>(
    fill: impl Fn(Block<'_, F>, &mut Rng) + Send + Sync + 's,
) -> Box<dyn Draw<F> + 's> {
    struct Closure<C>(C);

    impl<F: Float, C: Fn(Block<'_, F>, &mut Rng) + Send + Sync> Draw<F> for Closure<C> {
        fn fill(&self, block: Block<'_, F>, rng: &mut Rng) {
            self.0(block, rng);
        }
    }

    Box::new(Closure(fill))
}

/// Makes a [`Draw`] from a closure `(parent, rng, values)` that writes one row and returns its partner.
pub fn by_row<'s, F: Float>(
    draw: impl Fn(usize, &mut Rng, &mut [F]) -> Option<RowId> + Send + Sync + 's,
) -> Box<dyn Draw<F> + 's> {
    by_block(move |block, rng| block.each(|parent, values| draw(parent, rng, values)))
}

/// The minority rows that seed anything.
pub fn seeding(counts: &[usize]) -> Vec<usize> {
    (0..counts.len()).filter(|&row| counts[row] > 0).collect()
}

/// For generators that can only copy a row that is alone in its class.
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

impl<F: Float, P: SampleGenerator<F> + ?Sized> SampleGenerator<F> for std::sync::Arc<P> {
    fn prepare<'s>(
        &self,
        scene: &'s Scene<'_, F>,
        counts: &[usize],
    ) -> Result<Box<dyn Draw<F> + 's>> {
        (**self).prepare(scene, counts)
    }

    fn depth(&self) -> usize {
        (**self).depth()
    }
}
