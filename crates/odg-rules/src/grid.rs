//! The evenly spaced values of a column with a precision or a step.

use std::collections::BTreeSet;

use num_integer::gcd;
use odg_core::EVIDENCE;
use odg_encode::Resolution;

/// Past this many ticks, a float is too coarse to show whether it is a whole number of them.
const MOST_TICKS: f64 = (1u64 << 43) as f64;
const MOST_DECIMALS: i32 = 12;
/// The error in ticks that arithmetic leaves in a saved number, as in 0.30000000000000004.
const NOISE: f64 = 1e-6;
/// Round numbers are looked for from a millionth to a million.
const HEAP_POWERS: i32 = 6;
/// A heap has this share of the rows more than chance gives it, and this many different values.
const HEAP_EXCESS: f64 = 0.3;
const HEAP_VALUES: usize = 8;

/// The values (`offset` + k·`step`) / `per_unit`, for each whole k.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Grid {
    pub per_unit: f64,
    pub step: f64,
    pub offset: f64,
}

impl Grid {
    pub fn declared(resolution: Resolution) -> Option<Self> {
        match resolution {
            Resolution::Bits(_) => None,
            Resolution::Ticks { per_unit, step, .. } => {
                Some(Self { per_unit, step: step.max(1) as f64, offset: 0.0 })
            }
        }
    }

    /// The coarsest grid that holds the distinct `values`, and not by accident.
    pub fn learn(values: &[f64], resolution: Resolution) -> Option<Self> {
        let finest = match resolution {
            Resolution::Bits(bits) => Self::of_decimals(values, bits),
            Resolution::Ticks { .. } => Self::declared(resolution),
        };
        finest.map(|grid| grid.coarsened(values))
    }

    fn of_decimals(values: &[f64], bits: u32) -> Option<Self> {
        let largest = values.first()?.abs().max(values.last()?.abs());
        let fits = |&per_unit: &f64| {
            let grid = Self { per_unit, step: 1.0, offset: 0.0 };
            // A value that is merely tiny is no zero with noise.
            let is_tiny =
                |value: f64| (largest * f64::EPSILON..0.5 / per_unit).contains(&value.abs());
            values.iter().all(|&value| grid.holds(value, bits) && !(value != 0.0 && is_tiny(value)))
        };
        let mut scales = (0..=MOST_DECIMALS).map(|decimals| 10u64.pow(decimals as u32) as f64);
        let per_unit = scales.find(fits)?;
        // Large values fit any grid, so it takes enough small ones to tell.
        let telling =
            values.iter().filter(|value| 2.0 * value.abs() * per_unit <= most_ticks(bits));
        let enough = values.len().div_ceil(2).min(2 * EVIDENCE as usize);
        (telling.take(enough).count() == enough).then_some(())?;
        Some(Self { per_unit, step: 1.0, offset: 0.0 })
    }

    fn coarsened(self, values: &[f64]) -> Self {
        let steps = |value: &f64| (value * self.per_unit / self.step).round();
        let Some(first) = values.first().map(steps) else { return self };
        let mut factor = 0;
        for steps in values.iter().map(steps) {
            factor = gcd(factor, (steps - first) as u64);
            if factor == 1 || steps.abs() > MOST_TICKS {
                return self;
            }
        }
        // The first two values set the factor, and each other one shares it with a chance of 1 in it.
        let (factor, others) = (factor as f64, values.len().saturating_sub(2) as f64);
        match factor > 1.0 && others * factor.ln() >= EVIDENCE {
            true => {
                let offset = first.rem_euclid(factor) * self.step;
                Self { step: self.step * factor, offset, ..self }
            }
            false => self,
        }
    }

    /// The grids of round numbers that far more of `cells` lie on than chance would put there, from
    /// the coarsest. `finest` is the grid that all lie on.
    pub fn heaps(finest: Option<Self>, mut cells: Vec<f64>, bits: u32) -> Vec<Self> {
        let of_power = |power: i32| {
            let scale = 10u64.pow(power.unsigned_abs()) as f64;
            let (per_unit, step) = if power < 0 { (scale, 1.0) } else { (1.0, scale) };
            [step, 5.0 * step].map(|step| Self { per_unit, step, offset: 0.0 })
        };
        let largest = cells.iter().fold(0.0, |largest, cell| cell.abs().max(largest));
        let (mut heaps, mut finer) = (Vec::new(), finest);
        for grid in (-HEAP_POWERS..=HEAP_POWERS).flat_map(of_power) {
            let ratio = finer.map_or(f64::INFINITY, |finer| grid.spacing() / finer.spacing());
            let is_within_finer = finer.is_none_or(|finer| {
                ratio > 1.5 && finer.holds(0.0, bits) && finer.holds(grid.spacing(), bits)
            });
            if !is_within_finer || largest * grid.per_unit > most_ticks(bits) / 8.0 {
                continue;
            }
            let on_it =
                Vec::from_iter(cells.iter().copied().filter(|&cell| grid.holds(cell, bits)));
            let excess = on_it.len() as f64 - cells.len() as f64 / ratio;
            let distinct = BTreeSet::from_iter(on_it.iter().map(|cell| cell.to_bits())).len();
            if excess >= (HEAP_EXCESS * cells.len() as f64).max(EVIDENCE) && distinct >= HEAP_VALUES
            {
                heaps.insert(0, grid);
                (cells, finer) = (on_it, Some(grid));
            }
        }
        heaps
    }

    /// Whether `value` is one of its values, as a float of this many bits stores it.
    #[inline(always)]
    pub fn holds(&self, value: f64, bits: u32) -> bool {
        let exact = value * self.per_unit;
        let ticks = whole((exact - self.offset) / self.step) * self.step + self.offset;
        (exact - ticks).abs() <= NOISE + exact.abs() * 2.0 * f64::EPSILON
            || stored(ticks / self.per_unit, bits) == value
    }

    /// The distance between adjacent values.
    pub fn spacing(&self) -> f64 {
        self.step / self.per_unit
    }

    /// The value nearest to the one that lies `shift` steps from `value`.
    #[inline(always)]
    pub fn nearest(&self, value: f64, shift: f64) -> f64 {
        let steps = (value * self.per_unit - self.offset) * (1.0 / self.step) + shift;
        (whole(steps) * self.step + self.offset) / self.per_unit
    }
}

/// The nearest whole number. `f64::round` is a slow library call in a portable build.
#[inline(always)]
fn whole(value: f64) -> f64 {
    const NO_FRACTIONS: f64 = (3u64 << 51) as f64;
    if value.abs() < NO_FRACTIONS / 3.0 {
        value + NO_FRACTIONS - NO_FRACTIONS
    } else {
        value.round()
    }
}

fn most_ticks(bits: u32) -> f64 {
    MOST_TICKS.min(2f64.powi(bits as i32))
}

/// The nearest float with this many significant bits.
#[inline(always)]
pub(crate) fn stored(value: f64, bits: u32) -> f64 {
    match f64::MANTISSA_DIGITS.saturating_sub(bits.max(1)) {
        0 => value,
        dropped => f64::from_bits((value.to_bits() + (1 << (dropped - 1))) >> dropped << dropped),
    }
}
