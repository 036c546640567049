//! The rules that give each column its kind.

use arrow_schema::DataType;

use super::notation::{self, Verdict};
use super::{Column, ENOUGH_TO_JUDGE, Kind, Quantity};
use crate::cell::number::Mark;
use crate::cell::{EXACT, Notation, typed};
use crate::profile::{ColumnProfile, Tally};
use crate::survey::Role;
use crate::{Error, Profile, Result, Survey, names};

const COUNTER: &str = "it numbers the rows";

pub(super) fn columns(survey: &Survey, profile: &Profile) -> Result<Vec<Column>> {
    let mark = notation::table_mark(survey, profile);
    let evidence =
        |(position, column)| Evidence { survey, position, column, rows: profile.rows, mark };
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
    survey: &'a Survey,
    position: usize,
    column: &'a ColumnProfile,
    rows: u64,
    mark: Option<Mark>,
}

/// What the cells are, before asking what the column is for.
enum Content {
    Quantities(Quantity),
    Words(Option<&'static str>),
    LongNumbers,
    Opaque,
}

impl Evidence<'_> {
    fn column(&self) -> Result<Column> {
        let (role, content) = (self.survey.roles[self.position], self.content());
        let missing = self.rows - self.column.present;
        let quantity = match &content {
            // A class or level such as `none` must not be stored as a missing number.
            Ok(_) if missing > 0 && matches!(role, Role::Label { .. } | Role::Categorical) => None,
            Ok(Content::Quantities(quantity)) => Some(quantity.clone()),
            _ => None,
        };
        let (kind, reason) = match role {
            Role::Label { .. } => (Kind::Label, None),
            Role::Ignored => (Kind::Ignored, None),
            _ if self.column.present == 0 => (Kind::Ignored, Some("it is empty")),
            Role::Categorical => (Kind::Category, None),
            Role::Inferred => self.kind(content)?,
        };
        let lists_all = role == Role::Categorical || !self.column.numbers.fractional;
        let keys = self.column.distinct.all().filter(|_| kind == Kind::Category && lists_all);
        let is_number = matches!(kind, Kind::Real | Kind::Integer);
        Ok(Column {
            name: self.name().to_owned(),
            kind,
            reason: reason.map(Into::into),
            missing: if kind == Kind::Label { 0 } else { missing },
            levels: (kind == Kind::Category).then(|| self.column.distinct.count()),
            range: quantity.as_ref().filter(|_| is_number).map(Quantity::range),
            quantity,
            keys: keys.map(Into::into),
            group: None,
        })
    }

    fn name(&self) -> &str {
        self.survey.name(self.position)
    }

    fn content(&self) -> Result<Content> {
        let data_type = self.survey.header.schema.field(self.position).data_type();
        let numbers = &self.column.numbers;
        let finite = |tally: &Tally| match tally.infinite.clone() {
            Some(cell) => Err(Error::Infinite { column: self.name().into(), cell }),
            None => Ok(()),
        };
        let Some(text) = &self.column.text else {
            let (low, high) = numbers.summary.range();
            let counts = typed::ticks_per_unit(data_type) == 1.0 && !data_type.is_floating();
            return Ok(match data_type {
                DataType::Null => Content::Opaque,
                _ if !typed::is_quantity(data_type) => Content::Opaque,
                _ if counts && high.max(-low) >= EXACT => Content::LongNumbers,
                _ => finite(numbers)
                    .map(|()| self.quantities(Quantity::typed(data_type, numbers), numbers))?,
            });
        };
        if text.long > 0 && !text.fractions && 2 * numbers.count() > self.column.present {
            return Ok(Content::LongNumbers);
        }
        Ok(match notation::choose(self.name(), self.column, text, self.mark)? {
            Verdict::Words(reason) => Content::Words(reason),
            // Outside a text file, numbers would have been stored as numbers.
            Verdict::Quantities(Notation::Number(_), tally)
                if !tally.fractional
                    && self.survey.header.layout.is_none()
                    && !self.varies_like_amounts(tally) =>
            {
                Content::Words(Some("its whole numbers are stored as text"))
            }
            Verdict::Quantities(notation, tally) => {
                finite(tally)?;
                self.quantities(Quantity::text(notation, tally, text), tally)
            }
        })
    }

    fn quantities(&self, quantity: Quantity, tally: &Tally) -> Content {
        let dates = quantity.kind == Kind::Integer
            && tally.days.count() == tally.count()
            && !self.survey.is_named_as_code(self.position);
        Content::Quantities(if dates { quantity.into_compact_dates(tally) } else { quantity })
    }

    /// Whether most numbers differ, and in their length too, which those of a code would not.
    fn varies_like_amounts(&self, tally: &Tally) -> bool {
        let (low, high) = tally.summary.range();
        self.nearly_all_differ(0.8) && low.max(1.0).log10().floor() < high.log10().floor()
    }

    fn kind(&self, content: Result<Content>) -> Result<(Kind, Option<&'static str>)> {
        let named_as_code = self.survey.is_named_as_code(self.position);
        Ok(match content {
            Err(Error::Stray { .. }) if named_as_code => self.levels(None),
            Err(error) => return Err(error),
            Ok(Content::Opaque) => (Kind::Ignored, Some("its type has no distance")),
            Ok(Content::LongNumbers) => {
                (Kind::Identifier, Some("its numbers are too long to be amounts"))
            }
            Ok(Content::Words(reason)) => self.levels(reason),
            Ok(Content::Quantities(quantity)) => match quantity.kind {
                Kind::Integer if named_as_code => self.levels(Some("its name is that of a code")),
                Kind::Integer if self.position == 0 && self.numbers_the_rows() => {
                    (Kind::Identifier, Some(COUNTER))
                }
                kind => (kind, None),
            },
        })
    }

    fn levels(&self, reason: Option<&'static str>) -> (Kind, Option<&'static str>) {
        if self.nearly_all_differ(0.8) {
            (Kind::Identifier, Some("nearly all its values differ"))
        } else {
            (Kind::Category, reason)
        }
    }

    fn nearly_all_differ(&self, share: f64) -> bool {
        let present = self.column.present;
        present >= ENOUGH_TO_JUDGE && self.column.distinct.count() as f64 >= share * present as f64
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
