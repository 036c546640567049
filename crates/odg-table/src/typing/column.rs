//! The inferred kind of one column, and how its cells become features.

use arrow_array::ArrayRef;
use arrow_schema::{DataType, FieldRef};
use odg_core::Float;
use odg_encode::{Domain, Feature, Levels, MISSING};
use serde::Serialize;

use super::Quantity;
use crate::cell::text::Spellings;
use crate::cell::words::LevelRules;
use crate::{Header, Result};

/// The levels of a column with too many to list are hashed to this many codes.
const HASHED_LEVELS: usize = 1 << 16;

odg_core::choice! {
    /// What a column was taken for.
    #[derive(Serialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum Kind {
        /// Numbers with fractions.
        Real = "real",
        /// Whole numbers.
        Integer = "integer",
        /// True and false, or 0 and 1.
        Boolean = "boolean",
        /// Dates, times or durations.
        Date = "date",
        /// Levels with no order.
        Category = "category",
        /// One of a group of 0/1 columns of which no two are set in a row.
        OneHot = "one-hot",
        /// Carried: it tells rows apart.
        Identifier = "identifier",
        /// Carried: it was to be ignored, is empty, or has a type with no distance.
        Ignored = "ignored",
        /// The classes.
        Label = "label",
    }
}

impl Kind {
    /// Whether distances are measured on such a column.
    pub fn is_feature(self) -> bool {
        !matches!(self, Self::Identifier | Self::Ignored | Self::Label)
    }

    /// Whether a new row takes its cell here from an existing row.
    pub(crate) fn is_nominal(self) -> bool {
        matches!(self, Self::Category | Self::OneHot)
    }
}

/// How one column is read.
#[derive(Debug, Clone, Serialize)]
pub struct Column {
    /// Its name, without padding.
    pub name: String,
    /// What it was taken for.
    pub kind: Kind,
    /// The reason for the kind, where that is not obvious.
    pub reason: Option<String>,
    /// The number of missing cells.
    pub missing: u64,
    /// The number of levels of a category; an estimate past 2,047.
    pub levels: Option<u64>,
    /// The smallest and largest value of a column of numbers.
    pub range: Option<(f64, f64)>,
    /// How text is read as numbers or dates, such as `decimal-comma` or `day-first`.
    pub notation: Option<&'static str>,
    /// How to read every cell as a quantity, if that can be done.
    #[serde(skip)]
    pub(crate) quantity: Option<Quantity>,
    /// The sorted keys of a category's levels, unless they are hashed.
    #[serde(skip)]
    pub(super) keys: Option<Vec<u64>>,
    /// How its cells are read as levels.
    #[serde(skip)]
    pub(crate) rules: LevelRules,
    /// The position of the first column in a one-hot group.
    #[serde(skip)]
    pub(crate) group: Option<usize>,
}

impl Column {
    fn as_quantity(&self) -> Option<&Quantity> {
        self.quantity.as_ref().filter(|_| self.kind != Kind::Category)
    }

    fn codes(&self) -> usize {
        self.keys.as_ref().map_or(HASHED_LEVELS, Vec::len)
    }

    pub(super) fn domain(&self) -> Domain {
        let levels = || Levels::new(std::iter::repeat_n(true, self.codes()), self.missing > 0);
        self.as_quantity().map_or_else(|| Domain::Category(levels()), Quantity::domain)
    }

    pub(super) fn feature(
        &self,
        array: impl FnOnce() -> ArrayRef,
        parsed: Option<Vec<f64>>,
    ) -> Result<Feature> {
        if let Some(quantity) = self.as_quantity() {
            return Ok(Feature::Number(quantity.values(array, parsed)?));
        }
        let codes = Spellings::of(&array())?.map(|cell| match (self.rules.key(cell), &self.keys) {
            (None, _) => MISSING,
            (Some(key), Some(keys)) => keys.binary_search(&key).map_or(MISSING, |code| code as u32),
            (Some(key), None) => (key % HASHED_LEVELS as u64) as u32,
        });
        Ok(Feature::Category { codes, levels: self.codes() })
    }
}

/// Removes the bounds on new cells if all features are floats with negative values and no gaps, as
/// in standardised data. The table then resamples like a matrix: draws may leave the range.
pub(super) fn free_floats(columns: &mut [Column], header: &Header) {
    let limit = |(column, field): (&Column, &FieldRef)| {
        let signed = column.kind == Kind::Real && column.missing == 0 && column.range?.0 < 0.0;
        match field.data_type() {
            DataType::Float32 if signed => Some(f32::LIMIT),
            DataType::Float64 if signed => Some(f64::LIMIT),
            _ if signed && column.quantity.as_ref()?.spells_floats() => Some(f64::LIMIT),
            _ => None,
        }
    };
    let features =
        columns.iter().zip(header.schema.fields()).filter(|(column, _)| column.kind.is_feature());
    let limits = features.map(limit).collect::<Option<Vec<_>>>().unwrap_or_default();
    let features = columns.iter_mut().filter(|column| column.kind.is_feature());
    let quantities = features.filter_map(|column| column.quantity.as_mut());
    quantities.zip(limits).for_each(|(quantity, limit)| quantity.unbind(limit));
}
