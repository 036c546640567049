use std::sync::Arc;

use odg_core::param::Choice;
use odg_core::{Float, Footprint, Part, Result, Spec};
use odg_scene::{Role, Scene};

use crate::{Block, Draw, SampleGenerator, by_block};

/// A generator for each role: the parent's role decides which one draws.
#[derive(Debug, Clone)]
pub struct PerRole<F> {
    /// In the order of [`Role::ALL`].
    generators: [Arc<dyn SampleGenerator<F>>; 3],
}

impl<F: Float> PerRole<F> {
    /// Takes the generators for core, border and noise rows.
    pub fn new(
        core: impl SampleGenerator<F> + 'static,
        border: impl SampleGenerator<F> + 'static,
        noise: impl SampleGenerator<F> + 'static,
    ) -> Self {
        Self { generators: [Arc::new(core), Arc::new(border), Arc::new(noise)] }
    }
}

impl<F: Float> Part for PerRole<F> {
    fn spec(&self) -> Spec {
        let parts = Role::ALL.iter().zip(&self.generators);
        parts.fold(Spec::new("per-role"), |spec, (role, part)| spec.with(role.name(), part.spec()))
    }

    fn footprint(&self) -> Footprint {
        self.generators.iter().map(Part::footprint).fold(Footprint::NOTHING, Footprint::and)
    }
}

impl<F: Float> SampleGenerator<F> for PerRole<F> {
    fn depth(&self) -> usize {
        self.generators.iter().map(SampleGenerator::depth).fold(0, usize::max)
    }

    fn prepare<'s>(
        &self,
        scene: &'s Scene<'_, F>,
        counts: &[usize],
    ) -> Result<Box<dyn Draw<F> + 's>> {
        let roles = scene.clustering()?.roles();
        let mut draws = Vec::new();
        for (&role, generator) in Role::ALL.iter().zip(&self.generators) {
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
                let own = block
                    .parents
                    .iter()
                    .copied()
                    .enumerate()
                    .filter(|&(_, row)| roles[row] == *role);
                let (slots, parents): (Vec<usize>, Vec<usize>) = own.unzip();
                if slots.len() == block.parents.len() {
                    return draw.fill(block, rng);
                }
                let (mut values, mut partners) =
                    (vec![F::zeroed(); slots.len() * columns], vec![None; slots.len()]);
                draw.fill(
                    Block { parents: &parents, values: &mut values, partners: &mut partners },
                    rng,
                );
                for ((slot, values), partner) in
                    slots.into_iter().zip(values.chunks_exact(columns)).zip(partners)
                {
                    block.values[slot * columns..][..columns].copy_from_slice(values);
                    block.partners[slot] = partner;
                }
            }
        }))
    }
}
