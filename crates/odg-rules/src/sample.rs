//! The rows that rules are learnt from.

use odg_core::{Error, Result, RowId, Seed, parallel};
use odg_encode::{Encoder, Features};

use crate::layout::Layout;

/// A table of up to this many cells is taken whole, within the limits on rows below.
const CELLS: usize = 1 << 20;
const FEWEST_ROWS: usize = 64;
const MOST_ROWS: usize = 1 << 16;
/// Rows are encoded in blocks of about this many values, which stay in the cache.
const VALUES_PER_BLOCK: usize = 1 << 15;

/// Picks rows at random by their numbers alone, so chunks of a table agree on any machine.
#[derive(Debug, Clone)]
pub struct Sampling {
    /// For each class, the highest random key of a row that is picked.
    last_keys: Vec<u64>,
}

impl Sampling {
    /// Picks about `most` rows of each class, and all rows of a smaller one.
    pub fn per_class(sizes: &[usize], most: f64) -> Self {
        let last_key = |&size: &usize| (most / size as f64 * u64::MAX as f64) as u64;
        Self { last_keys: sizes.iter().map(last_key).collect() }
    }

    /// Picks the rows to learn rules from. The smallest classes are the last to be thinned, as new
    /// rows are drawn from them.
    pub fn for_rules(encoder: &Encoder, sizes: &[usize]) -> Self {
        let mut rows = (CELLS / encoder.fits().len().max(1)).clamp(FEWEST_ROWS, MOST_ROWS);
        let mut rising = sizes.to_vec();
        rising.sort_unstable();
        for (done, size) in rising.into_iter().enumerate() {
            let even_share = rows as f64 / (sizes.len() - done) as f64;
            if size as f64 > even_share {
                return Self::per_class(sizes, even_share);
            }
            rows -= size;
        }
        Self::per_class(sizes, f64::INFINITY)
    }

    /// Whether the row with this number and class is picked.
    pub fn picks(&self, row: u64, class: u32) -> bool {
        self.last_keys.get(class as usize).is_some_and(|&last| Seed(0).child(row).0 <= last)
    }
}

/// Some rows of a table. Samples of different chunks merge in any order.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sample {
    blocks: Vec<Block>,
}

#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Block {
    /// The number of the first row in the table.
    first: u64,
    classes: Vec<u32>,
    /// The cells, attribute after attribute.
    cells: Vec<f64>,
}

impl Sample {
    /// Picks from `rows`, which have these `classes`, as if they were a table. `None` is every row.
    pub fn of(
        encoder: &Encoder,
        features: &Features,
        rows: Option<&[RowId]>,
        classes: &[u32],
    ) -> Result<Self> {
        Error::check_length("classes", rows.map_or(features.rows(), <[_]>::len), classes.len())?;
        let mut sizes = vec![0; classes.iter().max().map_or(0, |&last| last as usize + 1)];
        classes.iter().for_each(|&class| sizes[class as usize] += 1);
        let sampling = Sampling::for_rules(encoder, &sizes);
        let members = (0..).zip(classes.iter().copied());
        let members = Vec::from_iter(members.filter(|&(row, class)| sampling.picks(row, class)));
        let id = |&(at, _): &(u64, u32)| rows.map_or(at as RowId, |rows| rows[at as usize]);
        Self::of_picked(encoder, features, &Vec::from_iter(members.iter().map(id)), &members)
    }

    /// Takes `rows` of one chunk. `members` has each one's number in the table and its class.
    pub fn of_picked(
        encoder: &Encoder,
        features: &Features,
        rows: &[RowId],
        members: &[(u64, u32)],
    ) -> Result<Self> {
        Error::check_length("members", rows.len(), members.len())?;
        let (layout, width) = (Layout::new(encoder), encoder.width().max(1));
        let blocks = parallel::blocks(rows.len(), (VALUES_PER_BLOCK / width).max(FEWEST_ROWS));
        let blocks = parallel::try_map(blocks, rows.len() * width, |block| {
            let values = encoder.encode(features, Some(&rows[block.clone()]))?;
            let mut cells = Vec::with_capacity(block.len() * layout.attributes.len());
            for attribute in 0..layout.attributes.len() {
                cells.extend(values.chunks_exact(width).map(|row| layout.cell(attribute, row)));
            }
            let classes = members[block.clone()].iter().map(|member| member.1).collect();
            Ok(Block { first: members[block.start].0, classes, cells })
        })?;
        Ok(Self { blocks })
    }

    /// Merges in the sample of other chunks.
    pub fn merge(&mut self, other: Self) {
        self.blocks.extend(other.blocks);
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.blocks.iter().map(|block| block.classes.len()).sum()
    }

    /// The rows in the table's order, if each has this many cells.
    pub(crate) fn in_order(&self, attributes: usize) -> Result<Ordered<'_>> {
        let mut blocks = Vec::from_iter(&self.blocks);
        for block in &blocks {
            let expected = block.classes.len() * attributes;
            Error::check_length("cells in the sample", expected, block.cells.len())?;
        }
        blocks.sort_by_key(|block| block.first);
        Ok(Ordered(blocks))
    }
}

pub(crate) struct Ordered<'a>(Vec<&'a Block>);

impl Ordered<'_> {
    pub fn classes(&self) -> Vec<u32> {
        self.0.iter().flat_map(|block| &block.classes).copied().collect()
    }

    pub fn cells(&self, attribute: usize) -> Vec<f64> {
        let of = |block: &'_ &Block| {
            attribute * block.classes.len()..(attribute + 1) * block.classes.len()
        };
        Vec::from_iter(self.0.iter().map(|block| &block.cells[of(block)])).concat()
    }
}
