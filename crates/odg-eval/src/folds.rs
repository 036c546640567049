use odg_core::{Control, Error, Result, RowId, Seed, parallel};

use crate::data::pick;
use crate::fold::Fold;
use crate::{Data, Split, Splitter};

/// The folds of some rows, ready to be built one at a time.
///
/// Folds made within a fold's training rows see no other rows, so nested cross-validation cannot
/// leak the outer test rows.
pub(crate) struct Folds<'a> {
    data: &'a Data,
    rows: &'a [RowId],
    splits: Vec<Split>,
    /// The splits that were left out, because a side lacked the classes to learn or to score.
    skipped: usize,
    seed: Seed,
    control: Control,
}

impl<'a> Folds<'a> {
    pub fn new(
        data: &'a Data,
        rows: &'a [RowId],
        splitter: Splitter,
        seed: Seed,
        control: &Control,
    ) -> Result<Self> {
        let (classes, groups) = (data.classes_of(rows), data.groups_of(rows));
        let mut splits = splitter.split(&classes, groups.as_deref(), seed.named("split"))?;
        let made = splits.len();
        let usable = |positions: &[RowId]| data.has_contrast(&pick(rows, positions));
        splits.retain(|split| (splitter.pools() || usable(split.test())) && usable(&split.train()));
        if splits.is_empty() || (splitter.pools() && splits.len() < made) {
            let sizes = data.names().iter().zip(data.counts()).filter(|(_, count)| **count > 0);
            let (name, count) = sizes.min_by_key(|(_, count)| **count).ok_or(Error::NoRows)?;
            return Err(Error::Unsupported(format!(
                "these splits cannot both train and test on two classes; \
                 the smallest class, {name}, has {count} of the rows"
            )));
        }
        let skipped = made - splits.len();
        Ok(Self { data, rows, skipped, splits, seed, control: control.silent() })
    }

    /// Folds within the training rows of `fold`.
    pub fn within(fold: &'a Fold<'_>, splitter: Splitter) -> Result<Self> {
        Self::new(fold.data, &fold.train_rows, splitter, fold.seed.named("inner"), &fold.control)
    }

    pub fn len(&self) -> usize {
        self.splits.len()
    }

    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// Test rows over training rows: how much the folds' scores depend on each other.
    pub fn overlap(&self) -> f64 {
        let tested: usize = self.splits.iter().map(|split| split.test().len()).sum();
        tested as f64 / (self.rows.len() * self.len() - tested) as f64
    }

    pub fn fold(&self, index: usize) -> Result<Fold<'a>> {
        let split = &self.splits[index];
        let (train, test) = (pick(self.rows, &split.train()), pick(self.rows, split.test()));
        Fold::new(self.data, train, test, self.seed.child(index as u64), &self.control)
    }
}

/// Maps `jobs` in parallel. Each fits a model, so it is always worth a thread.
pub(crate) fn in_parallel<T: Send, U: Send>(
    jobs: impl IntoIterator<Item = T>,
    run: impl Fn(T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    parallel::try_map(jobs, usize::MAX, run)
}
