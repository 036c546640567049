//! The filter for many columns: a few hundred rows in `f32`, scored against queries in bulk.
//!
//! Coordinates are taken from the tile's own centre and scaled to its own size, so offsets and
//! far-away rows cost no precision. A score is a *lower* bound on the distance: the rounding
//! error that it may hold has been taken off.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use odg_core::{Float, Metric, Points, RowId, Space};

use crate::collector::Collector;
use crate::prefilter::{Batch, Prefilter};
use crate::scores::{ScoreScale, error_share, offer_to_mirror, select, unit_scale};
use crate::screen::Screen;
use crate::simd::{Group, LANES, Lanes, narrow_column, vectorised};

/// Past this length in tile units, `f32` could overflow, and the filter passes every row.
const TOO_FAR: f64 = 1e30;
/// Columns are converted this many at a time.
const QUAD: usize = 4;
/// L1 sums are compared with their limit every this many columns, to stop early.
const STRETCH: usize = 12;

pub(crate) struct Tile {
    /// The tile's origin, padded to a multiple of [`QUAD`] values.
    centre: Vec<f64>,
    /// Turns normalised lengths into tile units, in which no coordinate exceeds 1.
    scale: f64,
    /// The largest length of a row in tile units; squared, for the Euclidean metric.
    longest: f64,
    groups: usize,
    /// The rows, column-major. An extra last column holds each row's own term of the score.
    values: Vec<Group>,
    prefilter: Option<Prefilter>,
}

/// A block's queries, laid out for scanning, and the buffers that scans reuse.
pub(crate) struct Scanner {
    pub screen: Screen,
    batch: Batch,
    /// The queries and the column weights, padded to a multiple of [`QUAD`] values.
    rows: Vec<[f64; QUAD]>,
    weights: Vec<[f64; QUAD]>,
    /// One batch of queries in tile units, and (`lengths`) their lengths, squared if Euclidean.
    packed: Vec<[f32; QUAD]>,
    lengths: Vec<f64>,
    scores: Vec<Group>,
    mirror_limits: Vec<Group>,
}

/// The number of chunks of [`QUAD`] values that hold a row plus one extra value.
fn quads(columns: usize) -> usize {
    columns / QUAD + 1
}

impl Scanner {
    pub fn new<F: Float>(collector: &Collector<'_, F>) -> Self {
        let space = collector.search.space;
        let quads = quads(space.columns());
        let (mut rows, mut weights) =
            (vec![[0.0; QUAD]; collector.len() * quads], vec![[0.0; QUAD]; quads]);
        for (out, slot) in rows.chunks_exact_mut(quads).zip(0..) {
            let cells = out.as_flattened_mut().iter_mut().zip(collector.row(slot));
            cells.for_each(|(out, x)| *out = x.to_f64());
        }
        weights.as_flattened_mut()[..space.columns()].copy_from_slice(space.weights());
        Self {
            screen: Screen::new(collector),
            batch: Batch::default(),
            rows,
            weights,
            packed: Vec::new(),
            lengths: Vec::new(),
            scores: Vec::new(),
            mirror_limits: Vec::new(),
        }
    }
}

impl Tile {
    /// The most rows in a tile. Smaller tiles are pruned more often, but each visit has a cost.
    pub const CAPACITY: usize = 20 * LANES;

    pub fn new<F: Float>(
        points: Points<'_, F>,
        space: &Space,
        rows: &[RowId],
        mut centre: Vec<f64>,
    ) -> Self {
        let (columns, groups) = (space.columns(), rows.len().div_ceil(LANES));
        let mut values = vec![[0.0; LANES]; groups * (columns + 1)];
        let mut offsets = vec![0.0; groups * LANES * columns];
        let (scale, longest) = vectorised(
            #[inline(always)]
            || {
                for (out, &row) in offsets.chunks_exact_mut(columns).zip(rows) {
                    space.offset(&centre, points.row(row as usize), out);
                }
                let (scale, share, mut longest) =
                    (unit_scale(&offsets), error_share(columns), 0.0f32);
                let squares = space.metric().squares();
                for (group, offsets) in offsets.chunks_exact(LANES * columns).enumerate() {
                    let mut lengths = [0.0; LANES];
                    for column in 0..columns {
                        let out = &mut values[column * groups + group];
                        narrow_column(offsets, columns, column, scale, out);
                        for (length, &x) in lengths.iter_mut().zip(&*out) {
                            *length += if squares {
                                f64::from(x) * f64::from(x)
                            } else {
                                f64::from(x.abs())
                            };
                        }
                    }
                    longest =
                        lengths.iter().fold(longest, |longest, &length| longest.max(length as f32));
                    let kept = if squares { 1.0 - share } else { -share };
                    values[columns * groups + group] = lengths.map(|length| (length * kept) as f32);
                }
                (scale, f64::from(longest))
            },
        );
        values[columns * groups..].as_flattened_mut()[rows.len()..].fill(f32::MAX);
        centre.resize(quads(columns) * QUAD, 0.0);
        let prefilter = Prefilter::new(&values[..columns * groups], rows.len(), scale, space);
        Self { centre, scale, longest, groups, values, prefilter }
    }

    /// Offers each query in `slots` the tile's `rows` that may lie within its bound.
    ///
    /// When points are searched against themselves, `mirror` is the collector of the tile's own
    /// rows. The same scores then also find their neighbours among the queries.
    pub fn scan<F: Float>(
        &self,
        rows: &[RowId],
        collector: &mut Collector<'_, F>,
        slots: &[u32],
        mut mirror: Option<&mut Collector<'_, F>>,
        scanner: &mut Scanner,
    ) {
        match self
            .filter(rows, collector, slots, mirror.as_deref_mut(), scanner)
            .as_deref()
            .unwrap_or(slots)
        {
            [] => {}
            slots => self.score(rows, collector, slots, mirror, scanner),
        }
    }

    /// Scans with the prefilter, if there is one. Returns the slots that still need `f32` scores.
    pub fn filter<F: Float>(
        &self,
        rows: &[RowId],
        collector: &mut Collector<'_, F>,
        slots: &[u32],
        mirror: Option<&mut Collector<'_, F>>,
        scanner: &mut Scanner,
    ) -> Option<Vec<u32>> {
        let (prefilter, queries) = (self.prefilter.as_ref()?, (collector, &scanner.screen));
        Some(prefilter.filter((&self.centre, rows), queries, slots, mirror, &mut scanner.batch))
    }

    /// Scans with the `f32` scores.
    fn score<F: Float>(
        &self,
        rows: &[RowId],
        collector: &mut Collector<'_, F>,
        slots: &[u32],
        mut mirror: Option<&mut Collector<'_, F>>,
        scanner: &mut Scanner,
    ) {
        let space = collector.search.space;
        let units = ScoreScale::new(space, self.scale, self.longest);
        let (columns, quads) = (space.columns(), quads(space.columns()));
        // With few columns, use small batches, so that scores stay in the cache until read.
        let batch = (2 * columns).clamp(96, Self::CAPACITY);
        let batch = slots.len().div_ceil(slots.len().div_ceil(batch)).next_multiple_of(4);
        scanner.packed.resize(scanner.packed.len().max(batch * quads), [0.0; QUAD]);
        scanner.scores.resize(scanner.scores.len().max(batch * self.groups), [0.0; LANES]);
        vectorised(
            #[inline(always)]
            || {
                if let Some(mirror) = &mirror {
                    scanner.mirror_limits.clear();
                    scanner.mirror_limits.resize(self.groups, [f32::MIN; LANES]);
                    let limits = scanner.mirror_limits.as_flattened_mut().iter_mut();
                    for (limit, &bound) in limits.zip(&mirror.bounds()[..rows.len()]) {
                        *limit = units.limit(bound, 0.0);
                    }
                }
                for slots in slots.chunks(batch) {
                    match space.metric() {
                        Metric::Euclidean => {
                            self.pack(slots, columns, -2.0, |x| x * x, scanner);
                            self.multiply(slots.len(), columns, scanner);
                        }
                        Metric::L1 => self.pack(slots, columns, 1.0, f64::abs, scanner),
                    }
                    for (index, &slot) in slots.iter().enumerate() {
                        let length = scanner.lengths[index];
                        let scores = &mut scanner.scores[index * self.groups..][..self.groups];
                        if !space.metric().squares() {
                            let query = &scanner.packed[index * quads..].as_flattened()[..columns];
                            let limit = units.limit(collector.bound(slot), length);
                            self.l1_scores(query, limit, scores);
                        }
                        select(scores, rows, units, length, collector, slot);
                        if let Some(mirror) = mirror.as_deref_mut() {
                            let (position, limits) =
                                (collector.position(slot), &mut scanner.mirror_limits);
                            offer_to_mirror(scores, units, length, position, mirror, limits);
                        }
                    }
                }
            },
        );
    }

    /// Writes the queries in tile units times `factor`, and their lengths as sums of `term`.
    #[inline(always)]
    fn pack(
        &self,
        slots: &[u32],
        columns: usize,
        factor: f64,
        term: impl Fn(f64) -> f64,
        scanner: &mut Scanner,
    ) {
        let (centre, quads) = (self.centre.as_chunks::<QUAD>().0, quads(columns));
        scanner.lengths.clear();
        for (&slot, out) in slots.iter().zip(scanner.packed.chunks_exact_mut(quads)) {
            let row = &scanner.rows[slot as usize * quads..][..quads];
            let mut sums = [0.0; QUAD];
            for (((out, row), centre), weights) in
                out.iter_mut().zip(row).zip(centre).zip(&scanner.weights)
            {
                for lane in 0..QUAD {
                    let value = (row[lane] - centre[lane]) * weights[lane] * self.scale;
                    sums[lane] += term(value);
                    out[lane] = (value * factor) as f32;
                }
            }
            let mut length = (sums[0] + sums[2]) + (sums[1] + sums[3]);
            if length > TOO_FAR {
                out.fill([0.0; QUAD]);
                length = f64::INFINITY;
            }
            out.as_flattened_mut()[columns] = 1.0;
            scanner.lengths.push(length);
        }
    }

    /// Euclidean scores: |x|² − 2 q·x for every pair, in one product.
    fn multiply(&self, queries: usize, columns: usize, scanner: &mut Scanner) {
        let (height, stride) = (self.groups * LANES, quads(columns) * QUAD);
        let scores = scanner.scores[..self.groups * queries].as_flattened_mut();
        matmul(
            MatMut::from_column_major_slice_mut(scores, height, queries),
            Accum::Replace,
            MatRef::from_column_major_slice(self.values.as_flattened(), height, columns + 1),
            MatRef::from_column_major_slice_with_stride(
                scanner.packed.as_flattened(),
                columns + 1,
                queries,
                stride,
            ),
            1.0,
            Par::Seq,
        );
    }

    /// L1 scores, which no matrix product gives. A group stops once all its sums exceed `limit`.
    #[inline(always)]
    fn l1_scores(&self, query: &[f32], limit: f32, scores: &mut [Group]) {
        let (coordinates, added) = self.values.split_at(query.len() * self.groups);
        scores.copy_from_slice(added);
        let stretches = query.chunks(STRETCH).zip(coordinates.chunks(STRETCH * self.groups));
        let mut open = Lanes((1 << self.groups) - 1);
        for (query, columns) in stretches {
            for group in open {
                let mut sums = scores[group];
                for (coordinate, values) in
                    query.iter().zip(columns[group..].iter().step_by(self.groups))
                {
                    for lane in 0..LANES {
                        sums[lane] += (values[lane] - coordinate).abs();
                    }
                }
                scores[group] = sums;
                if query.len() == STRETCH && Lanes::at_most(&sums, &[limit; LANES]).0 == 0 {
                    open.0 &= !(1 << group);
                }
            }
            if open.0 == 0 {
                break;
            }
        }
    }
}
