use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use odg_core::{Fallback, Float, Footprint, Result, parallel, part};
use odg_scene::{Role, Scene};

use crate::factor::Gaussian;
use crate::{Prepared, SampleGenerator, by_block, normal, seeding, shifted};

part! {
    /// From the Gaussian of the parent's cluster.
    ///
    /// This is ODG's generator. Σ is the sample covariance of a cluster's n core rows, or of all its
    /// n rows if fewer than `min_core` are core. A core row draws from N(their mean, Σ), and any
    /// other row from N(the row itself, Σ/n). Noise rows count as one more cluster.
    #[part("cluster-gaussian", footprint = |_| Footprint::NOTHING)]
    pub struct ClusterGaussian {
        /// The core rows that a cluster needs for its covariance to come from them alone.
        min_core: usize = 5 => AtLeast(1),
    }
}

impl<F: Float> SampleGenerator<F> for ClusterGaussian {
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, counts: &[usize]) -> Result<Prepared<'s, F>> {
        let (minority, clustering) = (scene.minority(), scene.clustering()?);
        let (noise, columns) = (clustering.clusters().len(), minority.columns());
        let group_of = move |row: usize| clustering.labels()[row].unwrap_or(noise);
        let mut is_used = vec![false; noise + 1];
        seeding(counts).into_iter().for_each(|row| is_used[group_of(row)] = true);

        let gaussians =
            parallel::try_map(0..=noise, minority.len() * columns * columns / 8, |group| {
                scene.context().control.check()?;
                let rows = || match group == noise {
                    true => clustering.rows_with(Role::Noise),
                    false => clustering.core_of(group, self.min_core),
                };
                is_used[group].then(|| Gaussian::fit(minority, &rows())).transpose()
            })?;
        if gaussians.iter().flatten().any(|gaussian| gaussian.rows == 1) {
            scene.fall_back(Fallback::CopiedRow);
        }

        Ok(by_block(move |block, rng| {
            // Draws from one cluster share one matrix product.
            let mut slots: Vec<usize> = (0..block.parents.len()).collect();
            slots.sort_by_key(|&slot| group_of(block.parents[slot]));
            let (mut normals, mut shifts) = (Vec::new(), Vec::new());
            for slots in
                slots.chunk_by(|&a, &b| group_of(block.parents[a]) == group_of(block.parents[b]))
            {
                let Some(gaussian) = &gaussians[group_of(block.parents[slots[0]])] else {
                    continue;
                };
                let rank = gaussian.factor.ncols();
                normals.clear();
                normals.extend((0..rank * slots.len()).map(|_| normal(rng)));
                shifts.resize(columns * slots.len(), 0.0);
                matmul(
                    MatMut::from_column_major_slice_mut(&mut shifts, columns, slots.len()),
                    Accum::Replace,
                    &gaussian.factor,
                    MatRef::from_column_major_slice(&normals, rank, slots.len()),
                    1.0,
                    Par::Seq,
                );
                let narrowed = (gaussian.rows as f64).sqrt().recip();
                for (&slot, shift) in slots.iter().zip(shifts.chunks_exact(columns)) {
                    let (parent, values) =
                        (block.parents[slot], &mut block.values[slot * columns..][..columns]);
                    match clustering.roles()[parent] {
                        Role::Core => shifted(&gaussian.mean, shift, 1.0, values),
                        _ => shifted(minority.row(parent), shift, narrowed, values),
                    }
                }
            }
        }))
    }
}
