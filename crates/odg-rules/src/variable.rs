//! One attribute's cells in the sample, and how they are distributed.

use std::sync::OnceLock;

use crate::layout::MISSING;

/// A number with at most this many values is a boolean or a small count, and also acts as a category.
const FEW_VALUES: usize = 32;

pub(crate) struct Variable {
    pub cells: Vec<f64>,
    pub is_nominal: bool,
    /// The values that occur, in rising order, and how many rows have each.
    pub values: Vec<f64>,
    pub counts: Vec<u32>,
    pub missing: usize,
    /// The number of rows with the commonest cell.
    pub commonest: usize,
    rising: OnceLock<Vec<u32>>,
}

impl Variable {
    pub fn new(cells: Vec<f64>, is_nominal: bool) -> Self {
        let mut keys =
            Vec::from_iter(cells.iter().filter(|cell| cell.is_finite()).map(|&cell| key(cell)));
        keys.sort_unstable();
        let runs = keys.chunk_by(i64::eq).map(|run| (value(run[0]), run.len() as u32));
        let ((values, counts), missing): ((_, Vec<u32>), _) =
            (runs.unzip(), cells.len() - keys.len());
        let commonest = counts.iter().fold(missing, |most, &count| most.max(count as usize));
        Self { cells, is_nominal, values, counts, missing, commonest, rising: OnceLock::new() }
    }

    pub fn present(&self) -> usize {
        self.cells.len() - self.missing
    }

    /// The number of different cells, of which a missing one is one more.
    pub fn kinds(&self) -> usize {
        self.values.len() + usize::from(self.missing > 0)
    }

    /// The number of rows with this cell.
    pub fn count(&self, cell: f64) -> usize {
        let at = self.values.partition_point(|&value| value < cell);
        self.counts.get(at).map_or(self.missing, |&count| count as usize)
    }

    pub fn is_discrete(&self) -> bool {
        self.is_nominal || self.values.len() <= FEW_VALUES
    }

    /// Whether it is a number with more than the two values of a flag.
    pub fn is_quantity(&self) -> bool {
        !self.is_nominal && self.values.len() > 2
    }

    /// Each value with its number of rows.
    pub fn tally(&self) -> impl DoubleEndedIterator<Item = (f64, usize)> + Clone {
        self.values.iter().zip(&self.counts).map(|(&value, &count)| (value, count as usize))
    }

    /// The rows that have a value, from the smallest value to the largest.
    pub fn rising(&self) -> &[u32] {
        self.rising.get_or_init(|| {
            let rows = self.cells.iter().zip(0..).filter(|(cell, _)| **cell != MISSING);
            let mut rows = Vec::from_iter(rows.map(|(&cell, row)| (key(cell), row)));
            rows.sort_unstable_by_key(|&(key, _)| key);
            rows.into_iter().map(|(_, row)| row).collect()
        })
    }
}

/// An integer that sorts as `value` does, and faster. Both zeros have the same one.
#[inline(always)]
pub(crate) fn key(value: f64) -> i64 {
    flip((value + 0.0).to_bits() as i64)
}

fn value(key: i64) -> f64 {
    f64::from_bits(flip(key) as u64)
}

#[inline(always)]
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}
