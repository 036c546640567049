use odg_core::parallel::Flags;
use odg_core::{Float, Points, Result, Seed, part};
use odg_neighbors::CachedIndex;

use crate::{Clusterer, Clustering, Role};

part! {
    /// Layers by distance from the majority.
    ///
    /// These are ProWSyn's levels (Barua, Islam and Murase, 2013). Cluster 0 holds the rows that are
    /// among some majority row's `k` nearest; cluster 1 those that are once cluster 0 is gone, and so
    /// on. The last takes what is left. Every row is core.
    #[part("proximity-levels")]
    pub struct ProximityLevels {
        /// The minority rows that each majority row puts into a layer.
        k: usize = 5 => AtLeast(1),
        /// The number of layers.
        levels: usize = 5 => AtLeast(1),
    }
}

impl ProximityLevels {
    /// At most `levels` layers, each of the majority rows' `k` nearest rows.
    pub fn new(k: usize, levels: usize) -> Result<Self> {
        Self::default().k(k)?.levels(levels)
    }
}

impl<F: Float> Clusterer<F> for ProximityLevels {
    fn cluster(
        &self,
        rows: &CachedIndex<'_, F>,
        majority: Points<'_, F>,
        _: Seed,
    ) -> Result<Clustering> {
        let points = rows.points();
        let mut levels = vec![0; points.len()];
        let mut left: Vec<usize> = (0..points.len()).collect();
        for level in 1..self.levels {
            if left.is_empty() || majority.is_empty() {
                break;
            }
            let ids = points.ids(left.iter().copied());
            let searcher = rows.context().searcher(Points::select(points.matrix(), &ids)?)?;
            let reached = Flags::new(left.len());
            // A few majority rows often reach all of a small class, so batches start small.
            let (mut asked, mut batch) = (0, 16 * left.len());
            while asked < majority.len() && reached.positions().count() < left.len() {
                let ids = majority.ids(asked..majority.len().min(asked + batch));
                let queries = Points::select(majority.matrix(), &ids)?;
                searcher.visit_nearest(queries, self.k, f64::INFINITY, &|_, hits| {
                    hits.iter().for_each(|hit| reached.set(hit.row as usize));
                })?;
                (asked, batch) = (asked + batch, 8 * batch);
            }
            left = (0..left.len()).filter(|&at| !reached.is_set(at)).map(|at| left[at]).collect();
            left.iter().for_each(|&row| levels[row] = level);
        }
        Ok(Clustering::new(levels.into_iter().map(|level| (Some(level), Role::Core))))
    }
}
