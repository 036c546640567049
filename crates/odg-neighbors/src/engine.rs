//! The three built-in indexes. They share one search engine and differ in its filter.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use odg_core::parallel::cached;
use odg_core::{Control, Error, Float, Footprint, Points, Result, Space, part};

use crate::collector::{Goal, Search};
use crate::distinct::Copies;
use crate::filter::FilterKind;
use crate::forest::Forest;
use crate::index::others;
use crate::sweep::{prefilter_suffices, sweep};
use crate::{Hit, Lists, NeighborIndex, Searcher};

/// Building the tree costs about as much as a brute-force sweep for this many queries.
const SWEEP_QUERIES: usize = 640;
/// The same break-even point when the prefilter rules out nearly every pair.
const PREFILTERED_QUERIES: usize = 3_200;

macro_rules! index {
    ($(#[doc = $doc:literal])+ $type:ident, $name:literal, $choose:expr) => {
        part! {
            $(#[doc = $doc])+
            #[part($name, footprint = |_| Footprint::NOTHING)]
            pub struct $type;
        }

        impl<F: Float> NeighborIndex<F> for $type {
            fn build<'a>(
                &self,
                points: Points<'a, F>,
                space: &'a Space,
                control: &Control,
            ) -> Result<Box<dyn Searcher<F> + 'a>> {
                check(points, space)?;
                let (kind, sweeps) = $choose(space);
                let (forest, swept, control) = (OnceLock::new(), AtomicUsize::new(0), control.clone());
                Ok(Box::new(Engine { points, space, control, kind, sweeps, swept, forest }))
            }
        }
    };
}

#[cfg(feature = "kd-tree")]
index! {
    /// kd-trees, for few columns.
    ///
    /// Past eight columns it stays exact, but slows towards brute force.
    KdTree, "kd-tree", |_| (FilterKind::KdTree, 0)
}

index! {
    /// Blocked matrix products, for many columns.
    Gemm, "gemm", |_| (FilterKind::Tile, SWEEP_QUERIES)
}

index! {
    /// The faster index for the data and the batch.
    Auto, "auto", |space| (FilterKind::fastest(space), SWEEP_QUERIES)
}

struct Engine<'a, F> {
    points: Points<'a, F>,
    space: &'a Space,
    control: Control,
    kind: FilterKind,
    /// How many queries are answered by brute force before the tree is built, and the count so far.
    sweeps: usize,
    swept: AtomicUsize,
    forest: OnceLock<Forest>,
}

fn check<F: Float>(points: Points<'_, F>, space: &Space) -> Result<()> {
    Error::check_length("columns", space.columns(), points.columns())?;
    points.check_values()
}

impl<F: Float> Engine<'_, F> {
    fn search(&self, queries: Points<'_, F>, goal: Goal<'_>) -> Result<()> {
        let (points, space, none) = (self.points, self.space, Copies::default());
        if !queries.is(&points) {
            check(queries, space)?;
        }
        let search =
            Search { space, points, point_copies: &none, queries, query_copies: &none, goal };
        let asked = self.swept.fetch_add(queries.len(), Relaxed) + queries.len();
        let may_prefilter = self.kind == FilterKind::Tile
            && asked <= PREFILTERED_QUERIES
            && self.forest.get().is_none();
        if queries.is_empty() {
            Ok(())
        } else if points.is_empty()
            || asked <= self.sweeps
            || (may_prefilter && prefilter_suffices(search))
        {
            sweep(search, &self.control)
        } else {
            let forest = cached(&self.forest, || Ok(Forest::new(points, space, self.kind)))?;
            forest.search(search, &self.control)
        }
    }
}

impl<F: Float> Searcher<F> for Engine<'_, F> {
    fn points(&self) -> Points<'_, F> {
        self.points
    }

    fn visit_nearest(
        &self,
        queries: Points<'_, F>,
        k: usize,
        limit: f64,
        visit: &(dyn Fn(usize, &[Hit]) + Sync),
    ) -> Result<()> {
        check_radius("limit", limit)?;
        match k.min(self.points.len()) {
            0 => (0..queries.len()).for_each(|query| visit(query, &[])),
            k => self.search(queries, Goal::Nearest { k, limit, enough: &[], visit })?,
        }
        Ok(())
    }

    fn near_enough(&self, queries: Points<'_, F>, k: usize, enough: &[f64]) -> Result<Lists> {
        Error::check_length("distances", queries.len(), enough.len())?;
        let k = k.min(self.points.len());
        Lists::from_sorted(queries.len(), k, |visit| {
            let visit = &others(self.points, queries, k, visit);
            self.search(queries, Goal::Nearest { k: k + 1, limit: f64::INFINITY, enough, visit })
        })
    }

    fn visit_within(
        &self,
        queries: Points<'_, F>,
        radii: &[f64],
        visit: &(dyn Fn(usize, Hit) + Sync),
    ) -> Result<()> {
        Error::check_length("radii", queries.len(), radii.len())?;
        radii.iter().try_for_each(|&radius| check_radius("radius", radius))?;
        self.search(queries, Goal::Within { radii, visit })
    }
}

fn check_radius(name: &str, radius: f64) -> Result<()> {
    if radius >= 0.0 { Ok(()) } else { Err(Error::parameter(name, "at least 0", radius)) }
}
