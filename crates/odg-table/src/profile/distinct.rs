use foldhash::HashSet;
use serde::{Deserialize, Serialize};

/// The number of hashes that are kept. Fewer levels than this are counted exactly.
const KEPT: usize = 2048;

/// The smallest hashes of a column's levels: all of them if there are few, and otherwise enough
/// to estimate their number to about 2%.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Distinct {
    smallest: Vec<u64>,
}

impl Distinct {
    pub fn of(keys: impl Iterator<Item = u64>) -> Self {
        let mut smallest = Vec::from_iter(HashSet::from_iter(keys));
        if smallest.len() > KEPT {
            smallest.select_nth_unstable(KEPT);
            smallest = smallest[..KEPT].to_vec();
        }
        smallest.sort_unstable();
        Self { smallest }
    }

    pub fn merge(&mut self, other: Self) {
        self.smallest.extend(other.smallest);
        // The stable sort merges two sorted runs in linear time.
        self.smallest.sort();
        self.smallest.dedup();
        self.smallest.truncate(KEPT);
    }

    /// The sorted keys, if none was dropped.
    pub fn all(&self) -> Option<&[u64]> {
        (self.smallest.len() < KEPT).then_some(&self.smallest)
    }

    pub fn count(&self) -> u64 {
        match self.smallest.get(KEPT - 1) {
            Some(&last) => ((KEPT - 1) as f64 * (u64::MAX as f64 / last as f64)) as u64,
            None => self.smallest.len() as u64,
        }
    }
}
