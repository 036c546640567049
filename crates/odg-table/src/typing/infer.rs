//! The rules that give each column its kind.

use arrow_schema::DataType;

use super::notation::{self, Verdict};
use super::{CELLS_TO_INFER, Column, Kind, Quantity};
use crate::cell::number::Mark;
use crate::cell::{EXACT, Notation, typed};
use crate::declared::Content;
use crate::profile::{ColumnProfile, Tally, TextProfile};
use crate::profiler::Usage;
use crate::{Error, Profile, Profiler, Result, names};

const COUNTER: &str = "it numbers the rows";
const STORED_AS_TEXT: &str =
    "it is stored as text; name it as numeric if it holds amounts or dates";
const DECLARED_NUMERIC: &str = "it is declared numeric; ignore it if it only names the rows";

pub(super) fn columns(profiler: &Profiler, profile: &Profile) -> Result<Vec<Column>> {
    let mark = notation::table_mark(profiler, profile);
    let evidence =
        |(position, column)| Evidence { profiler, position, column, rows: profile.rows, mark };
    let columns = profile.columns.iter().enumerate().map(|column| evidence(column).column());
    let mut columns = columns.collect::<Result<Vec<_>>>()?;
    // A table's only feature is not its row number, whatever it looks like.
    if !columns.iter().any(|column| column.kind.is_feature())
        && let Some(first) =
            columns.first_mut().filter(|first| first.reason.as_deref() == Some(COUNTER))
    {
        (first.kind, first.reason) = (Kind::Integer, None);
    }
    Ok(columns)
}

struct Evidence<'a> {
    profiler: &'a Profiler,
    position: usize,
    column: &'a ColumnProfile,
    rows: u64,
    mark: Option<Mark>,
}

/// What the cells are, before asking what the column is for.
enum Cells {
    Quantities(Quantity),
    Words(Option<&'static str>),
    LongNumbers,
    Opaque,
}

impl Evidence<'_> {
    fn column(&self) -> Result<Column> {
        let (usage, content) = (self.profiler.usages[self.position], self.content());
        let missing = self.rows - self.column.present;
        let quantity = match &content {
            // A class or level such as `none` must not be stored as a missing number.
            Ok(_) if missing > 0 && matches!(usage, Usage::Label { .. } | Usage::Categorical) => {
                None
            }
            Ok(Cells::Quantities(quantity)) => Some(quantity.clone()),
            _ => None,
        };
        let (kind, reason) = match usage {
            Usage::Label { .. } => (Kind::Label, None),
            Usage::Ignored => (Kind::Ignored, None),
            _ if self.column.present == 0 => (Kind::Ignored, Some("it is empty")),
            Usage::Categorical => (Kind::Category, None),
            Usage::Inferred | Usage::Numeric => self.kind(content)?,
        };
        let lists_all = usage == Usage::Categorical || !self.column.numbers.fractional;
        let keys = self.column.distinct.all().filter(|_| kind == Kind::Category && lists_all);
        let is_number = matches!(kind, Kind::Real | Kind::Integer);
        Ok(Column {
            name: self.name().to_owned(),
            kind,
            reason: reason.map(Into::into),
            missing: if kind == Kind::Label { 0 } else { missing },
            levels: (kind == Kind::Category).then(|| self.column.distinct.count()),
            range: quantity.as_ref().filter(|_| is_number).map(Quantity::range),
            notation: quantity.as_ref().and_then(Quantity::notation),
            quantity,
            keys: keys.map(Into::into),
            rules: self.profiler.declarations[self.position].rules(),
            group: None,
        })
    }

    fn name(&self) -> &str {
        self.profiler.name(self.position)
    }

    fn declared(&self) -> &Content {
        &self.profiler.declarations[self.position].content
    }

    fn data_type(&self) -> &DataType {
        self.profiler.header.schema.field(self.position).data_type()
    }

    fn is_named_numeric(&self) -> bool {
        self.profiler.usages[self.position] == Usage::Numeric
    }

    /// Whether the column's numbers are certainly amounts, not codes. Integer types may hold codes,
    /// and so may floats with gaps, as pandas stores integers with gaps as floats.
    fn holds_amounts(&self) -> bool {
        self.is_named_numeric()
            || *self.declared() == Content::Numbers
            || (self.data_type().is_floating() && self.column.present == self.rows)
    }

    fn content(&self) -> Result<Cells> {
        let (data_type, numbers) = (self.data_type(), &self.column.numbers);
        let Some(text) = &self.column.text else {
            let (low, high) = numbers.summary.range();
            let counts = typed::ticks_per_unit(data_type) == 1.0 && !data_type.is_floating();
            return match data_type {
                _ if !typed::is_quantity(data_type) => Ok(Cells::Opaque),
                _ if counts && high.max(-low) >= EXACT && !self.is_named_numeric() => {
                    Ok(Cells::LongNumbers)
                }
                _ => self.quantities(Quantity::typed(data_type, numbers), numbers),
            };
        };
        let is_long = text.long > 0 && !text.fractions && 2 * numbers.count() > self.column.present;
        if is_long && !self.is_named_numeric() {
            return Ok(Cells::LongNumbers);
        }
        match self.verdict(text)? {
            Verdict::Words(reason) => Ok(Cells::Words(reason)),
            Verdict::Quantities(notation, tally) => {
                self.quantities(Quantity::text(notation, tally, text), tally)
            }
        }
    }

    fn verdict<'a>(&'a self, text: &'a TextProfile) -> Result<Verdict<'a>> {
        let ColumnProfile { present, numbers, .. } = self.column;
        let declared = |notation, expected| match numbers.stray.clone() {
            Some(cell) => Err(Error::Stray { column: self.name().into(), expected, cell }),
            None => Ok(Verdict::Quantities(notation, numbers)),
        };
        match self.declared() {
            Content::Numbers => declared(Notation::Number(Mark::Point), "numbers"),
            Content::Dates(pattern) => {
                declared(Notation::Pattern(pattern.clone()), "dates in a declared format")
            }
            // Text with only true/false words is boolean. New cells reuse those words.
            Content::Text if text.booleans.count() == *present => {
                Ok(Verdict::Quantities(Notation::Boolean, &text.booleans))
            }
            Content::Text | Content::Levels => {
                Ok(Verdict::Words((2 * text.like_quantities > *present).then_some(STORED_AS_TEXT)))
            }
            Content::Unstated => {
                notation::choose(self.name(), self.column, text, self.mark, self.is_named_numeric())
            }
        }
    }

    fn quantities(&self, quantity: Quantity, tally: &Tally) -> Result<Cells> {
        if let Some(cell) = tally.infinite.clone() {
            return Err(Error::Infinite { column: self.name().into(), cell });
        }
        let dates = quantity.kind == Kind::Integer
            && tally.days.count() == tally.count()
            && !self.holds_amounts()
            && !self.profiler.is_named_as_code(self.position);
        Ok(Cells::Quantities(if dates { quantity.into_compact_dates(tally) } else { quantity }))
    }

    fn kind(&self, content: Result<Cells>) -> Result<(Kind, Option<&'static str>)> {
        let named_as_code = self.profiler.is_named_as_code(self.position);
        let is_guessed = *self.declared() == Content::Unstated && !self.holds_amounts();
        let is_counter = || self.position == 0 && self.numbers_the_rows();
        Ok(match content {
            Err(Error::Stray { .. }) if named_as_code && is_guessed => self.levels(None),
            Err(error) => return Err(error),
            Ok(Cells::Opaque) if self.is_named_numeric() => {
                let problem = format!("cannot be numeric, as its type is {}", self.data_type());
                return Err(Error::Column { column: self.name().into(), problem });
            }
            Ok(Cells::Opaque) => (Kind::Ignored, Some("its type has no distance")),
            Ok(Cells::LongNumbers) => {
                (Kind::Identifier, Some("its numbers are too long to be amounts"))
            }
            Ok(Cells::Words(reason)) => self.levels(reason),
            Ok(Cells::Quantities(quantity)) => match quantity.kind {
                Kind::Integer if self.holds_amounts() => {
                    let names_rows = is_counter() || (named_as_code && self.nearly_all_differ(1.0));
                    let is_doubtful = names_rows && !self.is_named_numeric();
                    (Kind::Integer, is_doubtful.then_some(DECLARED_NUMERIC))
                }
                Kind::Integer if named_as_code => self.levels(Some("its name is that of a code")),
                Kind::Integer if is_counter() => (Kind::Identifier, Some(COUNTER)),
                kind => (kind, None),
            },
        })
    }

    fn levels(&self, reason: Option<&'static str>) -> (Kind, Option<&'static str>) {
        if self.nearly_all_differ(0.8) {
            let stored_as_text = reason.filter(|&reason| reason == STORED_AS_TEXT);
            (Kind::Identifier, stored_as_text.or(Some("nearly all its values differ")))
        } else {
            (Kind::Category, reason)
        }
    }

    fn nearly_all_differ(&self, share: f64) -> bool {
        let present = self.column.present;
        present >= CELLS_TO_INFER && self.column.distinct.count() as f64 >= share * present as f64
    }

    /// Whether the values are an unnamed index, or count up from 0, 1 or at least 1000 in some order.
    fn numbers_the_rows(&self) -> bool {
        let (low, high) = self.column.numbers.summary.range();
        let counts = (low == 0.0 || low == 1.0 || low >= 1000.0)
            && high - low + 1.0 == self.rows as f64
            && !names::is_ordinal(self.name());
        let index =
            ["", "index", "unnamed: 0"].iter().any(|name| self.name().eq_ignore_ascii_case(name));
        let exact = self.column.distinct.all().is_some();
        (counts || index) && self.nearly_all_differ(if exact { 1.0 } else { 0.9 })
    }
}
