#![doc = include_str!("../README.md")]

mod clustering;
mod components;
mod dbscan;
#[cfg(feature = "hdbscan")]
mod hdbscan;
mod kmeans;
mod levels;
mod partition;
#[cfg(feature = "hdbscan")]
mod petal_metric;

odg_core::built_in! { Clusterer<F>:
    dbscan::Dbscan,
    #[cfg(feature = "hdbscan")] hdbscan::Hdbscan,
    kmeans::KMeans,
    levels::ProximityLevels,
}

pub use clustering::{Clustering, Role};
pub use kmeans::Centroids;
pub use {odg_core, odg_neighbors};

use odg_core::{Control, Float, Matrix, Metric, Part, Points, Result, Scaling, Seed, Space};
use odg_neighbors::{Auto, CachedIndex, Context};

/// Sorts rows into clusters and roles.
#[auto_impl::auto_impl(Arc)]
pub trait Clusterer<F: Float>: Part {
    /// Clusters `rows`.
    ///
    /// `majority` are the other classes' rows in the same matrix, which most clusterers ignore.
    /// They are left out for a part whose [footprint](Part::footprint) is nothing.
    fn cluster(
        &self,
        rows: &CachedIndex<'_, F>,
        majority: Points<'_, F>,
        seed: Seed,
    ) -> Result<Clustering>;

    /// For a clusterer that clusters the rows of all classes together: does that once, and returns
    /// a clusterer that only looks up each class's rows in the result.
    fn shared(
        &self,
        _all_rows: Points<'_, F>,
        _context: Context<'_, F>,
        _seed: Seed,
    ) -> Result<Option<Box<dyn Clusterer<F>>>> {
        Ok(None)
    }

    /// Clusters a matrix on its own, with the automatic index and seed 0.
    fn fit(&self, rows: Matrix<'_, F>, scaling: Scaling, metric: Metric) -> Result<Clustering> {
        let (space, control) = (Space::fit(rows, scaling, metric)?, Control::default());
        let context = Context { space: &space, index: &Auto, control: &control };
        let indexed = CachedIndex::new(rows.into(), context);
        self.cluster(&indexed, Points::select(rows, &[])?, Seed(0))
    }
}

odg_core::kind!(Clusterer, "clusterer");
