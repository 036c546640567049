//! What cells mean: text and Arrow values to numbers, and back.

pub(crate) mod compact;
pub(crate) mod moment;
pub(crate) mod number;
pub(crate) mod pattern;
pub(crate) mod text;
pub(crate) mod typed;
pub(crate) mod words;

use serde::{Deserialize, Serialize};

use self::moment::Order;
use self::number::Mark;
use self::pattern::Pattern;

/// Up to here, an `f64` holds every whole number.
pub(crate) const EXACT: f64 = (1u64 << 53) as f64;

#[inline(always)]
pub(crate) fn is_whole(value: f64) -> bool {
    value.abs() < EXACT && value as i64 as f64 == value
}

/// How the cells of a column are spelled, so that new ones can look the same.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Style {
    /// The character between groups of thousands.
    pub group: Option<char>,
    /// A currency sign before the number.
    pub prefix: Option<char>,
    /// A currency or percent sign after the number, and whether a space comes before it.
    pub suffix: Option<(char, bool)>,
    /// A day, month or hour is written with one digit.
    pub unpadded: bool,
    /// A time has a zone or lacks a date, so a plain timestamp cannot hold it.
    pub not_timestamp: bool,
}

impl Style {
    pub fn merge(&mut self, other: Self) {
        self.group = self.group.max(other.group);
        self.prefix = self.prefix.max(other.prefix);
        self.suffix = self.suffix.max(other.suffix);
        self.unpadded |= other.unpadded;
        self.not_timestamp |= other.not_timestamp;
    }
}

/// One way to read text as a quantity.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Notation {
    Number(Mark),
    Boolean,
    /// Dates and times, as microseconds.
    Moment(Order),
    /// The same, in a declared format.
    Pattern(Pattern),
}

impl Notation {
    /// The notations that a table need not declare, by name.
    pub const NAMED: [(&str, Self); 5] = [
        ("decimal-point", Self::Number(Mark::Point)),
        ("decimal-comma", Self::Number(Mark::Comma)),
        ("boolean", Self::Boolean),
        ("day-first", Self::Moment(Order::DayFirst)),
        ("month-first", Self::Moment(Order::MonthFirst)),
    ];

    /// Reads a trimmed cell.
    #[inline(always)]
    pub fn parse(&self, cell: &str) -> Option<(f64, Style)> {
        match self {
            Self::Number(mark) => number::parse(cell, *mark),
            Self::Boolean => words::boolean(cell).map(|value| (value.into(), Style::default())),
            Self::Moment(order) => moment::parse(cell, *order),
            Self::Pattern(pattern) => pattern.parse(cell),
        }
    }

    pub fn is_time(&self) -> bool {
        matches!(self, Self::Moment(_) | Self::Pattern(_))
    }
}

/// Whether a trimmed cell is a number, a boolean or a date in any notation.
pub(crate) fn is_quantity(cell: &str) -> bool {
    Notation::NAMED.iter().any(|(_, notation)| notation.parse(cell).is_some())
}

/// Reads a cell in a column's [notation](crate::Column::notation): a date as microseconds since
/// 1970, and a boolean as 0 or 1.
pub fn read_cell(cell: &str, notation: &str) -> Option<f64> {
    let (_, notation) = Notation::NAMED.into_iter().find(|(name, _)| *name == notation)?;
    Some(notation.parse(words::trim(cell))?.0)
}
