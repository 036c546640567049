//! A column of numbers, booleans or dates: its cells as values, and values as valid cells.

use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{ArrayRef, StringArray};
use arrow_cast::cast;
use arrow_schema::DataType;
use odg_encode::{FeatureFit, Resolution, Summary};

use super::Kind;
use crate::Result;
use crate::cell::moment::{self, MICROS_PER_DAY};
use crate::cell::number::{self, Mark};
use crate::cell::text::{strings, trimmed};
use crate::cell::words::{boolean, trim};
use crate::cell::{EXACT, Notation, Style, compact, typed};
use crate::profile::{Tally, TextProfile};

const HALF_MANTISSA_DIGITS: u32 = 11;

/// A cell stores ticks, such as cents or microseconds. A value is ticks divided by `per_unit`.
#[derive(Debug, Clone)]
pub(crate) struct Quantity {
    pub kind: Kind,
    /// The summary of the cells, in ticks.
    pub summary: Summary,
    per_unit: f64,
    /// Every cell is a multiple of this many ticks, unless the column is continuous.
    pub step: Option<u64>,
    pub spelling: Option<Spelling>,
    /// Whether the cells are dates such as 20240131. The other fields are then in days.
    compact: bool,
}

/// How a text column writes its quantities.
#[derive(Debug, Clone)]
pub(crate) struct Spelling {
    pub notation: Notation,
    pub style: Style,
    /// Whole numbers end in `.0`.
    pub pointed: bool,
    /// The number of decimals that every cell is filled up to, or 0.
    pub decimals: usize,
    /// The words for false and true.
    pub words: [String; 2],
}

impl Quantity {
    pub fn typed(data_type: &DataType, tally: &Tally) -> Self {
        let per_unit = typed::ticks_per_unit(data_type);
        let (kind, step) = match data_type {
            _ if typed::is_time(data_type) => (Kind::Date, Some(tally.grain)),
            _ if per_unit != 1.0 => (Kind::Real, Some(1)),
            _ => number_kind(tally),
        };
        Self {
            kind,
            summary: tally.summary.clone(),
            per_unit,
            step,
            spelling: None,
            compact: false,
        }
    }

    pub fn text(notation: Notation, tally: &Tally, text: &TextProfile) -> Self {
        let ((kind, step), per_unit) = match notation {
            _ if notation.is_time() => ((Kind::Date, Some(tally.grain)), MICROS_PER_DAY as f64),
            _ => (number_kind(tally), 1.0),
        };
        let word = |value| {
            let spellings =
                text.boolean_spellings.iter().filter(|(word, _)| boolean(word) == Some(value));
            spellings
                .max_by_key(|&(_, count)| count)
                .map_or_else(String::new, |(word, _)| word.clone())
        };
        let pointed = !text.bare && notation == Notation::Number(Mark::Point);
        let decimals = tally.decimals.padding();
        let spelling = Spelling {
            notation,
            style: tally.style,
            pointed,
            decimals,
            words: [false, true].map(word),
        };
        Self {
            kind,
            summary: tally.summary.clone(),
            per_unit,
            step,
            spelling: Some(spelling),
            compact: false,
        }
    }

    /// Reads whole numbers such as 20240131 as dates.
    pub fn into_compact_dates(self, tally: &Tally) -> Self {
        Self { kind: Kind::Date, summary: tally.days.clone(), compact: true, ..self }
    }

    /// The name of the notation of a text column.
    pub fn notation(&self) -> Option<&'static str> {
        let own = &self.spelling.as_ref()?.notation;
        Notation::NAMED.into_iter().find_map(|(name, notation)| (notation == *own).then_some(name))
    }

    pub fn range(&self) -> (f64, f64) {
        let (low, high) = self.summary.range();
        (low / self.per_unit, high / self.per_unit)
    }

    pub fn fit(&self, data_type: &DataType, has_gaps: bool) -> FeatureFit {
        let resolution = match (self.step, data_type) {
            (Some(step), _) => Resolution::Ticks {
                per_unit: self.per_unit,
                step,
                is_time: self.kind == Kind::Date,
            },
            (None, DataType::Float32) => Resolution::Bits(f32::MANTISSA_DIGITS),
            (None, DataType::Float16) => Resolution::Bits(HALF_MANTISSA_DIGITS),
            (None, _) => Resolution::DOUBLE,
        };
        let fill = self.summary.mean() / self.per_unit;
        FeatureFit::Number { range: self.range(), fill, has_gaps, resolution }
    }

    /// The ticks of each cell; NaN where it is missing.
    pub fn ticks(&self, array: &ArrayRef) -> Result<Vec<f64>> {
        let Some(Spelling { notation, .. }) = &self.spelling else { return typed::ticks(array) };
        let read = |cell| notation.parse(cell).map_or(f64::NAN, |(ticks, _)| ticks);
        Ok(trimmed(&strings(array)?).map(read).collect())
    }

    /// The value of each cell. `parsed` has the values that profiling read, if it kept them.
    pub fn values(
        &self,
        array: impl FnOnce() -> ArrayRef,
        parsed: Option<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        let plain = Notation::Number(Mark::Point);
        let as_profiled = self.spelling.as_ref().is_none_or(|text| text.notation == plain);
        let mut values = parsed.filter(|_| as_profiled).map_or_else(|| self.ticks(&array()), Ok)?;
        if self.compact {
            values.iter_mut().for_each(|value| *value = compact::days(*value).unwrap_or(f64::NAN));
        } else if self.per_unit != 1.0 {
            values.iter_mut().for_each(|value| *value /= self.per_unit);
        }
        Ok(values)
    }

    /// Returns a function that turns a valid value into a whole number of steps, if there is a
    /// step. It gives NaN if an `f64` is too coarse to represent any cell in the column's range.
    pub fn in_steps(&self) -> impl Fn(f64) -> f64 {
        let (low, high) = self.summary.range();
        let steps = self.step.map(|step| step as f64).map(|step| {
            let range = match high.max(-low) / step < EXACT / 4.0 {
                true => ((low / step).round(), (high / step).round()),
                false => (
                    (low.next_up() / step).next_up().ceil(),
                    (high.next_down() / step).next_down().floor(),
                ),
            };
            (self.per_unit / step, range)
        });
        #[inline(always)]
        move |value| match steps {
            None => value,
            Some((per_unit, (low, high))) if low <= high => {
                (value * per_unit).round().clamp(low, high)
            }
            Some(_) => f64::NAN,
        }
    }

    /// Whether [`Self::cells`] needs existing cells to imitate.
    pub fn imitates(&self) -> bool {
        self.kind == Kind::Date && self.spelling.is_some() && !self.compact
    }

    /// Whether the cells are text that any program would print for a float.
    pub fn is_plain_float(&self) -> bool {
        self.step.is_none()
            && self.spelling.as_ref().is_some_and(|text| text.is_plain() && text.decimals == 0)
    }

    /// Whether `text` is just what [`Self::cells`] makes of `value`, for a column of floats.
    pub fn prints_as(&self, value: f64, text: &str) -> bool {
        let is_float = self.step.is_none() && value.is_finite();
        self.spelling.as_ref().filter(|spelling| is_float && spelling.is_plain()).is_some_and(
            |spelling| match number::fixed(value, spelling.decimals, &mut [0; 32]) {
                Some(fixed) => fixed == text,
                None => zmij::Buffer::new().format_finite(value) == text,
            },
        )
    }

    /// Converts results of [`Self::in_steps`] to cells. The cell for a NaN is arbitrary.
    pub fn cells(
        &self,
        mut rounded: Vec<f64>,
        data_type: &DataType,
        models: Option<&ArrayRef>,
    ) -> Result<ArrayRef> {
        if self.compact {
            rounded.iter_mut().for_each(|days| *days = compact::number(*days).unwrap_or(f64::NAN));
        }
        let step = self.step.unwrap_or(1) as i64;
        let Some(spelling) = &self.spelling else {
            return match self.kind {
                Kind::Date => typed::from_steps(&rounded, step, data_type),
                _ => typed::from_ticks(rounded.into(), data_type),
            };
        };
        let models = models.filter(|_| self.imitates()).map(strings).transpose()?;
        let texts: ArrayRef = Arc::new(spelling.write(&rounded, self.step.map(|_| step), models));
        Ok(cast(&texts, data_type)?)
    }
}

fn number_kind(tally: &Tally) -> (Kind, Option<u64>) {
    let (low, high) = tally.summary.range();
    match tally.fractional {
        true => (Kind::Real, None),
        false if low >= 0.0 && high <= 1.0 => (Kind::Boolean, Some(1)),
        false => (Kind::Integer, Some(1)),
    }
}

impl Spelling {
    fn is_plain(&self) -> bool {
        self.notation == Notation::Number(Mark::Point) && self.style == Style::default()
    }

    fn write(
        &self,
        rounded: &[f64],
        step: Option<i64>,
        models: Option<StringArray>,
    ) -> StringArray {
        let mut cells = StringBuilder::with_capacity(rounded.len(), 20 * rounded.len());
        let (mut float, mut integer, mut styled) =
            (zmij::Buffer::new(), itoa::Buffer::new(), String::new());
        let (is_plain, mut digits) = (self.is_plain(), [0; 32]);
        for (row, &value) in rounded.iter().enumerate() {
            styled.clear();
            let model = || models.as_ref().map_or("", |models| trim(models.value(row)));
            let micros = || value as i64 * step.unwrap_or(1);
            cells.append_value(match &self.notation {
                _ if value.is_nan() => "",
                Notation::Boolean => &self.words[usize::from(value != 0.0)],
                Notation::Number(mark) => {
                    let plain = match number::fixed(value, self.decimals, &mut digits) {
                        Some(fixed) => fixed,
                        None if step.is_some() && !self.pointed => integer.format(value as i64),
                        None => float.format_finite(value),
                    };
                    if is_plain {
                        plain
                    } else {
                        number::restyle(plain, *mark, self.style, &mut styled);
                        &styled
                    }
                }
                Notation::Moment(order) => {
                    moment::write(micros(), model(), *order, self.style, &mut styled)
                        .map_or_else(model, |()| &styled)
                }
                Notation::Pattern(pattern) => {
                    pattern.write(micros(), model(), &mut styled).map_or_else(model, |()| &styled)
                }
            });
        }
        cells.finish()
    }
}
