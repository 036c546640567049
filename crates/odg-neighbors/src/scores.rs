//! Picks, from a tile's approximate scores, the rows whose exact distance must be computed.

use odg_core::{Float, RowId, Space};

use crate::collector::{Collector, Goal};
use crate::simd::{Group, LANES, Lanes, kth_smallest, lower};

/// A score's largest error, as a fraction of |q|² + |x|² (in L1, |q| + |x|). With u = EPSILON / 2,
/// a sum of d + 1 products errs by at most (d + 1)·u·(2|q||x| + |x|²), and rounding the inputs by
/// 4u·|q||x| + u·|x|². Together they stay below 2(d + 3)·u·(|q|² + |x|²).
pub(crate) fn error_share(columns: usize) -> f64 {
    (columns + 12) as f64 * f64::from(f32::EPSILON)
}

/// The factor that brings the largest of some normalised coordinates to 1.
#[inline(always)]
pub(crate) fn unit_scale(coordinates: &[f64]) -> f64 {
    let mut lanes = [0.0; LANES];
    let (groups, rest) = coordinates.as_chunks::<LANES>();
    let larger = |a: f64, b: &f64| if b.abs() > a { b.abs() } else { a };
    for group in groups {
        for lane in 0..LANES {
            lanes[lane] = larger(lanes[lane], &group[lane]);
        }
    }
    let largest = lanes.iter().chain(rest).fold(0.0, larger);
    if largest > 0.0 { 1.0 / largest.max(1e-140) } else { 1.0 }
}

/// Converts between a tile's scores and distances.
#[derive(Clone, Copy)]
pub(crate) struct ScoreScale {
    squares: bool,
    to_tile: f64,
    /// An allowance for underflow in the exact distance.
    floor: f64,
    share: f64,
    longest: f64,
}

impl ScoreScale {
    /// For a tile with this `scale`, whose longest row has the length `longest`.
    pub fn new(space: &Space, scale: f64, longest: f64) -> Self {
        Self {
            squares: space.metric().squares(),
            to_tile: scale / space.unit(),
            floor: 1e-150 * scale,
            share: error_share(space.columns()),
            longest,
        }
    }

    /// What a query of this `length` adds to its scores to make them lower bounds.
    #[inline(always)]
    fn added(self, length: f64) -> f64 {
        match length < f64::INFINITY {
            true => length * if self.squares { 1.0 - self.share } else { -self.share },
            false => f64::NEG_INFINITY,
        }
    }

    /// The largest score that a row within `bound` of a query of this `length` can have.
    #[inline(always)]
    pub fn limit(self, bound: f64, length: f64) -> f32 {
        let reach = bound * self.to_tile + self.floor;
        let reach = if self.squares { reach * reach } else { reach };
        // Padding rows have the score f32::MAX, so the limit must stay below that.
        (reach * (1.0 + 1e-6) + 1e-30 - self.added(length)).min(1e37) as f32
    }

    /// An upper bound on the distance of a row with this `score` from a query of this `length`.
    #[inline(always)]
    fn at_most(self, score: f32, length: f64) -> f64 {
        let most = f64::from(score)
            + self.added(length)
            + 2.0 * self.share * (length + self.longest)
            + 1e-30;
        (if self.squares { most.sqrt() } else { most } + self.floor) / self.to_tile * (1.0 + 1e-6)
    }
}

/// Measures the distance from the query in `slot` to each row whose score is within its limit.
#[inline(always)]
pub(crate) fn select<F: Float>(
    scores: &[Group],
    rows: &[RowId],
    units: ScoreScale,
    length: f64,
    collector: &mut Collector<'_, F>,
    slot: u32,
) {
    let mut least = [f32::INFINITY; LANES];
    scores.iter().for_each(|group| lower(&mut least, |lane| group[lane]));
    let mut limit = units.limit(collector.bound(slot), length);
    let mut lanes = Lanes::at_most(&least, &[limit; LANES]);
    if let Goal::Nearest { k, .. } = collector.search.goal
        && lanes.len() > k
        && length < f64::INFINITY
    {
        // Each lane's minimum is a different row, so the k-th smallest bounds the k-th distance.
        collector.tighten(slot, units.at_most(kth_smallest(&least, k), length));
        limit = units.limit(collector.bound(slot), length);
        lanes = Lanes::at_most(&least, &[limit; LANES]);
    }
    for lane in lanes {
        let passing =
            scores.iter().rev().fold(0, |bits, group| bits << 1 | u32::from(group[lane] <= limit));
        for group in Lanes(passing) {
            collector.offer(slot, rows[group * LANES + lane]);
        }
        limit = units.limit(collector.bound(slot), length);
    }
}

/// Reuses a query's scores for the mirror: offers the query to each tile row that it may be near.
#[inline(always)]
pub(crate) fn offer_to_mirror<F: Float>(
    scores: &[Group],
    units: ScoreScale,
    length: f64,
    query: RowId,
    mirror: &mut Collector<'_, F>,
    limits: &mut [Group],
) {
    let added = units.added(length).max(-1e37) as f32;
    let mut least = [f32::INFINITY; LANES];
    for (scores, limits) in scores.iter().zip(&*limits) {
        lower(&mut least, |lane| scores[lane] + added - limits[lane]);
    }
    for lane in Lanes::at_most(&least, &[0.0; LANES]) {
        let pairs = scores.iter().zip(&*limits).rev();
        let passing = pairs.fold(0, |bits, (scores, limits)| {
            bits << 1 | u32::from(scores[lane] + added <= limits[lane])
        });
        for group in Lanes(passing) {
            let slot = (group * LANES + lane) as u32;
            mirror.offer(slot, query);
            limits[group][lane] = units.limit(mirror.bound(slot), 0.0);
        }
    }
}
