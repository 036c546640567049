use odg_core::{Result, param::Limits};

use super::{Classifier, Task};
use crate::Probabilities;

/// A vote among the nearest training rows, each counting as much as its weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Knn {
    k: usize,
}

impl Default for Knn {
    fn default() -> Self {
        Self { k: 5 }
    }
}

impl Knn {
    /// A vote among `k` rows, or among all if there are fewer.
    pub fn new(k: usize) -> Result<Self> {
        Ok(Self { k: Limits::AtLeast(1).check("k", k)? })
    }
}

impl Classifier for Knn {
    fn name(&self) -> String {
        if *self == Self::default() { "knn".to_owned() } else { format!("knn{}", self.k) }
    }

    fn predict(&self, task: &Task<'_>) -> Result<Probabilities> {
        let classes = task.class_count();
        let mut votes = vec![0.0; task.test().rows() * classes];
        for (votes, hits) in votes.chunks_exact_mut(classes).zip(task.neighbors(self.k)?.iter()) {
            for hit in hits {
                votes[task.classes()[hit.row as usize] as usize] += task.weight(hit.row);
            }
        }
        Ok(Probabilities::from_votes(votes, classes))
    }
}
