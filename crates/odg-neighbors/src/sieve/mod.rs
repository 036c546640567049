//! The coarsest filter: a tile's rows rounded to 7 bits, at a quarter of the cost of `f32`.
//!
//! Rows and queries are cut off at one box, which only brings them nearer, and then rounded to whole
//! steps, which moves each by a length that is measured. So two points within r of each other lie
//! within r and both those lengths once they are rounded. That holds for L1 too, as it is never
//! below the Euclidean distance.

#[cfg_attr(not(target_arch = "x86_64"), path = "no_kernel.rs")]
mod kernel;
mod rounding;

use odg_core::{Float, Metric, RowId, Space};

use self::kernel::Kernel;
use self::rounding::{EDGE, Line, Side, lines, round};
use crate::collector::Collector;
use crate::screen::Screen;
use crate::simd::{Group, LANES, Lanes, lesser, vectorised};

/// The rows and the queries that the kernel takes at once.
const ROWS: usize = 32;
const QUERIES: usize = 4;
/// The columns that share a sum of 16 bits.
const STRETCH: usize = 64;
/// With fewer columns, the `f32` product is too short to be worth sparing.
const FEWEST_COLUMNS: usize = 5;
/// With fewer, a Euclidean ball holds too many rows that the L1 ball of its radius does not.
const FEWEST_COLUMNS_L1: usize = 12;
/// The box reaches this many deviations of the widest column, so that outliers cost no precision.
const DEVIATIONS: f64 = 3.0;
/// The rows' mean length over a stretch is at most this many steps, so that sums seldom wrap around.
const USUAL_LENGTH: f64 = 128.0;
/// The steps that are allowed for the rounding of `f32`.
const MARGIN: f32 = 0.1;
/// A query that passes more than one in this many rows is left to the `f32` scores.
const ROWS_PER_PASS: usize = 20;
/// Queries are sifted this many at a time, so that their lines stay in the cache.
const BATCH: usize = 96;

pub(crate) struct Sieve {
    kernel: Kernel,
    /// The steps in a normalised length of 1.
    scale: f64,
    /// The furthest that rounding has moved a row, in steps.
    error: f32,
    /// For each [`ROWS`] rows, their lines.
    rows: Vec<[u16; ROWS]>,
}

/// The buffers that sifting reuses.
#[derive(Default)]
pub(crate) struct Buffers {
    /// The centre of the queries' block, in steps.
    origin: Vec<f32>,
    /// The lines of one group of queries.
    rounded: Vec<Line>,
    /// For each [`QUERIES`] queries of a batch, their lines, and the largest sums that pass.
    queries: Vec<[u32; QUERIES]>,
    limits: Vec<[u32; QUERIES]>,
    /// For each [`QUERIES`] queries and each [`ROWS`] rows, the rows that pass, as bits.
    passes: Vec<[u32; QUERIES]>,
    row_limits: Vec<[u16; ROWS]>,
    /// How many tiles in a row were too fine for their sieves, and how many more to pass by unsifted.
    failures: usize,
    pause: usize,
}

impl Sieve {
    /// Whether this machine sifts the rows of `space`.
    pub fn serves(space: &Space) -> bool {
        let fewest = if space.metric() == Metric::L1 { FEWEST_COLUMNS_L1 } else { FEWEST_COLUMNS };
        space.columns() >= fewest && Kernel::new().is_some()
    }

    /// The sieve of a tile's `values`: column after column, in units of `1 / scale`.
    pub fn new(values: &[Group], rows: usize, scale: f64, space: &Space) -> Option<Self> {
        let groups = rows.div_ceil(LANES);
        let (columns, kernel) = (space.columns(), Kernel::new()?);
        let count = lines(columns);
        Self::serves(space).then(|| {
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

    /// Offers the queries in `slots`, which rise, the `rows` that pass, and offers the queries to
    /// those rows in `mirror`. Returns the slots that need a finer filter.
    pub fn sift<F: Float>(
        &self,
        (centre, rows): (&[f64], &[RowId]),
        (collector, screen): (&mut Collector<'_, F>, &Screen),
        slots: &[u32],
        mut mirror: Option<&mut Collector<'_, F>>,
        buffers: &mut Buffers,
    ) -> Vec<u32> {
        if buffers.pause > 0 {
            buffers.pause -= 1;
            return slots.to_vec();
        }
        let space = collector.search.space;
        let Some(magnify) = self.locate(centre, screen, space, &mut buffers.origin) else {
            return slots.to_vec();
        };
        let (count, groups) = (lines(space.columns()), rows.len().div_ceil(ROWS));
        let gauge = Gauge::new(self, space);
        buffers.rounded.resize(count, [0; LANES]);
        buffers.queries.resize(BATCH / QUERIES * count, [0; QUERIES]);
        buffers.limits.resize(BATCH / QUERIES, [0; QUERIES]);
        buffers.passes.resize(buffers.passes.len().max(BATCH / QUERIES * groups), [0; QUERIES]);
        buffers.row_limits.clear();
        buffers.row_limits.resize(mirror.as_ref().map_or(0, |_| groups), [0; ROWS]);

        let mut left = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for slots in slots.chunks(BATCH) {
                    let error = buffers.pack(slots, screen, magnify, collector.bounds(), gauge);
                    if let Some(mirror) = &mirror {
                        let limits = buffers.row_limits.as_flattened_mut().iter_mut();
                        for (limit, &bound) in limits.zip(&mirror.bounds()[..rows.len()]) {
                            *limit = gauge.limit(bound, error) as u16;
                        }
                    }
                    self.kernel.run(
                        &self.rows,
                        gauge.shift,
                        slots.len().div_ceil(QUERIES),
                        buffers,
                    );
                    for (slots, passes) in
                        slots.chunks(QUERIES).zip(buffers.passes.chunks_exact_mut(groups))
                    {
                        let present = u32::MAX >> (groups * ROWS - rows.len());
                        passes[groups - 1] = passes[groups - 1].map(|bits| bits & present);
                        if passes.as_flattened().iter().fold(0, |any, bits| any | bits) == 0 {
                            continue;
                        }
                        for (lane, &slot) in slots.iter().enumerate() {
                            if passes.iter().map(|bits| bits[lane].count_ones()).sum::<u32>()
                                > (rows.len() / ROWS_PER_PASS) as u32
                            {
                                left.push(slot);
                                continue;
                            }
                            let filled = passes
                                .iter()
                                .rev()
                                .fold(0, |all, bits| all << 1 | u32::from(bits[lane] != 0));
                            for group in Lanes(filled) {
                                for row in Lanes(passes[group][lane]).map(|bit| group * ROWS + bit)
                                {
                                    let distance = collector.offer(slot, rows[row]);
                                    if let Some(mirror) = mirror.as_deref_mut() {
                                        mirror.take(row as u32, collector.position(slot), distance);
                                    }
                                }
                            }
                        }
                    }
                }
            },
        );
        buffers.failures = if 2 * left.len() > slots.len() { buffers.failures + 1 } else { 0 };
        buffers.pause = buffers.failures.saturating_sub(1).pow(2);
        left
    }

    /// Writes the `origin` of a block of queries, and returns the steps in one of its units, unless
    /// `f32` is too coarse to place them within the [`MARGIN`].
    fn locate(
        &self,
        centre: &[f64],
        screen: &Screen,
        space: &Space,
        origin: &mut Vec<f32>,
    ) -> Option<f32> {
        let (magnify, mut length) = (self.scale / screen.scale, 0.0);
        origin.clear();
        origin.extend(screen.centre.iter().zip(centre).zip(space.weights()).map(
            |((block, tile), weight)| {
                let steps = (block - tile) * weight * self.scale;
                length += steps * steps;
                steps as f32
            },
        ));
        let reach = length.sqrt() + f64::from(EDGE) * (space.columns() as f64).sqrt();
        let error = 4.0 * (screen.slack * magnify + reach * f64::from(f32::EPSILON));
        (error < f64::from(MARGIN) / 2.0).then_some(magnify as f32)
    }
}

impl Buffers {
    /// Rounds a batch of queries. Returns the furthest that this moved one.
    #[inline(always)]
    fn pack(
        &mut self,
        slots: &[u32],
        screen: &Screen,
        magnify: f32,
        bounds: &[f64],
        gauge: Gauge,
    ) -> f32 {
        let (columns, count) = (self.origin.len(), self.rounded.len());
        let (mut place, mut largest) = (0, 0.0f32);
        for slots in slots.chunk_by(|a, b| a / LANES as u32 == b / LANES as u32) {
            let group = slots[0] as usize / LANES;
            let values = &screen.columns[group * columns..][..columns];
            let column = |column: usize| (&values[column], magnify, self.origin[column]);
            let errors = round(columns, column, Side::QUERIES, &mut self.rounded);
            let (bounds, mut limits) = (&bounds.as_chunks::<LANES>().0[group], [0; LANES]);
            for lane in 0..LANES {
                limits[lane] = gauge.limit(bounds[lane], errors[lane]);
            }
            for lane in slots.iter().map(|&slot| slot as usize % LANES) {
                let out = self.queries[place / QUERIES * count..].iter_mut();
                out.zip(&self.rounded)
                    .for_each(|(out, line)| out[place % QUERIES] = twice(line[lane]));
                self.limits[place / QUERIES][place % QUERIES] = twice(limits[lane]);
                (place, largest) =
                    (place + 1, if errors[lane] > largest { errors[lane] } else { largest });
            }
        }
        largest
    }
}

/// The low 16 bits twice over, as 32 are cheaper to broadcast.
#[inline(always)]
fn twice(bits: u32) -> u32 {
    bits & 0xffff | bits << 16
}

/// Converts distances to the kernel's sums.
#[derive(Clone, Copy)]
struct Gauge {
    per_unit: f64,
    scale: f64,
    /// The rows' error, and the margin.
    slack: f32,
    stretches: f32,
    /// The sums of several stretches lose this many bits before they are added up.
    shift: u32,
}

impl Gauge {
    fn new(sieve: &Sieve, space: &Space) -> Self {
        let stretches = space.columns().div_ceil(STRETCH);
        Self {
            per_unit: space.unit().recip(),
            scale: sieve.scale,
            slack: sieve.error + MARGIN,
            stretches: stretches as f32,
            shift: stretches.next_power_of_two().ilog2(),
        }
    }

    /// In its low 16 bits, the largest sum for a row within `bound` of a query with this `error`.
    #[inline(always)]
    fn limit(self, bound: f64, error: f32) -> u32 {
        let reach = (bound * self.per_unit * self.scale) as f32 + error + self.slack;
        // Each stretch rounds two halves up. The factor covers the sums that measured the errors.
        let sum = (0.5 + 1e-5 * self.stretches) * reach * reach + self.stretches;
        rounding::whole(lesser(sum / (1u32 << self.shift) as f32 + 0.5, u16::MAX.into()))
    }
}

/// The finest grid on which the bulk of the rows fits.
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
    // No value of a tile is beyond 1, and one is at 1 unless the rows are all but equal.
    let reach = (DEVIATIONS * widest.sqrt()).clamp(0.1, 1.0);
    (f64::from(EDGE) / reach).min(USUAL_LENGTH / longest.sqrt()) as f32
}
