use ndarray::{Array2, Axis};
use odg_core::{Error, Float, Footprint, Matrix, Points, Result, Seed, part};
use odg_neighbors::{CachedIndex, Distinct};
use petal_clustering::{Fit, HDbscan};

use crate::petal_metric::PetalMetric;
use crate::{Clusterer, Clustering, Role};

part! {
    /// HDBSCAN; a high outlier score makes a border row.
    ///
    /// This is the method of Campello, Moulavi and Sander (2013), from the crate `petal-clustering`.
    /// The score is GLOSH. Identical rows count once.
    #[part("hdbscan", footprint = |_| Footprint::NOTHING)]
    pub struct Hdbscan {
        /// The rows, counting the row itself, that measure its density.
        min_pts: usize = 4 => AtLeast(1),
        /// The size of the smallest cluster.
        min_cluster_size: usize = 5 => AtLeast(2),
        /// The outlier score above which a clustered row is a border row.
        border_score: f64 = 0.5 => Between(0.0, 1.0),
    }
}

impl<F: Float> Clusterer<F> for Hdbscan {
    fn cluster(&self, rows: &CachedIndex<'_, F>, _: Points<'_, F>, _: Seed) -> Result<Clustering> {
        let (points, space) = (rows.points(), rows.context().space);
        points.check_values()?;
        let mut scaled = vec![0.0; points.len() * points.columns()];
        for (out, row) in scaled.chunks_exact_mut(points.columns()).zip(points.iter()) {
            space.offset(points.row(0), row, out);
        }
        let distinct = Distinct::of(Matrix::new(&scaled, points.columns())?.into());
        let mut found = vec![(None, Role::Noise); distinct.firsts.len()];

        // petal-clustering panics on fewer rows than this.
        if found.len() >= self.min_pts.max(self.min_cluster_size) {
            let firsts: Vec<usize> = distinct.firsts.iter().map(|&first| first as usize).collect();
            let scaled = Array2::from_shape_vec((points.len(), points.columns()), scaled)
                .map_err(|error| Error::part("hdbscan", error))?;
            let (min_samples, min_cluster_size) = (self.min_pts, self.min_cluster_size);
            let (clusters, _, scores) =
                PetalMetric::with(space.metric(), rows.context().control, |metric| {
                    HDbscan { alpha: 1.0, min_samples, min_cluster_size, metric, boruvka: true }
                        .fit(&scaled.select(Axis(0), &firsts), None)
                })?;
            for members in clusters.values() {
                let name = members.iter().min().copied();
                for &row in members {
                    let is_border = scores.get(row).is_some_and(|&score| score > self.border_score);
                    found[row] = (name, if is_border { Role::Border } else { Role::Core });
                }
            }
        }
        Ok(Clustering::new(distinct.numbers.iter().map(|&number| found[number])))
    }
}
