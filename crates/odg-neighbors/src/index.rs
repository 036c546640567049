use odg_core::{Control, Error, Float, Part, Points, Result, Space};

use crate::{Hit, Lists};

/// A way to search for neighbours: the factory of a [`Searcher`].
#[auto_impl::auto_impl(Arc)]
pub trait NeighborIndex<F: Float>: Part {
    /// Prepares to search among `points`. Searches report progress to `control`, which can cancel.
    fn build<'a>(
        &self,
        points: Points<'a, F>,
        space: &'a Space,
        control: &Control,
    ) -> Result<Box<dyn Searcher<F> + 'a>>;
}

/// Answers batches of queries against fixed points, exactly.
///
/// A query is named by its position in the batch. Visitors are called from any thread and in any
/// order, which lets a caller reduce the hits as they come instead of storing them.
pub trait Searcher<F: Float>: Send + Sync {
    /// The indexed points.
    fn points(&self) -> Points<'_, F>;

    /// Visits each query once, with its `k` nearest points in order. Points further away than
    /// `limit` are left out.
    fn visit_nearest(
        &self,
        queries: Points<'_, F>,
        k: usize,
        limit: f64,
        visit: &(dyn Fn(usize, &[Hit]) + Sync),
    ) -> Result<()>;

    /// Visits each pair of a query and a point at a distance of at most the query's radius.
    fn visit_within(
        &self,
        queries: Points<'_, F>,
        radii: &[f64],
        visit: &(dyn Fn(usize, Hit) + Sync),
    ) -> Result<()>;

    /// Like [`Self::visit_nearest`], for queries from the indexed matrix: each is left out of its
    /// own list by id, so its duplicates stay in.
    fn visit_nearest_others(
        &self,
        queries: Points<'_, F>,
        k: usize,
        visit: &(dyn Fn(usize, &[Hit]) + Sync),
    ) -> Result<()> {
        let visit = others(self.points(), queries, k, visit);
        self.visit_nearest(queries, k.saturating_add(1), f64::INFINITY, &visit)
    }

    /// Each query's `k` nearest points, or all of them if there are fewer.
    fn nearest(&self, queries: Points<'_, F>, k: usize) -> Result<Lists> {
        self.nearest_within(queries, k, f64::INFINITY)
    }

    /// Each query's `k` nearest points among those at a distance of at most `limit`.
    fn nearest_within(&self, queries: Points<'_, F>, k: usize, limit: f64) -> Result<Lists> {
        let k = k.min(self.points().len());
        Lists::from_sorted(queries.len(), k, |visit| self.visit_nearest(queries, k, limit, visit))
    }

    /// Each query's `k` nearest points other than itself.
    fn nearest_others(&self, queries: Points<'_, F>, k: usize) -> Result<Lists> {
        let k = k.min(self.points().len());
        Lists::from_sorted(queries.len(), k, |visit| self.visit_nearest_others(queries, k, visit))
    }

    /// Like [`Self::nearest_others`], but a search may end early: if more than `k` points are
    /// nearer to a query than its distance in `enough`, any `k` of them may be returned.
    fn near_enough(&self, queries: Points<'_, F>, k: usize, enough: &[f64]) -> Result<Lists> {
        Error::check_length("distances", queries.len(), enough.len())?;
        self.nearest_others(queries, k)
    }

    /// Each query's points at a distance of at most its radius.
    fn within(&self, queries: Points<'_, F>, radii: &[f64]) -> Result<Lists> {
        Lists::from_unsorted(queries.len(), |visit| self.visit_within(queries, radii, visit))
    }
}

/// Wraps `visit` to take `k + 1` hits, and to pass on at most `k` that are not the query itself.
pub(crate) fn others<F: Float>(
    points: Points<'_, F>,
    queries: Points<'_, F>,
    k: usize,
    visit: &(dyn Fn(usize, &[Hit]) + Sync),
) -> impl Fn(usize, &[Hit]) + Sync {
    move |query, hits| match hits
        .iter()
        .position(|hit| points.id(hit.row as usize) == queries.id(query))
    {
        Some(0) => visit(query, &hits[1..]),
        Some(own) => visit(query, &[&hits[..own], &hits[own + 1..]].concat()),
        None => visit(query, &hits[..hits.len().min(k)]),
    }
}

odg_core::kind!(NeighborIndex, "index");
