use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use arrow_array::{Array, ArrayRef};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Distinct, Tally};
use crate::cell::moment::Order;
use crate::cell::number::{self, Mark};
use crate::cell::text::{Spellings, is_text, strings, trimmed, trimmed_at};
use crate::cell::words::{boolean, is_missing, is_zero_padded, level_key, trim, whole_key};
use crate::cell::{EXACT, Notation, is_quantity, is_whole, typed};
use crate::declared::Content;
use crate::profiler::Usage;
use crate::{CellRef, Chunk, Profiler, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ColumnProfile {
    /// The cells that are not missing.
    pub present: u64,
    /// Typed values, or text read with a decimal point.
    pub numbers: Tally,
    /// The levels. Hashing fractions would slow down the commonest column, so they are left out
    /// unless the column is known to be categorical.
    pub distinct: Distinct,
    pub overlap: u32,
    pub text: Option<Box<TextProfile>>,
}

/// Counts for the other ways to read a text column: decimal comma, booleans and dates.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TextProfile {
    /// The cells read with a decimal comma. Meaningless once `point_only` is set.
    pub comma: Tally,
    pub point_only: Option<CellRef>,
    /// The cells that are numbers only with a decimal comma.
    pub comma_only: u64,
    pub booleans: Tally,
    pub boolean_spellings: BTreeMap<String, u64>,
    pub day_first: Tally,
    pub month_first: Tally,
    /// How many whole numbers have leading zeros, and the most digits in one of them.
    pub zero_padded: u64,
    pub padded_digits: usize,
    /// How many cells are IP addresses, which can look like grouped numbers.
    pub addresses: u64,
    /// How many cells are numbers with a unit.
    pub with_unit: u64,
    /// Whether some whole number is written without `.0`.
    pub bare: bool,
    /// How many cells are whole numbers with more digits than an `f64` holds.
    pub long: u64,
    /// Whether some number is neither whole nor counted in `long`.
    pub fractions: bool,
    /// How many cells of a column that is declared to be text look like numbers or dates.
    pub like_quantities: u64,
}

impl ColumnProfile {
    /// The profile of a chunk's column, and its values if they are numbers or booleans. `known` has
    /// the values already parsed as plain numbers from a text file, and NaN for the rest.
    pub fn of(
        profiler: &Profiler,
        chunk: &Chunk,
        column: usize,
        known: Vec<f64>,
    ) -> Result<(Self, Option<Vec<f64>>)> {
        let (declared, array) = (&profiler.declarations[column], || chunk.column(column));
        let lists_levels = profiler.usages[column] == Usage::Categorical
            || matches!(declared.content, Content::Text | Content::Levels);
        let spellings = lists_levels.then(|| Spellings::of(&array())).transpose()?;
        let counted = spellings.iter().flat_map(|of| trimmed(&of.texts).zip(of.counts()));
        let cells = Vec::from_iter(counted);
        let is_flag = |cell| declared.gaps.is_missing(cell) || boolean(cell).is_some();
        let (mut profile, values) = match (&declared.content, chunk.grid()) {
            (Content::Levels, _) => (Self::default(), None),
            (Content::Text, _) if !cells.iter().all(|&(cell, _)| is_flag(cell)) => {
                let quantities = cells.iter().filter(|(cell, _)| is_quantity(cell));
                let like_quantities = quantities.map(|(_, count)| count).sum();
                let text = TextProfile { like_quantities, ..TextProfile::default() };
                (Self { text: Some(text.into()), ..Self::default() }, None)
            }
            (Content::Dates(pattern), Some(grid)) => {
                let (cells, notation) =
                    (|row| trim(grid.cell(row, column)), Notation::Pattern(pattern.clone()));
                let (numbers, _) = Tally::of_text(chunk, &cells, &notation, Vec::new());
                let present = (0..chunk.rows()).filter(|&row| !is_missing(cells(row))).count();
                let text = Some(Box::default());
                (Self { present: present as u64, numbers, text, ..Self::default() }, None)
            }
            (_, Some(grid)) => Self::of_text(chunk, &|row| trim(grid.cell(row, column)), known),
            (_, None) => {
                Self::of_array(chunk, &array(), column == 0 || profiler.is_named_as_code(column))?
            }
        };
        if lists_levels {
            let level = |&(cell, count)| Some((declared.rules().key(cell)?, count));
            let (keys, counts): (Vec<_>, Vec<u64>) = cells.iter().filter_map(level).unzip();
            (profile.present, profile.distinct) =
                (counts.iter().sum(), Distinct::of(keys.into_iter()));
        }
        Ok((profile, values))
    }

    fn of_array(
        chunk: &Chunk,
        array: &ArrayRef,
        may_be_code: bool,
    ) -> Result<(Self, Option<Vec<f64>>)> {
        Ok(if is_text(array.data_type()) {
            let texts = strings(array)?;
            Self::of_text(chunk, &|row| trimmed_at(&texts, row), Vec::new())
        } else if typed::is_quantity(array.data_type()) {
            let (numbers, ticks) = Tally::of_typed(chunk, array)?;
            let codes = if may_be_code && !numbers.fractional { &ticks[..] } else { &[] };
            let keys = codes.iter().filter(|tick| !tick.is_nan()).map(|&tick| whole_key(tick));
            let (present, distinct) = (numbers.count(), Distinct::of(keys));
            (Self { present, numbers, distinct, ..Self::default() }, Some(ticks))
        } else {
            let present = (array.len() - array.logical_null_count()) as u64;
            (Self { present, ..Self::default() }, None)
        })
    }

    fn of_text<'a>(
        chunk: &Chunk,
        cells: &impl Fn(usize) -> &'a str,
        known: Vec<f64>,
    ) -> (Self, Option<Vec<f64>>) {
        let (numbers, mut values) =
            Tally::of_text(chunk, cells, &Notation::Number(Mark::Point), known);
        let mut text = TextProfile::default();
        let (mut keys, mut words) = (Vec::new(), HashMap::<&str, u64>::default());
        let mut marked = false;
        for (row, &value) in values.iter().enumerate() {
            // Fast path: once both flags are set, another fraction adds nothing to the profile.
            if text.fractions
                && text.point_only.is_some()
                && value.abs() < EXACT
                && !is_whole(value)
            {
                continue;
            }
            let cell = cells(row);
            if value.is_nan() {
                *words.entry(cell).or_default() += 1;
                continue;
            }
            let has_mark = || cell.bytes().any(|byte| byte == b'.' || byte == b',');
            if text.point_only.is_none() && (has_mark() || value.is_infinite()) {
                marked = true;
                let is_point_only = number::parse(cell, Mark::Comma).is_none();
                text.point_only = is_point_only.then(|| CellRef::new(chunk.place(row), cell));
            }
            if is_whole(value) {
                let padded = is_zero_padded(cell);
                if padded {
                    text.zero_padded += 1;
                    text.padded_digits = text.padded_digits.max(cell.len());
                }
                text.bare = text.bare || !cell.contains(".0");
                keys.push(if padded { level_key(cell) } else { whole_key(value) });
            } else if value.abs() >= EXACT && value.is_finite() && !cell.contains(['e', 'E']) {
                text.long += 1;
            } else {
                text.fractions = true;
            }
        }
        words.retain(|word, _| !is_missing(word));
        keys.extend(words.keys().map(|word| level_key(word)));
        let present = numbers.count() + words.values().sum::<u64>();
        text.read_words(chunk, cells, &words, &mut values);
        text.comma = if text.point_only.is_some() {
            Tally::default()
        } else if marked || text.comma_only > 0 {
            Tally::of_text(chunk, cells, &Notation::Number(Mark::Comma), Vec::new()).0
        } else {
            numbers.clone()
        };
        let distinct = Distinct::of(keys.into_iter());
        (Self { present, numbers, distinct, overlap: 0, text: Some(Box::new(text)) }, Some(values))
    }

    pub fn merge(&mut self, other: Self) {
        self.present += other.present;
        self.numbers.merge(other.numbers);
        self.distinct.merge(other.distinct);
        self.overlap = self.overlap.max(other.overlap);
        if let Some((this, other)) = self.text.as_mut().zip(other.text) {
            this.merge(*other);
        }
    }
}

impl TextProfile {
    /// Tries the other notations on `words`, the cells that are not decimal-point numbers.
    fn read_words<'a>(
        &mut self,
        chunk: &Chunk,
        cells: &impl Fn(usize) -> &'a str,
        words: &HashMap<&str, u64>,
        values: &mut Vec<f64>,
    ) {
        let first = (0..chunk.rows()).map(cells).enumerate().find(|(_, cell)| !is_missing(cell));
        let stray = first.map(|(row, cell)| CellRef::new(chunk.place(row), cell));
        let read =
            |notation: Notation| match words.keys().any(|word| notation.parse(word).is_some()) {
                true => Tally::of_text(chunk, cells, &notation, Vec::new()),
                false => (Tally { stray: stray.clone(), ..Tally::default() }, Vec::new()),
            };
        self.day_first = read(Notation::Moment(Order::DayFirst)).0;
        self.month_first = read(Notation::Moment(Order::MonthFirst)).0;
        let (booleans, flags) = read(Notation::Boolean);
        if booleans.count() > 0 && booleans.stray.is_none() {
            *values = flags;
        }
        self.booleans = booleans;
        for (&word, &count) in words {
            if boolean(word).is_some() {
                self.boolean_spellings.insert(word.to_owned(), count);
            } else if number::parse(word, Mark::Comma).is_some() {
                self.comma_only += count;
            } else if number::has_unit(word) {
                self.with_unit += count;
            }
            if word.parse::<Ipv4Addr>().is_ok() {
                self.addresses += count;
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.comma.merge(other.comma);
        CellRef::keep_first(&mut self.point_only, other.point_only);
        self.comma_only += other.comma_only;
        self.booleans.merge(other.booleans);
        for (spelling, count) in other.boolean_spellings {
            *self.boolean_spellings.entry(spelling).or_default() += count;
        }
        self.day_first.merge(other.day_first);
        self.month_first.merge(other.month_first);
        self.zero_padded += other.zero_padded;
        self.padded_digits = self.padded_digits.max(other.padded_digits);
        self.addresses += other.addresses;
        self.with_unit += other.with_unit;
        self.bare |= other.bare;
        self.long += other.long;
        self.fractions |= other.fractions;
        self.like_quantities += other.like_quantities;
    }
}
