use odg_core::{Float, Footprint, Result, param, part};
use odg_scene::Scene;

use crate::{Draw, SampleGenerator, by_block, normal, note_if_alone, shifted};

/// Draws μ + `pull`·(x − μ) + `spread`·N(0, S), where μ and S are the mean and sample covariance
/// of the parent x and its nearest minority rows.
#[derive(Debug, Clone, Copy)]
pub struct LocalGaussian {
    neighbors: usize,
    pull: f64,
    spread: f64,
}

part!(LocalGaussian, "local-gaussian", [neighbors, pull, spread], |_| Footprint::NOTHING);

impl Default for LocalGaussian {
    /// 3 neighbours, `pull` 0.6 and `spread` 0.8.
    fn default() -> Self {
        Self { neighbors: 3, pull: 0.6, spread: 0.8 }
    }
}

impl LocalGaussian {
    /// Sets how many nearest rows join the parent.
    pub fn neighbors(self, neighbors: usize) -> Result<Self> {
        Ok(Self { neighbors: param::count("neighbors", neighbors)?, ..self })
    }

    /// Sets where draws are centred: 0 on the local mean, 1 on the parent.
    pub fn pull(self, pull: f64) -> Result<Self> {
        Ok(Self { pull: param::fraction("pull", pull)?, ..self })
    }

    /// Sets the draws' deviation, as a multiple of the local one.
    pub fn spread(self, spread: f64) -> Result<Self> {
        Ok(Self { spread: param::between("spread", spread, 0.0, 100.0)?, ..self })
    }
}

impl<F: Float> SampleGenerator<F> for LocalGaussian {
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, _: &[usize]) -> Result<Box<dyn Draw<F> + 's>> {
        let (Self { pull, spread, .. }, minority) = (*self, scene.minority());
        let lists = scene.neighbors(self.neighbors)?;
        note_if_alone(scene);
        Ok(by_block(move |block, rng| {
            let (mut normals, mut shift) = (Vec::new(), vec![0.0; minority.columns()]);
            // N(0, S) is a combination of the centred rows with normal weights, so the whole draw
            // is x plus a combination of the steps to its neighbours, and S is never formed.
            block.each(|parent, values| {
                let (origin, hits) = (minority.row(parent), lists.get(parent));
                let rows = (hits.len() + 1) as f64;
                normals.clear();
                normals.extend((0..=hits.len()).map(|_| normal(rng)));
                let mean = normals.iter().sum::<f64>() / rows;
                shift.fill(0.0);
                for (hit, normal) in hits.iter().zip(&normals) {
                    let weight =
                        (1.0 - pull) / rows + spread * (normal - mean) / (rows - 1.0).sqrt();
                    let steps = minority.row(hit.row as usize).iter().zip(origin);
                    for (shift, (to, from)) in shift.iter_mut().zip(steps) {
                        *shift += weight * (to.to_f64() - from.to_f64());
                    }
                }
                shifted(origin, &shift, 1.0, values);
                None
            });
        }))
    }
}
