use ndarray::{Array2, Axis};
use odg_core::{Error, Float, Footprint, Matrix, Points, Result, Seed, param, part};
use odg_neighbors::{CachedIndex, Distinct};
use petal_clustering::{Fit, HDbscan};

use crate::petal_metric::PetalMetric;
use crate::{Clusterer, Clustering, Role};

/// HDBSCAN (Campello, Moulavi and Sander, 2013), from the crate `petal-clustering`.
///
/// A clustered row is a border row if its GLOSH outlier score is above `border_score`. Identical
/// rows count once.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hdbscan {
    min_pts: usize,
    min_cluster_size: usize,
    border_score: f64,
}

part!(Hdbscan, "hdbscan", [min_pts, min_cluster_size, border_score], |_| Footprint::NOTHING);

impl Default for Hdbscan {
    /// `min_pts` 4, `min_cluster_size` 5 and `border_score` 0.5.
    fn default() -> Self {
        Self { min_pts: 4, min_cluster_size: 5, border_score: 0.5 }
    }
}

impl Hdbscan {
    /// Sets how many rows, counting the row itself, measure a row's density.
    pub fn min_pts(self, min_pts: usize) -> Result<Self> {
        Ok(Self { min_pts: param::count("min_pts", min_pts)?, ..self })
    }

    /// Sets the size of the smallest cluster.
    pub fn min_cluster_size(self, min_cluster_size: usize) -> Result<Self> {
        if min_cluster_size < 2 {
            return Err(Error::parameter("min_cluster_size", "at least 2", min_cluster_size));
        }
        Ok(Self { min_cluster_size, ..self })
    }

    /// Sets the outlier score, from 0 to 1, above which a clustered row is a border row.
    pub fn border_score(self, border_score: f64) -> Result<Self> {
        Ok(Self { border_score: param::fraction("border_score", border_score)?, ..self })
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
                PetalMetric::lend(space.metric(), rows.context().control, |metric| {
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
