//! The coarsest filter: a tile's rows rounded to 7 bits, at a quarter of the cost of `f32`.
//!
//! Rows and queries are clamped to one box, which can only bring them nearer, and then rounded to a
//! grid of whole steps. The rounding error of each point is measured. Two points within r of each
//! other are therefore within r plus both errors after rounding, so no hit is lost. This holds for
//! L1 too, as the L1 distance is never below the Euclidean one.

mod batch;
#[cfg_attr(not(target_arch = "x86_64"), path = "no_kernel.rs")]
mod kernel;
mod rounding;
mod threshold_scale;

use odg_core::{Float, RowId, Space};

pub(crate) use self::batch::Batch;
use self::kernel::Kernel;
use self::rounding::{EDGE, Side, lines, round};
use self::threshold_scale::ThresholdScale;
use crate::collector::Collector;
use crate::screen::Screen;
use crate::simd::{Group, LANES, Lanes, vectorised};

/// The rows and the queries that the kernel takes at once.
const ROWS: usize = 32;
const QUERIES: usize = 4;
/// The number of columns in a stretch: a run of columns that share one 16-bit sum.
const STRETCH: usize = 64;
/// With fewer columns, the `f32` product is so cheap that a prefilter saves nothing.
const FEWEST_COLUMNS: usize = 5;
/// The same for L1. With fewer columns, the Euclidean test passes too many rows that are too far.
const FEWEST_COLUMNS_L1: usize = 12;
/// The box's half-width in standard deviations of the widest column. Outliers beyond are clamped.
const DEVIATIONS: f64 = 3.0;
/// Caps the rows' RMS length over a stretch, in grid steps, so that 16-bit sums seldom wrap around.
const USUAL_LENGTH: f64 = 128.0;
/// The allowance for `f32` rounding errors, in grid steps.
const MARGIN: f32 = 0.1;
/// If more than one in this many rows pass for a query, it falls back to the `f32` scores.
const ROWS_PER_PASS: usize = 20;

/// What the kernel works on.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "there is no kernel"))]
struct Task<'a> {
    /// The number of 16-bit lines per point; see the `rounding` module.
    lines: usize,
    shift: u32,
    rows: &'a [[u16; ROWS]],
    row_limits: &'a [[u16; ROWS]],
    queries: &'a [[u32; QUERIES]],
    limits: &'a [[u32; QUERIES]],
}

pub(crate) struct Prefilter {
    kernel: Kernel,
    /// Grid steps per unit of normalised length.
    scale: f64,
    /// The furthest that rounding has moved a row, in steps.
    error: f32,
    /// The quantised lines of the rows, in groups of [`ROWS`] rows.
    rows: Vec<[u16; ROWS]>,
}

impl Prefilter {
    /// Quantises a tile's column-major `values`, which are normalised coordinates times `scale`.
    pub fn new(values: &[Group], rows: usize, scale: f64, space: &Space) -> Option<Self> {
        let groups = rows.div_ceil(LANES);
        let (columns, kernel) = (space.columns(), Kernel::new()?);
        let count = lines(columns);
        let fewest = if space.metric().squares() { FEWEST_COLUMNS } else { FEWEST_COLUMNS_L1 };
        (columns >= fewest).then(|| {
            vectorised(
                #[inline(always)]
                || {
                    let steps = steps_per_unit(values, rows);
                    let mut laid_out = vec![[0; ROWS]; rows.div_ceil(ROWS) * count];
                    let (mut rounded, mut error) = (vec![[0; LANES]; count], 0.0);
                    for group in 0..groups {
                        let column = |column: usize| (&values[column * groups + group], steps, 0.0);
                        let errors = round(columns, column, Side::ROWS, &mut rounded);
                        for (lane, row) in (group * LANES..rows).take(LANES).enumerate() {
                            error = errors[lane].max(error);
                            let out = laid_out[row / ROWS * count..].iter_mut();
                            out.zip(&rounded)
                                .for_each(|(out, line)| out[row % ROWS] = line[lane] as u16);
                        }
                    }
                    Self { kernel, scale: scale * f64::from(steps), error, rows: laid_out }
                },
            )
        })
    }

    /// Measures the `rows` that pass for each query in `slots`, which must be sorted, and gives
    /// `mirror` the same distances. Returns the slots that still need the `f32` filter.
    pub fn filter<F: Float>(
        &self,
        (centre, rows): (&[f64], &[RowId]),
        (collector, screen): (&mut Collector<'_, F>, &Screen),
        slots: &[u32],
        mut mirror: Option<&mut Collector<'_, F>>,
        batch: &mut Batch,
    ) -> Vec<u32> {
        let space = collector.search.space;
        if !batch.is_worth_trying() || !batch.prepare(screen, centre, self.scale, space) {
            return slots.to_vec();
        }
        let (threshold_scale, mut left) =
            (ThresholdScale::new(self.scale, self.error, space), Vec::new());
        vectorised(
            #[inline(always)]
            || {
                for slots in slots.chunks(Batch::CAPACITY) {
                    let row_bounds = mirror.as_ref().map(|mirror| &mirror.bounds()[..rows.len()]);
                    batch.pack(slots, screen, collector.bounds(), row_bounds, threshold_scale);
                    let (points, queries) = (rows.len(), slots.len());
                    let passes =
                        batch.run(self.kernel, &self.rows, points, queries, threshold_scale);
                    for (slots, passes) in slots.chunks(QUERIES).zip(passes) {
                        if passes.as_flattened().iter().fold(0, |any, bits| any | bits) == 0 {
                            continue;
                        }
                        for (lane, &slot) in slots.iter().enumerate() {
                            if !offer((passes, lane), rows, slot, collector, mirror.as_deref_mut())
                            {
                                left.push(slot);
                            }
                        }
                    }
                }
            },
        );
        batch.record(2 * left.len() <= slots.len());
        left
    }
}

/// Measures the rows that passed for one query. If they are too many, it only returns false.
#[inline(always)]
fn offer<F: Float>(
    (passes, lane): (&[[u32; QUERIES]], usize),
    rows: &[RowId],
    slot: u32,
    collector: &mut Collector<'_, F>,
    mut mirror: Option<&mut Collector<'_, F>>,
) -> bool {
    if passes.iter().map(|bits| Lanes(bits[lane]).len()).sum::<usize>() > rows.len() / ROWS_PER_PASS
    {
        return false;
    }
    let filled = passes.iter().rev().fold(0, |all, bits| all << 1 | u32::from(bits[lane] != 0));
    for group in Lanes(filled) {
        for row in Lanes(passes[group][lane]).map(|bit| group * ROWS + bit) {
            let distance = collector.offer(slot, rows[row]);
            if let Some(mirror) = mirror.as_deref_mut() {
                mirror.take(row as u32, collector.position(slot), distance);
            }
        }
    }
    true
}

/// Grid steps per tile unit: the finest grid whose box still holds most of the rows.
#[inline(always)]
fn steps_per_unit(values: &[Group], rows: usize) -> f32 {
    let (groups, mut widest, mut longest) = (rows.div_ceil(LANES), 0.0f64, 0.0f64);
    for stretch in values.chunks(STRETCH * groups) {
        let mut length = 0.0;
        for column in stretch.chunks_exact(groups) {
            let mut squares = [0.0; LANES];
            for values in column {
                squares.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * value);
            }
            let variance = f64::from(squares.iter().sum::<f32>()) / rows as f64;
            (widest, length) = (widest.max(variance), length + variance);
        }
        longest = longest.max(length);
    }
    // Tile values are at most 1 in size, and the largest is 1 unless the rows are nearly equal.
    let reach = (DEVIATIONS * widest.sqrt()).clamp(0.1, 1.0);
    (f64::from(EDGE) / reach).min(USUAL_LENGTH / longest.sqrt()) as f32
}
