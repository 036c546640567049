use odg_core::{Float, Footprint, Points, Result, Rng, part};
use odg_scene::{Hit, Scene};
use rand::RngExt;

use crate::{Prepared, SampleGenerator, by_block, normal, note_if_alone, shifted};

part! {
    /// From the Gaussian of the parent and its neighbours.
    ///
    /// It draws μ + `pull`·(x − μ) + `spread`·N(0, S), where μ and S are the mean and sample
    /// covariance of the parent x and its nearest minority rows.
    #[part("local-gaussian", footprint = |_| Footprint::NOTHING)]
    pub struct LocalGaussian {
        /// The number of nearest minority rows that shape a draw.
        neighbors: usize = 3 => AtLeast(1),
        /// Where draws are centred: 0 on the local mean, 1 on the parent.
        pull: f64 = 0.6 => Between(0.0, 1.0),
        /// The draws' deviation, as a multiple of the local one.
        spread: f64 = 0.8 => Between(0.0, 100.0),
        /// If above `neighbors`, draws pick those from up to this many; auto follows the class size.
        ///
        /// Each draw takes a width between √`pool` and `pool`, uniformly on a log scale, and picks its
        /// neighbours from that many nearest rows, with replacement. `None` takes 1 + 2√n for n rows,
        /// and at most 16.
        pool: Option<usize> = Some(0) => AtLeast(0),
        /// Whether draws are kept within each column's range over all classes.
        bounded: bool = false => Any,
    }
}

/// A larger pool makes the search slower and the models no better.
const LARGEST_AUTOMATIC_POOL: usize = 16;

impl LocalGaussian {
    /// Writes the offset from `origin` to a draw. N(0, S) is a sum of the centred rows with normal
    /// weights, so the offset is a weighted sum of the offsets to the neighbours. S is not formed.
    #[inline(always)]
    fn step<F: Float>(
        &self,
        rows: Points<'_, F>,
        origin: &[F],
        near: &[Hit],
        rng: &mut Rng,
        normals: &mut Vec<f64>,
        out: &mut [f64],
    ) {
        let count = (near.len() + 1) as f64;
        normals.clear();
        normals.extend((0..=near.len()).map(|_| normal(rng)));
        let mean = normals.iter().sum::<f64>() / count;
        let (towards_mean, deviation) =
            ((1.0 - self.pull) / count, self.spread / (count - 1.0).sqrt());
        out.fill(0.0);
        for (hit, normal) in near.iter().zip(normals) {
            let weight = towards_mean + deviation * (*normal - mean);
            for ((out, to), from) in out.iter_mut().zip(rows.row(hit.row as usize)).zip(origin) {
                *out += weight * (to.to_f64() - from.to_f64());
            }
        }
    }
}

impl<F: Float> SampleGenerator<F> for LocalGaussian {
    fn depth(&self) -> usize {
        self.pool.unwrap_or(LARGEST_AUTOMATIC_POOL).max(self.neighbors)
    }

    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, _: &[usize]) -> Result<Prepared<'s, F>> {
        let (part, minority) = (*self, scene.minority());
        let others = minority.len() - 1;
        let pool = self.pool.unwrap_or_else(|| {
            let pool = (1.0 + 2.0 * (minority.len() as f64).sqrt()).round() as usize;
            let pool = pool.min(LARGEST_AUTOMATIC_POOL).min(others);
            scene.choose("pool", pool as f64);
            pool
        });
        let lists = scene.neighbors(pool.max(self.neighbors))?;
        note_if_alone(scene);
        let pool = pool.min(others);
        let (half_log, ranges) = ((pool as f64).ln() / 2.0, scene.space().ranges());
        Ok(by_block(move |block, rng| {
            let (mut picked, mut normals, mut step) =
                (Vec::new(), Vec::new(), vec![0.0; minority.columns()]);
            block.each(|parent, values| {
                let (origin, mut near) = (minority.row(parent), lists.get(parent));
                if pool > part.neighbors {
                    let width = ((half_log * (1.0 + rng.random::<f64>())).exp() + 0.5) as u32;
                    let width = width.clamp(1, pool as u32);
                    picked.clear();
                    picked.extend(
                        (0..part.neighbors).map(|_| near[rng.random_range(0..width) as usize]),
                    );
                    near = &picked;
                }
                part.step(minority, origin, near, rng, &mut normals, &mut step);
                shifted(origin, &step, 1.0, values);
                if part.bounded {
                    ranges.clamp(values);
                }
                None
            });
        }))
    }
}
