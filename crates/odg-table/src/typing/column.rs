//! The inferred kind of one column, and how its cells become features.

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use odg_encode::{Feature, FeatureFit, Levels, MISSING};
use serde::Serialize;

use super::Quantity;
use crate::Result;
use crate::cell::text::Spellings;
use crate::cell::words::LevelRules;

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

    pub(super) fn fit(&self, data_type: &DataType) -> FeatureFit {
        let (has_gaps, seen) = (self.missing > 0, std::iter::repeat_n(true, self.codes()));
        match self.as_quantity() {
            Some(quantity) => quantity.fit(data_type, has_gaps),
            None => FeatureFit::Category(Levels::new(seen, has_gaps)),
        }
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
