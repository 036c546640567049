use std::sync::Arc;

use odg_core::param::Choice;
use odg_core::{Copied, Float, Result, part};
use odg_scene::{Role, Scene};

use crate::{Block, ClusterGaussian, Prepared, SampleGenerator, Segment, by_block};

part! {
    /// A generator for each role.
    ///
    /// The parent's role decides which one draws.
    #[part("per-role", footprint = |part| {
        part.core.footprint().and(part.border.footprint()).and(part.noise.footprint())
    })]
    pub struct PerRole<F> {
        /// The generator for core rows.
        core: Arc<dyn SampleGenerator<F>> = Arc::new(ClusterGaussian::default()),
        /// The generator for border rows.
        border: Arc<dyn SampleGenerator<F>> = Arc::new(ClusterGaussian::default()),
        /// The generator for noise rows.
        noise: Arc<dyn SampleGenerator<F>> = Arc::new(Segment::default()),
    }
}

impl<F: Float> PerRole<F> {
    /// Takes the generators for core, border and noise rows.
    pub fn new(
        core: impl SampleGenerator<F> + 'static,
        border: impl SampleGenerator<F> + 'static,
        noise: impl SampleGenerator<F> + 'static,
    ) -> Self {
        Self { core: Arc::new(core), border: Arc::new(border), noise: Arc::new(noise) }
    }
}

impl<F: Float> SampleGenerator<F> for PerRole<F> {
    fn depth(&self) -> usize {
        self.core.depth().max(self.border.depth()).max(self.noise.depth())
    }

    fn copies(&self) -> Copied {
        self.core.copies().min(self.border.copies()).min(self.noise.copies())
    }

    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, counts: &[usize]) -> Result<Prepared<'s, F>> {
        let roles = scene.clustering()?.roles();
        let mut draws = Vec::new();
        for (&role, generator) in Role::ALL.iter().zip([&self.core, &self.border, &self.noise]) {
            let own =
                roles.iter().zip(counts).map(|(&of, &count)| if of == role { count } else { 0 });
            let own: Vec<usize> = own.collect();
            if own.iter().any(|&count| count > 0) {
                draws.push((role, generator.prepare(scene, &own)?));
            }
        }
        Ok(by_block(move |block, rng| {
            let columns = block.columns();
            for (role, draw) in &draws {
                let rows = block.parents.iter().copied().enumerate();
                let own = rows.filter(|&(_, row)| roles[row] == *role);
                let (slots, parents): (Vec<usize>, Vec<usize>) = own.unzip();
                if slots.len() == block.parents.len() {
                    return draw.fill(block, rng);
                }
                let (mut values, mut partners) =
                    (vec![F::zeroed(); slots.len() * columns], vec![None; slots.len()]);
                let part =
                    Block { parents: &parents, values: &mut values, partners: &mut partners };
                draw.fill(part, rng);
                let drawn = values.chunks_exact(columns).zip(partners);
                for (slot, (values, partner)) in slots.into_iter().zip(drawn) {
                    block.values[slot * columns..][..columns].copy_from_slice(values);
                    block.partners[slot] = partner;
                }
            }
        }))
    }
}
