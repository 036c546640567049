//! A row of the matrix as cells: one number for each attribute.

use odg_core::Attribute;
use odg_encode::{CODE_COLUMNS, Encoder};

/// A missing cell. Unlike NaN it equals itself, and it sorts last.
pub(crate) const MISSING: f64 = f64::INFINITY;

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Layout {
    pub attributes: Vec<Attribute>,
    /// For each attribute, the number that stands for a missing cell, or else NaN.
    pub stand_ins: Vec<f64>,
}

impl Layout {
    pub fn new(encoder: &Encoder) -> Self {
        let attributes = encoder.attributes();
        let stand_in = |attribute| encoder.stand_in(attribute).unwrap_or(f64::NAN);
        Self { stand_ins: attributes.iter().map(stand_in).collect(), attributes }
    }

    /// Whether some number is missing.
    pub fn has_gaps(&self) -> bool {
        self.stand_ins.iter().any(|stand_in| !stand_in.is_nan())
    }

    /// A number itself, or for a category a number that no other level has.
    #[inline(always)]
    pub fn cell(&self, attribute: usize, row: &[f64]) -> f64 {
        let Attribute { columns, is_nominal } = &self.attributes[attribute];
        if !is_nominal {
            let value = row[columns.start];
            return if value == self.stand_ins[attribute] { MISSING } else { value };
        }
        // Several columns of a code are set at once. Wider attributes are one-hot.
        let weight = |at: usize| if columns.len() <= CODE_COLUMNS { 1 << at } else { at + 1 };
        let set = row[columns.clone()].iter().enumerate().filter(|(_, value)| **value != 0.0);
        set.map(|(at, value)| weight(at) as f64 * value).reduce(|a, b| a + b).unwrap_or(MISSING)
    }

    pub fn cells(&self, row: &[f64]) -> Vec<f64> {
        (0..self.attributes.len()).map(|attribute| self.cell(attribute, row)).collect()
    }

    /// Gives `row` the cell that `source` has.
    #[inline(always)]
    pub fn copy(&self, attribute: usize, source: &[f64], row: &mut [f64]) {
        let columns = self.attributes[attribute].columns.clone();
        row[columns.clone()].copy_from_slice(&source[columns]);
    }
}
