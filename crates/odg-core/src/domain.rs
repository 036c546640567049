use std::fmt::Debug;
use std::ops::Range;

use crate::{Error, Result, Rng};

/// What a row may be. The driver puts every new and moved row through it, so that later steps,
/// models and the output all see the same rows. Without one, any finite row is valid.
///
/// Like slice indexing, its methods may panic if a row lacks columns of the attributes.
pub trait Domain<F>: Debug + Send + Sync {
    /// The attributes, which cover the columns of the matrix in order.
    fn attributes(&self) -> &[Attribute];

    /// Turns drawn points, row after row, into valid rows near them. Returns the positions of those
    /// that repairs have left mere copies of their templates, for which another draw is worth a try.
    fn conform(&self, rows: &mut [F], lineages: &[Lineage<'_, F>], rng: &mut Rng) -> Vec<usize>;

    /// Turns a point that the row `origin` is moved to into a valid row near it. The row keeps its
    /// categories, and a valid one is not changed.
    fn settle(&self, row: &mut [F], origin: &[F]);

    /// Whether a moved row can differ from `origin` in this attribute.
    fn can_move(&self, attribute: usize, _origin: &[F]) -> bool {
        !self.attributes()[attribute].is_nominal
    }
}

/// One column of a table, as the columns of the matrix that encode it. A group of one-hot columns
/// is one attribute.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Attribute {
    /// Its columns in the matrix.
    pub columns: Range<usize>,
    /// Whether its values are categories, between which nothing lies.
    pub is_nominal: bool,
}

impl Attribute {
    /// The attributes of `columns` columns: the `categories`, which are in order, and a number for
    /// each other column.
    pub fn all(columns: usize, categories: &[Range<usize>]) -> Vec<Self> {
        let (mut attributes, mut categories) = (Vec::new(), categories.iter().peekable());
        let mut start = 0;
        while start < columns {
            let category = categories.next_if(|next| next.start == start && next.end > start);
            let end = category.map_or(start + 1, |category| category.end.min(columns));
            attributes.push(Self { columns: start..end, is_nominal: category.is_some() });
            start = end;
        }
        attributes
    }

    /// Fails unless `attributes` cover `columns` columns in order.
    pub fn check(attributes: &[Self], columns: usize) -> Result<()> {
        let end = attributes.iter().try_fold(0, |start, Self { columns, .. }| {
            (columns.start == start && columns.end > start).then_some(columns.end)
        });
        Error::check_length("columns in the attributes", columns, end.unwrap_or(0))
    }
}

/// The rows that a point was drawn from.
#[derive(Debug, Clone, Copy)]
pub struct Lineage<'a, F> {
    /// Their class.
    pub class: u32,
    /// Whichever of the parent and the partner is nearer. It gives what cannot be blended.
    pub template: &'a [F],
    /// The other of the two, or the template again if there is no partner of the same class.
    pub other: &'a [F],
    /// Which of the point's values were chosen rather than blended.
    pub copied: Copied,
}

/// The attributes that a generator copies from rows of the class, as by a vote. A [`Domain`] keeps
/// those values unless they break a rule between columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Copied {
    /// None, so categories come from the template.
    Nothing,
    /// The nominal ones.
    Categories,
    /// All.
    Everything,
}
