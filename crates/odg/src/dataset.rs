use std::collections::BTreeMap;

use odg_core::{Error, Float, Matrix, Ranges, Result};

/// Labels of any ordered type, as class numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Classes<L> {
    /// The distinct labels in sorted order. A label's position is its class number.
    pub labels: Vec<L>,
    /// Each row's class number.
    pub numbers: Vec<u32>,
}

impl<L: Ord + Clone> Classes<L> {
    /// Numbers the distinct `labels`.
    pub fn of(labels: &[L]) -> Self {
        let mut seen = BTreeMap::new();
        let mut previous = None;
        let number = |label| match previous {
            Some((same, number)) if same == label => number,
            _ => {
                let next = seen.len() as u32;
                previous.insert((label, *seen.entry(label).or_insert(next))).1
            }
        };
        let mut numbers: Vec<u32> = labels.iter().map(number).collect();
        let mut ranks = vec![0; seen.len()];
        seen.values().zip(0..).for_each(|(&number, rank)| ranks[number as usize] = rank);
        numbers.iter_mut().for_each(|number| *number = ranks[*number as usize]);
        Self { labels: seen.into_keys().cloned().collect(), numbers }
    }
}

/// Finite rows, each with a class number.
#[derive(Debug, Clone)]
pub struct Dataset<'a, F> {
    pub(crate) matrix: Matrix<'a, F>,
    pub(crate) classes: &'a [u32],
    pub(crate) ranges: Ranges,
    pub(crate) sizes: Vec<usize>,
    pub(crate) names: Vec<String>,
}

impl<'a, F: Float> Dataset<'a, F> {
    /// Class numbers must be below this.
    pub const MAX_CLASSES: usize = 100_000;

    /// Checks and measures the rows. A class number may be unused.
    pub fn new(matrix: Matrix<'a, F>, classes: &'a [u32]) -> Result<Self> {
        Error::check_length("labels", matrix.rows(), classes.len())?;
        if classes.is_empty() {
            return Err(Error::NoRows);
        }
        let count = Self::count_classes(classes)?;
        let mut sizes = vec![0; count];
        classes.chunk_by(u32::eq).for_each(|run| sizes[run[0] as usize] += run.len());
        let names = (0..count).map(|class| class.to_string()).collect();
        Ok(Self { matrix, classes, ranges: Ranges::of(matrix)?, sizes, names })
    }

    pub(crate) fn count_classes(classes: &[u32]) -> Result<usize> {
        match classes.iter().copied().max().map_or(0, |last| last as usize + 1) {
            count if count <= Self::MAX_CLASSES => Ok(count),
            count => Err(Error::parameter(
                "number of classes",
                format!("at most {}", Self::MAX_CLASSES),
                count,
            )),
        }
    }

    /// Scales columns as if they also spanned `ranges`.
    pub fn with_ranges(mut self, ranges: Ranges) -> Result<Self> {
        self.ranges.merge(&ranges)?;
        Ok(self)
    }

    /// Names the classes, in the order of their numbers, for messages and the report.
    #[must_use]
    pub fn with_names(mut self, names: &[String]) -> Self {
        self.names.iter_mut().zip(names).for_each(|(name, given)| name.clone_from(given));
        self
    }

    /// The rows.
    pub fn matrix(&self) -> Matrix<'a, F> {
        self.matrix
    }

    /// Each row's class number.
    pub fn classes(&self) -> &'a [u32] {
        self.classes
    }

    /// The number of rows in each class.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The ranges that columns are scaled by.
    pub fn ranges(&self) -> &Ranges {
        &self.ranges
    }
}
