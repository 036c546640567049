use std::ops::Range;

use crate::RowId;

/// One column of a table, as the columns of the matrix that encode it. A group of one-hot columns
/// is one attribute.
#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    /// Its columns in the matrix.
    pub columns: Range<usize>,
    /// Whether its values are categories, between which nothing lies.
    pub is_nominal: bool,
    /// The rows whose number is only a stand-in for a missing one, in rising order.
    pub imputed: Vec<RowId>,
}

/// Says that the rows drawn from `parent` have `donor`'s value of one attribute. A table then
/// copies that row's cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Donation {
    /// The position of the [`Attribute`].
    pub attribute: u32,
    /// The row that the new ones are drawn from.
    pub parent: RowId,
    /// The row that gives its value.
    pub donor: RowId,
}
