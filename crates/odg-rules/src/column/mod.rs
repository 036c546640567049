//! The rules of a single column of numbers.

mod gaps;
mod learn;
mod spikes;

use odg_core::{Float, Rng};
use odg_encode::Resolution;
use rand::RngExt;

use crate::grid::{Grid, stored};

/// A range of at most this many steps is so coarse that a draw past its end belongs on that end.
const COARSE_STEPS: f64 = 10.0;

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Column {
    pub resolution: Resolution,
    /// The smallest and largest value in the table.
    pub range: (f64, f64),
    pub grid: Option<Grid>,
    /// Coarser grids that many of the values lie on, such as whole numbers, from the coarsest.
    pub heaps: Vec<Grid>,
    /// The only values that occur, in rising order, or none if others may.
    pub values: Vec<f64>,
    /// The ends of each wide stretch that holds no value.
    pub gaps: Vec<(f64, f64)>,
    /// The values that far more rows have than the values next to them.
    pub spikes: Vec<f64>,
    /// A bit for each day of the week that no date falls on; see [`weekday`].
    pub closed_days: u8,
    /// How far new rows may go, for the classes that have enough rows to tell, in order.
    class_ranges: Vec<(u32, (f64, f64))>,
    /// Whether a draw past a bound is spread out inside it, and not put on it.
    spreads: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    range: (f64, f64),
    /// Whether a cell keeps off the spikes that its template is not on, and on one that it is.
    keeps_shares: bool,
}

/// Where one cell may lie.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    low: f64,
    high: f64,
    template: f64,
    keeps_shares: bool,
}

impl Column {
    /// The rules that follow from a column's type and range alone.
    pub fn declared(range: (f64, f64), resolution: Resolution) -> Self {
        Self {
            resolution,
            range,
            grid: Grid::declared(resolution),
            heaps: Vec::new(),
            values: Vec::new(),
            gaps: Vec::new(),
            spikes: Vec::new(),
            closed_days: 0,
            class_ranges: Vec::new(),
            spreads: false,
        }
    }

    /// Whether it holds signed floats with no pattern, as standardised data does.
    pub fn is_plain(&self) -> bool {
        self.range.0 < 0.0
            && self.grid.is_none()
            && self.heaps.len() + self.values.len() + self.gaps.len() + self.spikes.len() == 0
    }

    pub fn is_time(&self) -> bool {
        matches!(self.resolution, Resolution::Ticks { is_time: true, .. })
    }

    /// Whether rounding a draw in this window would blend just a few values, as of a small count.
    #[inline(always)]
    fn is_coarse(&self, Window { low, high, .. }: Window) -> bool {
        self.grid.is_some_and(|grid| high - low <= COARSE_STEPS * grid.spacing())
    }

    /// Whether a draw that has ended on its template could as well have had a value of its own.
    #[inline(always)]
    pub fn has_room(&self, window: Window) -> bool {
        self.spreads && !self.is_coarse(window) && !self.spikes.contains(&window.template)
    }

    /// Whether it has only two values.
    pub fn is_flag(&self) -> bool {
        self.grid.is_some_and(|grid| self.range.1 - self.range.0 == grid.spacing())
    }

    /// Lets it take any value that its type holds.
    pub fn unbind(&mut self) {
        let limit = if self.resolution == Resolution::DOUBLE { f64::LIMIT } else { f32::LIMIT };
        *self = Self::declared((-limit, limit), self.resolution);
    }

    pub fn bits(&self) -> u32 {
        if let Resolution::Bits(bits) = self.resolution { bits } else { f64::MANTISSA_DIGITS }
    }

    /// How far new rows of `class` may go, or moved rows if that is `None`.
    pub fn bounds(&self, class: Option<u32>) -> Bounds {
        let found = class
            .and_then(|class| self.class_ranges.binary_search_by_key(&class, |own| own.0).ok());
        Bounds {
            range: found.map_or(self.range, |at| self.class_ranges[at].1),
            keeps_shares: class.is_some(),
        }
    }

    /// Those bounds, on the template's side of every gap.
    #[inline(always)]
    pub fn window(&self, template: f64, bounds: Bounds) -> Window {
        let Bounds { range: (mut low, mut high), keeps_shares } = bounds;
        for &(start, end) in &self.gaps {
            if template <= start {
                high = high.min(start);
            } else if template >= end {
                low = low.max(end);
            }
        }
        // The sample may have missed the template's row.
        let (low, high) = (
            if template < low { template } else { low },
            if template > high { template } else { high },
        );
        Window { low, high, template, keeps_shares }
    }

    /// Whether a gap lies between `template` and `value`, or holds `value`.
    #[inline(always)]
    pub fn crosses_gap(&self, template: f64, value: f64) -> bool {
        let crosses = |&(start, end): &(f64, f64)| {
            (template <= start && value > start) || (template >= end && value < end)
        };
        self.gaps.iter().any(crosses)
    }

    /// A valid cell for a drawn value. It is rounded at random, which keeps the mean.
    #[inline(always)]
    pub fn draw(&self, mut value: f64, window: Window, rng: &mut Rng) -> f64 {
        let Window { low, high, template, .. } = window;
        // A generator that clamps leaves its overshoot exactly on the bound.
        if value <= low || value >= high {
            value = value.clamp(low, high);
            if self.spreads && !self.is_coarse(window) {
                value = template + rng.random::<f64>() * (value - template);
            }
        }
        // A round number stays round.
        let heap = self.heaps.iter().find(|heap| heap.holds(template, self.bits()));
        self.round(value, window, heap.or(self.grid.as_ref()), || {
            (f64::from(rng.random::<i32>()) + 0.5) / 2f64.powi(32)
        })
    }

    /// The valid cell that is nearest to `value`, in a new row of `class` or else a moved one.
    pub fn nearest(&self, value: f64, template: f64, class: Option<u32>) -> f64 {
        let window = self.window(template, self.bounds(class));
        self.round(value.max(window.low).min(window.high), window, self.grid.as_ref(), || 0.0)
    }

    /// Rounds a value in the window, after a `shift` of less than half a step either way. The
    /// template is the last resort.
    #[inline(always)]
    fn round(
        &self,
        value: f64,
        window: Window,
        grid: Option<&Grid>,
        shift: impl FnOnce() -> f64,
    ) -> f64 {
        let Window { low, high, template, keeps_shares } = window;
        let is_spike =
            |value: f64| keeps_shares && !self.spikes.is_empty() && self.spikes.contains(&value);
        if value == template || is_spike(template) {
            return template;
        }
        let rounded = |shift: f64| stored(self.snap(value, grid, shift), self.bits());
        let mut cell =
            rounded(if grid.is_some() || !self.values.is_empty() { shift() } else { 0.0 });
        if cell < low || cell > high {
            cell = rounded(if cell < low { 0.5 } else { -0.5 });
        }
        if self.closed_days != 0 && self.closed_days >> weekday(cell) & 1 == 1 {
            // The template's day of the week keeps the share of each.
            let days = (weekday(template) + 10 - weekday(cell)) % 7;
            cell = self.snap(cell + f64::from(days) - 3.0, self.grid.as_ref(), 0.0);
        }
        // Adding zero turns -0 into 0.
        if cell >= low && cell <= high && !is_spike(cell) { cell + 0.0 } else { template }
    }

    #[inline(always)]
    fn snap(&self, value: f64, grid: Option<&Grid>, shift: f64) -> f64 {
        if self.values.is_empty() {
            return grid.map_or(value, |grid| grid.nearest(value, shift));
        }
        let next = self.values.partition_point(|&seen| seen < value);
        let (below, above) =
            (self.values[next.max(1) - 1], self.values[next.min(self.values.len() - 1)]);
        if value - below >= (0.5 - shift) * (above - below) { above } else { below }
    }
}

/// The day of the week of a date in days since 1970, from 0 for Monday.
fn weekday(days: f64) -> u32 {
    (days.floor() + 3.0).rem_euclid(7.0) as u32
}

impl Window {
    pub fn is_wide(&self) -> bool {
        self.high > self.low
    }
}
