//! Queries, quantised to the grid of the tile that they are compared with.

use odg_core::Space;

use super::kernel::Kernel;
use super::rounding::{EDGE, Line, Side, lines, round};
use super::threshold_scale::ThresholdScale;
use super::{MARGIN, QUERIES, ROWS, Task};
use crate::screen::Screen;
use crate::simd::{LANES, greater};

/// A batch of quantised queries from one block. Its buffers are reused for each tile.
#[derive(Default)]
pub(crate) struct Batch {
    /// The block's centre on the tile's grid, and (`steps_per_unit`) the grid steps per block unit.
    origin: Vec<f32>,
    steps_per_unit: f32,
    /// Scratch space for the quantised lines of one group of queries.
    rounded: Vec<Line>,
    /// For each set of [`QUERIES`] queries: their lines, and (`limits`) the largest sums that pass.
    queries: Vec<[u32; QUERIES]>,
    limits: Vec<[u32; QUERIES]>,
    /// The largest sums that pass for the tile's rows, when those are queries too (the mirror).
    row_limits: Vec<[u16; ROWS]>,
    passes: Vec<[u32; QUERIES]>,
    /// Back-off: consecutive tiles where the prefilter failed, and (`pause`) tiles to skip it for.
    failures: usize,
    pause: usize,
}

impl Batch {
    /// With no more queries than this, their lines stay in the cache.
    pub(super) const CAPACITY: usize = 96;

    pub(super) fn is_worth_trying(&mut self) -> bool {
        let is_due = self.pause == 0;
        self.pause = self.pause.saturating_sub(1);
        is_due
    }

    /// Records whether the prefilter served most queries. Repeated failures pause it for longer.
    pub(super) fn record(&mut self, has_helped: bool) {
        self.failures = if has_helped { 0 } else { self.failures + 1 };
        self.pause = self.failures.saturating_sub(1).pow(2);
    }

    /// Prepares for a tile with this `centre` and `scale` grid steps per unit of normalised length.
    /// Returns whether the `f32` error of placing the queries on that grid is within [`MARGIN`].
    pub(super) fn prepare(
        &mut self,
        screen: &Screen,
        centre: &[f64],
        scale: f64,
        space: &Space,
    ) -> bool {
        let (steps_per_unit, mut length) = (scale / screen.scale, 0.0);
        self.origin.clear();
        for ((block, tile), weight) in screen.centre.iter().zip(centre).zip(space.weights()) {
            let steps = (block - tile) * weight * scale;
            length += steps * steps;
            self.origin.push(steps as f32);
        }
        self.steps_per_unit = steps_per_unit as f32;
        self.rounded.resize(lines(space.columns()), [0; LANES]);
        let reach = length.sqrt() + f64::from(EDGE) * (space.columns() as f64).sqrt();
        4.0 * (screen.slack * steps_per_unit + reach * f64::from(f32::EPSILON))
            < f64::from(MARGIN) / 2.0
    }

    /// Quantises the queries in `slots`, and converts `bounds` and `row_bounds` to limits on sums.
    #[inline(always)]
    pub(super) fn pack(
        &mut self,
        slots: &[u32],
        screen: &Screen,
        bounds: &[f64],
        row_bounds: Option<&[f64]>,
        threshold_scale: ThresholdScale,
    ) {
        let (columns, count) = (self.origin.len(), self.rounded.len());
        let sets = slots.len().div_ceil(QUERIES).max(self.limits.len());
        self.queries.resize(sets * count, [0; QUERIES]);
        self.limits.resize(sets, [0; QUERIES]);
        let (mut place, mut error) = (0, 0.0);
        for slots in slots.chunk_by(|a, b| a / LANES as u32 == b / LANES as u32) {
            let group = slots[0] as usize / LANES;
            let values = &screen.columns[group * columns..][..columns];
            let column =
                |column: usize| (&values[column], self.steps_per_unit, self.origin[column]);
            let errors = round(columns, column, Side::QUERIES, &mut self.rounded);
            let (bounds, mut limits) = (&bounds.as_chunks::<LANES>().0[group], [0; LANES]);
            for lane in 0..LANES {
                limits[lane] = threshold_scale.limit(bounds[lane], errors[lane]);
            }
            for lane in slots.iter().map(|&slot| slot as usize % LANES) {
                let (set, at) = (place / QUERIES, place % QUERIES);
                let out = self.queries[set * count..].iter_mut();
                out.zip(&self.rounded).for_each(|(out, line)| out[at] = twice(line[lane]));
                self.limits[set][at] = twice(limits[lane]);
                (place, error) = (place + 1, greater(errors[lane], error));
            }
        }
        let row_bounds = row_bounds.unwrap_or_default();
        self.row_limits.resize(row_bounds.len().div_ceil(ROWS), [0; ROWS]);
        for (limit, &bound) in self.row_limits.as_flattened_mut().iter_mut().zip(row_bounds) {
            *limit = threshold_scale.limit(bound, error) as u16;
        }
    }

    /// Runs the kernel on `packed` queries and `count` rows. For each set of [`QUERIES`] queries,
    /// yields a bit mask of the passing rows per query and per group of [`ROWS`] rows.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        kernel: Kernel,
        rows: &[[u16; ROWS]],
        count: usize,
        packed: usize,
        threshold_scale: ThresholdScale,
    ) -> impl Iterator<Item = &[[u32; QUERIES]]> {
        let Self { queries, limits, row_limits, passes, rounded, .. } = self;
        let (limits, groups) = (&limits[..packed.div_ceil(QUERIES)], count.div_ceil(ROWS));
        passes.resize(passes.len().max(limits.len() * groups), [0; QUERIES]);
        let (lines, shift) = (rounded.len(), threshold_scale.shift);
        kernel.run(Task { lines, shift, rows, row_limits, queries, limits }, passes);
        let present = u32::MAX >> (groups * ROWS - count);
        passes.chunks_exact_mut(groups).map(move |passes| {
            passes[groups - 1] = passes[groups - 1].map(|bits| bits & present);
            &*passes
        })
    }
}

/// Repeats the low 16 bits in the high half, as a 32-bit value is cheaper to broadcast.
#[inline(always)]
fn twice(bits: u32) -> u32 {
    bits & 0xffff | bits << 16
}
