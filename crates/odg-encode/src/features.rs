use std::ops::Range;

use odg_core::{Error, Float, Result};

use crate::Resolution;

/// The code of a missing category.
pub const MISSING: u32 = u32::MAX;

/// One column of a table.
#[derive(Debug, Clone, PartialEq)]
pub enum Feature {
    /// Quantities; NaN is a missing value.
    Number(Vec<f64>),
    /// Values with no order.
    Category {
        /// Each row's level, or [`MISSING`].
        codes: Vec<u32>,
        /// The number of levels.
        levels: usize,
    },
}

impl Feature {
    /// Whether a row has no value here. Like slice indexing, it panics if the row does not exist.
    #[inline]
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Number(values) => values[row].is_nan(),
            Self::Category { codes, .. } => codes[row] == MISSING,
        }
    }

    fn rows(&self) -> usize {
        match self {
            Self::Number(values) => values.len(),
            Self::Category { codes, .. } => codes.len(),
        }
    }

    fn check(&self, name: &str, column: usize) -> Result<()> {
        match self {
            Self::Number(values) => match values.iter().position(|x| x.abs() > f64::LIMIT) {
                Some(row) if values[row].is_finite() => {
                    Err(Error::TooLarge { row, column, value: values[row], limit: f64::LIMIT })
                }
                Some(row) => Err(Error::NotFinite { row, column, value: values[row] }),
                None => Ok(()),
            },
            Self::Category { codes, levels } => {
                match codes.iter().find(|&&code| code != MISSING && code as usize >= *levels) {
                    Some(code) => Err(Error::parameter(name, format!("below {levels}"), code)),
                    None => Ok(()),
                }
            }
        }
    }
}

/// Named columns of equal length; at least one.
#[derive(Debug, Clone, PartialEq, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Features {
    /// The columns' names.
    names: Vec<String>,
    /// The columns.
    columns: Vec<Feature>,
    /// The positions of the columns in each one-hot group.
    #[field(skip)]
    pub(crate) groups: Vec<Range<usize>>,
    #[field(skip)]
    pub(crate) resolutions: Vec<Resolution>,
}

impl Features {
    /// Refuses unequal lengths, infinite numbers and codes past their column's levels.
    pub fn new(columns: impl IntoIterator<Item = (String, Feature)>) -> Result<Self> {
        let (names, columns): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let rows = columns.first().ok_or(Error::NoColumns)?.rows();
        for (position, (name, column)) in names.iter().zip(&columns).enumerate() {
            Error::check_length("rows in every column", rows, column.rows())?;
            column.check(name, position)?;
        }
        Ok(Self { names, columns, groups: Vec::new(), resolutions: Vec::new() })
    }

    /// Says that each of these ranges of 0/1 columns is one category, already one-hot encoded.
    #[must_use]
    pub fn with_one_hot_groups(self, groups: Vec<Range<usize>>) -> Self {
        Self { groups, ..self }
    }

    /// Says what each column's type can hold. Otherwise a number is any `f64`.
    #[must_use]
    pub fn with_resolutions(self, resolutions: Vec<Resolution>) -> Self {
        Self { resolutions, ..self }
    }

    /// Adds the rows of `more`, which must have the same kinds of column.
    pub fn append(&mut self, more: &Self) -> Result<()> {
        let levels = |column: &Feature| match column {
            Feature::Number(_) => None,
            Feature::Category { levels, .. } => Some(*levels),
        };
        if !self.columns.iter().map(levels).eq(more.columns.iter().map(levels)) {
            return Err(Error::parameter("features", "of the same kinds", "another"));
        }
        for pair in self.columns.iter_mut().zip(&more.columns) {
            match pair {
                (Feature::Number(all), Feature::Number(more)) => all.extend(more),
                (Feature::Category { codes: all, .. }, Feature::Category { codes, .. }) => {
                    all.extend(codes);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns[0].rows()
    }
}
