use std::sync::{Mutex, OnceLock};

use odg_core::parallel::{cached, lock};
use odg_core::{Control, Float, Points, Result, Space};

use crate::{Lists, NeighborIndex, Searcher};

/// What any search needs: the distance, the index and the handle that cancels it.
#[derive(Clone, Copy)]
pub struct Context<'a, F> {
    /// The distance.
    pub space: &'a Space,
    /// The index to search with.
    pub index: &'a dyn NeighborIndex<F>,
    /// Progress and cancellation.
    pub control: &'a Control,
}

impl<'a, F: Float> Context<'a, F> {
    /// A searcher over `points`.
    pub fn searcher(&self, points: Points<'a, F>) -> Result<Box<dyn Searcher<F> + 'a>> {
        self.index.build(points, self.space, self.control)
    }
}

/// A set of points whose searcher and neighbour lists are computed on first use and cached.
pub struct CachedIndex<'a, F> {
    points: Points<'a, F>,
    context: Context<'a, F>,
    searcher: OnceLock<Box<dyn Searcher<F> + 'a>>,
    neighbors: Mutex<Option<(usize, Lists)>>,
    depth: usize,
}

/// The smallest `k` that is searched for. It costs little, and spares most methods a second search.
const USUAL_DEPTH: usize = 5;

impl<'a, F: Float> CachedIndex<'a, F> {
    /// Wraps `points`. Nothing is computed yet.
    pub fn new(points: Points<'a, F>, context: Context<'a, F>) -> Self {
        let (searcher, neighbors) = (OnceLock::new(), Mutex::new(None));
        Self { points, context, searcher, neighbors, depth: USUAL_DEPTH }
    }

    /// Makes the first search deep enough for a later request of `k` neighbours.
    #[must_use]
    pub fn expecting(self, k: usize) -> Self {
        Self { depth: self.depth.max(k), ..self }
    }

    /// The smallest `k` that is searched for, so asking for fewer neighbours saves nothing.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The points.
    pub fn points(&self) -> Points<'a, F> {
        self.points
    }

    /// The distance, index and control.
    pub fn context(&self) -> Context<'a, F> {
        self.context
    }

    /// The searcher over these points.
    pub fn searcher(&self) -> Result<&dyn Searcher<F>> {
        Ok(cached(&self.searcher, || self.context.searcher(self.points))?.as_ref())
    }

    /// Each point's `k` nearest other points.
    pub fn neighbors(&self, k: usize) -> Result<Lists> {
        if let Some(lists) = self.known(k) {
            return Ok(lists);
        }
        let depth = k.max(self.depth);
        let lists = self.searcher()?.nearest_others(self.points, depth)?;
        *lock(&self.neighbors) = Some((depth, lists.clone()));
        Ok(lists.truncated(k))
    }

    /// The lists of [`Self::neighbors`] for the points at `positions` alone.
    pub fn neighbors_of(&self, positions: &[usize], k: usize) -> Result<Lists> {
        let ids = self.points.checked_ids(positions)?;
        // Searching all points uses each distance twice, so it costs no more than searching half.
        if self.known(k).is_some() || 2 * positions.len() > self.points.len() {
            return Ok(self.neighbors(k)?.select(positions));
        }
        self.searcher()?.nearest_others(Points::select(self.points.matrix(), &ids)?, k)
    }

    fn known(&self, k: usize) -> Option<Lists> {
        let known = lock(&self.neighbors);
        known.as_ref().filter(|(depth, _)| *depth >= k).map(|(_, lists)| lists.truncated(k))
    }
}
