//! Computes the exact distance of each pair that passes a filter, and keeps the hits.

use odg_core::{Float, Points, RowId, Space};

use crate::Hit;
use crate::best::Best;
use crate::distinct::Copies;
use crate::simd::LANES;

/// What a batch of queries asks for.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'a> {
    /// `enough` is empty, or gives each query a distance: any `k` points within it end its search.
    Nearest {
        k: usize,
        limit: f64,
        enough: &'a [f64],
        visit: &'a (dyn Fn(usize, &[Hit]) + Sync),
    },
    Within {
        radii: &'a [f64],
        visit: &'a (dyn Fn(usize, Hit) + Sync),
    },
}

/// One batch of queries against one set of points.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a, F> {
    pub space: &'a Space,
    pub points: Points<'a, F>,
    pub point_copies: &'a Copies,
    pub queries: Points<'a, F>,
    pub query_copies: &'a Copies,
    pub goal: Goal<'a>,
}

/// The state of a block of queries, each in a numbered slot.
pub(crate) struct Collector<'a, F> {
    pub search: Search<'a, F>,
    /// The position of the query in each slot.
    queries: &'a [RowId],
    rows: Vec<&'a [F]>,
    /// For each slot, the distance beyond which a point cannot be a hit.
    bounds: Vec<f64>,
    /// For each slot, a distance: once it has `k` hits nearer than this, its search ends.
    enough: Vec<f64>,
    best: Best,
    /// How many distances have been measured.
    pub measured: usize,
}

impl<'a, F: Float> Collector<'a, F> {
    pub fn new(search: Search<'a, F>, queries: &'a [RowId]) -> Self {
        let (mut bounds, best): (Vec<f64>, _) = match search.goal {
            Goal::Nearest { k, limit, .. } => {
                (vec![limit; queries.len()], Best::new(queries.len(), k))
            }
            Goal::Within { radii, .. } => {
                let copies =
                    |&query| search.query_copies.of(query).map(|copy| radii[copy as usize]);
                let bounds = queries.iter().map(|query| copies(query).fold(-1.0, f64::max));
                (bounds.collect(), Best::new(0, 0))
            }
        };
        bounds.resize(queries.len().next_multiple_of(LANES), 0.0);
        let rows = queries.iter().map(|&query| search.queries.row(query as usize)).collect();
        let enough = match search.goal {
            Goal::Nearest { enough, .. } if !enough.is_empty() => {
                let copies =
                    |&query| search.query_copies.of(query).map(|copy| enough[copy as usize]);
                queries.iter().map(|query| copies(query).fold(f64::INFINITY, f64::min)).collect()
            }
            _ => Vec::new(),
        };
        Self { search, queries, rows, bounds, enough, best, measured: 0 }
    }

    pub fn len(&self) -> usize {
        self.queries.len()
    }

    pub fn slots(&self) -> Vec<u32> {
        (0..self.queries.len() as u32).collect()
    }

    #[inline(always)]
    pub fn row(&self, slot: u32) -> &'a [F] {
        self.rows[slot as usize]
    }

    #[inline(always)]
    pub fn position(&self, slot: u32) -> RowId {
        self.queries[slot as usize]
    }

    #[inline(always)]
    pub fn bound(&self, slot: u32) -> f64 {
        self.bounds[slot as usize]
    }

    /// The bound of each slot, padded to whole groups of lanes.
    pub fn bounds(&self) -> &[f64] {
        &self.bounds
    }

    #[inline(always)]
    pub fn tighten(&mut self, slot: u32, bound: f64) {
        self.bounds[slot as usize] = self.bound(slot).min(bound);
    }

    /// Computes the exact distance to `point`, passes it to [`Self::take`], and returns it.
    #[inline(always)]
    pub fn offer(&mut self, slot: u32, point: RowId) -> f64 {
        let Search { space, points, .. } = self.search;
        let distance = space.distance(self.row(slot), points.row(point as usize));
        self.measured += 1;
        self.take(slot, point, distance);
        distance
    }

    /// Records `point` and its duplicates as hits, if `distance` is within the slot's bound.
    #[inline(always)]
    pub fn take(&mut self, slot: u32, point: RowId, distance: f64) {
        let Search { point_copies, query_copies, goal, .. } = self.search;
        if distance > self.bound(slot) {
            return;
        }
        for hit in point_copies.of(point).map(|row| Hit { row, distance }) {
            match goal {
                Goal::Nearest { .. } if self.best.insert(slot as usize, hit) => {
                    let furthest = self.best.furthest(slot as usize);
                    self.tighten(slot, if self.is_settled(slot) { 0.0 } else { furthest });
                }
                Goal::Nearest { .. } => break,
                Goal::Within { radii, visit } => query_copies
                    .of(self.position(slot))
                    .filter(|&query| distance <= radii[query as usize])
                    .for_each(|query| visit(query as usize, hit)),
            }
        }
    }

    /// Whether the slot needs no more points.
    #[inline(always)]
    pub fn is_settled(&self, slot: u32) -> bool {
        let furthest = || self.best.furthest(slot as usize);
        self.enough.get(slot as usize).is_some_and(|&enough| furthest() < enough)
    }

    /// Hands the finished lists to the visitor.
    pub fn finish(mut self) {
        if let Goal::Nearest { visit, .. } = self.search.goal {
            for (slot, &query) in self.queries.iter().enumerate() {
                let found = self.best.finish(slot);
                self.search.query_copies.of(query).for_each(|copy| visit(copy as usize, found));
            }
        }
    }
}
