//! Clusterers that give every row a role: core, border or noise.
//!
//! ```
//! use odg_cluster::{Clusterer, Dbscan, Role};
//! use odg_core::{Matrix, Metric, Scaling};
//!
//! let rows = Matrix::new(&[0.0, 1.0, 2.0, 9.0], 1)?;
//! let dbscan = Dbscan::default().eps(1.0)?.min_pts(3)?;
//! let clustering = dbscan.fit(rows, Scaling::None, Metric::Euclidean)?;
//! assert_eq!(clustering.roles(), [Role::Border, Role::Core, Role::Border, Role::Noise]);
//! # Ok::<(), odg_core::Error>(())
//! ```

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

    /// For a clusterer that sorts the rows of all classes together: does so once, and returns a
    /// stand-in that only looks up the rows of each class.
    fn shared(
        &self,
        _everyone: Points<'_, F>,
        _: Context<'_, F>,
        _: Seed,
    ) -> Result<Option<Box<dyn Clusterer<F>>>> {
        Ok(None)
    }

    /// Clusters a matrix on its own, with the automatic index and seed 0.
    fn fit(&self, rows: Matrix<'_, F>, scaling: Scaling, metric: Metric) -> Result<Clustering> {
        let (space, control) = (Space::fit(rows, scaling, metric)?, Control::default());
        let indexed = CachedIndex::new(
            rows.into(),
            Context { space: &space, index: &Auto, control: &control },
        );
        self.cluster(&indexed, Points::select(rows, &[])?, Seed(0))
    }
}

odg_core::kind!(Clusterer, "clusterer");

impl<F: Float, P: Clusterer<F> + ?Sized> Clusterer<F> for std::sync::Arc<P> {
    fn cluster(
        &self,
        rows: &CachedIndex<'_, F>,
        majority: Points<'_, F>,
        seed: Seed,
    ) -> Result<Clustering> {
        (**self).cluster(rows, majority, seed)
    }

    fn shared(
        &self,
        everyone: Points<'_, F>,
        context: Context<'_, F>,
        seed: Seed,
    ) -> Result<Option<Box<dyn Clusterer<F>>>> {
        (**self).shared(everyone, context, seed)
    }
}
