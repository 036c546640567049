use arrow_array::ArrayRef;
use num_integer::gcd;
use odg_core::Float;
use odg_encode::Summary;
use serde::{Deserialize, Serialize};

use crate::cell::moment::MICROS_PER_DAY;
use crate::cell::number::Decimals;
use crate::cell::words::is_missing;
use crate::cell::{Notation, Style, compact, is_whole, typed};
use crate::{CellRef, Chunk, Result};

/// Statistics of the cells of a column that parse as numbers, booleans or dates in one notation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub summary: Summary,
    /// Whether some value is not a whole number that an `f64` holds exactly.
    pub fractional: bool,
    /// For dates and times, the greatest common divisor of all values and one day, in ticks.
    pub grain: u64,
    /// The values such as 20240131, read as dates, in days. Empty unless the lowest is such a date.
    pub days: Summary,
    pub style: Style,
    pub decimals: Decimals,
    /// The first cell that is not missing and does not parse.
    pub stray: Option<CellRef>,
    pub infinite: Option<CellRef>,
}

impl Tally {
    fn of(values: &[f64], cell_ref: impl Fn(usize) -> CellRef) -> Self {
        let summary = Summary::of(values.iter().copied());
        let is_infinite = |value: &f64| value.abs() > f64::LIMIT;
        let (low, high) = summary.range();
        let any_infinite = is_infinite(&low) || is_infinite(&high);
        let days = compact::days(low)
            .map(|_| Summary::of(values.iter().filter_map(|&value| compact::days(value))));
        let infinite = any_infinite.then(|| values.iter().position(is_infinite));
        Self {
            summary,
            days: days.unwrap_or_default(),
            fractional: values.iter().any(|&value| !is_whole(value) && !value.is_nan()),
            infinite: infinite.flatten().map(cell_ref),
            ..Self::default()
        }
    }

    /// The tally of a numeric or temporal column, and its ticks.
    pub fn of_typed(chunk: &Chunk, array: &ArrayRef) -> Result<(Self, Vec<f64>)> {
        let ticks = typed::ticks(array)?;
        let mut tally =
            Self::of(&ticks, |row| CellRef::new(chunk.place(row), &format!("{:e}", ticks[row])));
        if typed::is_time(array.data_type()) {
            let day = typed::ticks_per_unit(array.data_type()) as u64;
            tally.grain = grain(typed::exact_ticks(array)?.iter().flatten(), day);
        }
        Ok((tally, ticks))
    }

    /// Tallies a text column, whose trimmed cell in a row is `cells(row)`. Also returns its values,
    /// with NaN for cells not in `notation`. Entries of `values` that are not NaN are kept.
    pub fn of_text<'a>(
        chunk: &Chunk,
        cells: &impl Fn(usize) -> &'a str,
        notation: &Notation,
        mut values: Vec<f64>,
    ) -> (Self, Vec<f64>) {
        let (mut style, mut stray) = (Style::default(), None);
        values.resize(chunk.rows(), f64::NAN);
        for (row, value) in values.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
            let cell = cells(row);
            if let Some((parsed, spelled)) = notation.parse(cell) {
                *value = parsed;
                style.merge(spelled);
            } else if stray.is_none() && !is_missing(cell) {
                stray = Some(CellRef::new(chunk.place(row), cell));
            }
        }
        let mut tally = Self::of(&values, |row| CellRef::new(chunk.place(row), cells(row)));
        if notation.is_time() && tally.count() > 0 {
            let micros = values.iter().filter(|value| !value.is_nan()).map(|&value| value as i64);
            tally.grain = grain(micros, MICROS_PER_DAY);
        }
        if let &Notation::Number(mark) = notation {
            tally.decimals = Decimals::of(&values, cells, mark);
        }
        (Self { style, stray, ..tally }, values)
    }

    pub fn count(&self) -> u64 {
        self.summary.count()
    }

    pub fn merge(&mut self, other: Self) {
        self.summary.merge(&other.summary);
        self.days.merge(&other.days);
        self.fractional |= other.fractional;
        self.grain = gcd(self.grain, other.grain);
        self.style.merge(other.style);
        self.decimals = self.decimals.min(other.decimals);
        CellRef::keep_first(&mut self.stray, other.stray);
        CellRef::keep_first(&mut self.infinite, other.infinite);
    }
}

fn grain(ticks: impl Iterator<Item = i64>, day: u64) -> u64 {
    ticks
        .map(i64::unsigned_abs)
        .fold(day, |grain, tick| if tick % grain == 0 { grain } else { gcd(grain, tick) })
}
