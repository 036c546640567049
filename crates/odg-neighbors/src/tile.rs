//! The filter for many columns: a few hundred rows in `f32`, scored against queries in bulk.
//!
//! Coordinates are taken from the tile's own centre and scaled to its own size, so offsets and
//! far-away rows cost no precision. A score is a *lower* bound on the distance: the rounding
//! error that it may hold has been taken off.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use odg_core::{Float, Metric, Points, RowId, Space};

use crate::collector::Collector;

/// Scores are compared this many at a time.
const LANES: usize = 32;
/// Queries per matrix product, so that the scores stay in the cache until they are read.
const BATCH: usize = 96;
/// Past this squared length in tile units, `f32` could overflow, and the filter passes every row.
const TOO_FAR: f64 = 1e30;

pub(crate) struct Tile {
    centre: Vec<f64>,
    /// Turns normalised lengths into tile units, in which no coordinate exceeds 1.
    scale: f64,
    /// The number of rows, padded to whole groups of [`LANES`].
    height: usize,
    /// Column after column, and last each row's discounted length.
    values: Vec<f32>,
}

/// Buffers that outlive one scan, to spare allocations.
#[derive(Default)]
pub(crate) struct Scratch {
    offset: Vec<f64>,
    queries: Vec<f32>,
    lengths: Vec<f64>,
    scores: Vec<f32>,
    mirror_limits: Vec<f32>,
}

/// The share of |q|² + |x|² (or of |q| + |x| in L1) by which a score can be off. With unit
/// roundoff u = EPSILON / 2, a sum of d + 1 products errs by at most (d + 1)·u·(2|q||x| + |x|²),
/// and rounding the inputs by 4u·|q||x| + u·|x|²; both together stay below 2(d + 3)·u·(|q|² + |x|²).
fn error_share(columns: usize) -> f64 {
    (columns + 12) as f64 * f64::from(f32::EPSILON)
}

impl Tile {
    /// The number of rows in a tile. Wide rows make each visit dearer, so their tiles are larger.
    pub fn capacity(columns: usize) -> usize {
        if columns < 24 { 256 } else { 512 }
    }

    pub fn new<F: Float>(
        points: Points<'_, F>,
        space: &Space,
        rows: &[RowId],
        centre: Vec<f64>,
    ) -> Self {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                let columns = space.columns();
                let mut offsets = vec![0.0; rows.len() * columns];
                for (out, &row) in offsets.chunks_exact_mut(columns).zip(rows) {
                    space.offset(&centre, points.row(row as usize), out);
                }
                let largest =
                    offsets.iter().map(|x| x.abs().to_bits()).max().map_or(0.0, f64::from_bits);
                let scale = if largest > 0.0 { 1.0 / largest.max(1e-140) } else { 1.0 };

                let height = rows.len().next_multiple_of(LANES);
                let mut values = vec![0.0; height * (columns + 1)];
                let (coordinates, lengths) = values.split_at_mut(height * columns);
                for (column, out) in coordinates.chunks_exact_mut(height).enumerate() {
                    for (out, row) in out.iter_mut().zip(offsets.chunks_exact(columns)) {
                        *out = (row[column] * scale) as f32;
                    }
                }
                let share = error_share(columns);
                for (out, row) in lengths.iter_mut().zip(offsets.chunks_exact(columns)) {
                    let length = space.norm(row) * scale;
                    *out = match space.metric() {
                        Metric::Euclidean => length * length * (1.0 - share),
                        Metric::L1 => -length * share,
                    } as f32;
                }
                lengths[rows.len()..].fill(f32::MAX);
                Self { centre, scale, height, values }
            },
        )
    }

    /// Offers each query in `slots` the tile's `rows` that may lie within its bound.
    ///
    /// In a search of points against themselves, `mirror` collects for the tile's own rows, and
    /// the same scores offer them the queries.
    pub fn scan<F: Float>(
        &self,
        rows: &[RowId],
        collector: &mut Collector<'_, F>,
        slots: &[u32],
        mut mirror: Option<&mut Collector<'_, F>>,
        scratch: &mut Scratch,
    ) {
        let space = collector.search.space;
        let width = space.columns() + 1;
        scratch.offset.resize(space.columns(), 0.0);
        grow(&mut scratch.queries, BATCH.min(slots.len()) * width);
        grow(&mut scratch.scores, BATCH.min(slots.len()) * self.height);
        if let Some(mirror) = &mirror {
            let limits =
                (0..rows.len() as u32).map(|slot| self.limit(space, mirror.bound(slot), 0.0));
            scratch.mirror_limits.clear();
            scratch.mirror_limits.extend(limits);
            scratch.mirror_limits.resize(self.height, f32::NEG_INFINITY);
        }
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for slots in slots.chunks(slots.len().div_ceil(slots.len().div_ceil(BATCH))) {
                    self.pack(collector, slots, scratch);
                    if space.metric() == Metric::Euclidean {
                        self.multiply(slots.len(), width, scratch);
                    }
                    for (index, &slot) in slots.iter().enumerate() {
                        let length = scratch.lengths[index];
                        let scores = &mut scratch.scores[index * self.height..][..self.height];
                        let mut limit = self.limit(space, collector.bound(slot), length);
                        if space.metric() == Metric::L1 {
                            self.add_gaps(
                                &scratch.queries[index * width..][..width - 1],
                                limit,
                                scores,
                            );
                        }
                        for (group, scores) in scores.as_chunks::<LANES>().0.iter().enumerate() {
                            for lane in Lanes::at_most(scores, &[limit; LANES], 0.0) {
                                let Some(&row) = rows.get(group * LANES + lane) else { break };
                                if scores[lane] <= limit {
                                    collector.offer(slot, row);
                                    limit = self.limit(space, collector.bound(slot), length);
                                }
                            }
                        }
                        if let Some(mirror) = mirror.as_deref_mut() {
                            let query = collector.position(slot);
                            self.reflect(scores, length, query, mirror, &mut scratch.mirror_limits);
                        }
                    }
                }
            },
        );
    }

    /// Writes the queries in tile units, and what each adds to its scores.
    #[inline(always)]
    fn pack<F: Float>(&self, collector: &Collector<'_, F>, slots: &[u32], scratch: &mut Scratch) {
        let space = collector.search.space;
        let (columns, share) = (space.columns(), error_share(space.columns()));
        scratch.lengths.clear();
        for (&slot, out) in slots.iter().zip(scratch.queries.chunks_exact_mut(columns + 1)) {
            space.offset(&self.centre, collector.row(slot), &mut scratch.offset);
            let length = space.norm(&scratch.offset) * self.scale;
            let (factor, added) = match space.metric() {
                _ if length * length > TOO_FAR => (0.0, f64::NEG_INFINITY),
                Metric::Euclidean => (-2.0 * self.scale, length * length * (1.0 - share)),
                Metric::L1 => (self.scale, -length * share),
            };
            for (out, offset) in out.iter_mut().zip(&scratch.offset) {
                *out = (offset * factor) as f32;
            }
            out[columns] = 1.0;
            scratch.lengths.push(added);
        }
    }

    /// Euclidean scores: |x|² − 2 q·x for every pair, in one product.
    fn multiply(&self, queries: usize, width: usize, scratch: &mut Scratch) {
        let scores = &mut scratch.scores[..self.height * queries];
        matmul(
            MatMut::from_column_major_slice_mut(scores, self.height, queries),
            Accum::Replace,
            MatRef::from_column_major_slice(&self.values, self.height, width),
            MatRef::from_column_major_slice(&scratch.queries[..width * queries], width, queries),
            1.0,
            Par::Seq,
        );
    }

    /// L1 scores, which have no product form. A group's sums stop once all of them pass `limit`.
    #[inline(always)]
    fn add_gaps(&self, query: &[f32], limit: f32, scores: &mut [f32]) {
        let (groups, values) = (self.height / LANES, self.values.as_chunks::<LANES>().0);
        for (group, scores) in scores.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut sums = values[query.len() * groups + group];
            for (column, coordinate) in query.iter().enumerate() {
                for (sum, value) in sums.iter_mut().zip(&values[column * groups + group]) {
                    *sum += (value - coordinate).abs();
                }
                if column % 4 == 3 && !Lanes::any_at_most(&sums, &[limit; LANES], 0.0) {
                    break;
                }
            }
            *scores = sums;
        }
    }

    #[inline(always)]
    fn reflect<F: Float>(
        &self,
        scores: &[f32],
        added: f64,
        query: RowId,
        mirror: &mut Collector<'_, F>,
        limits: &mut [f32],
    ) {
        let groups = scores.as_chunks::<LANES>().0.iter().zip(limits.as_chunks_mut::<LANES>().0);
        for (group, (scores, limits)) in groups.enumerate() {
            for lane in Lanes::at_most(scores, limits, (added as f32).max(f32::MIN)) {
                let slot = (group * LANES + lane) as u32;
                mirror.offer(slot, query);
                limits[lane] = self.limit(mirror.search.space, mirror.bound(slot), 0.0);
            }
        }
    }

    /// The largest score that a row within `bound` can have.
    #[inline(always)]
    fn limit(&self, space: &Space, bound: f64, added: f64) -> f32 {
        // The small terms cover the exact distance's own rounding and what underflows in either type.
        let reach = (bound / space.unit() + 1e-150) * self.scale;
        let reach = if space.metric() == Metric::Euclidean { reach * reach } else { reach };
        ((reach * (1.0 + 1e-6) + 1e-30 - added) as f32).next_up()
    }
}

fn grow(buffer: &mut Vec<f32>, len: usize) {
    buffer.resize(buffer.len().max(len), 0.0);
}

/// A set of lanes, as bits.
struct Lanes(u32);

impl Lanes {
    #[inline(always)]
    fn any_at_most(scores: &[f32; LANES], limits: &[f32; LANES], added: f32) -> bool {
        scores.iter().zip(limits).fold(false, |any, (score, limit)| any | (score + added <= *limit))
    }

    /// The lanes where `score + added <= limit`. Nearly always there is none, so that is tested first.
    #[inline(always)]
    fn at_most(scores: &[f32; LANES], limits: &[f32; LANES], added: f32) -> Self {
        if !Self::any_at_most(scores, limits, added) {
            return Self(0);
        }
        let bit = |lane: usize| u32::from(scores[lane] + added <= limits[lane]) << lane;
        Self((0..LANES).fold(0, |bits, lane| bits | bit(lane)))
    }
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}
