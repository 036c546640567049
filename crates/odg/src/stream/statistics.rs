use std::collections::BTreeSet;

use odg_core::{Error, Float, Matrix, Ranges, Result};

use super::Chunk;
use super::held::Rows;
use crate::{Resampler, Streamed};

/// The first pass: class sizes, column ranges, and the rows of every class that is small enough.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct ClassStatistics<F> {
    pub(super) sizes: Vec<usize>,
    pub(super) names: Vec<String>,
    /// The lowest values, then the highest; empty before the first row.
    extremes: Vec<f64>,
    pub(super) held: Rows<F>,
    pub(super) max_rows: usize,
    /// The classes that were counted without their rows.
    incomplete: BTreeSet<usize>,
    holds_rows: bool,
}

impl<F: Float> ClassStatistics<F> {
    /// Empty statistics. They hold up to `max_bytes` of minority rows, and as much again of classes
    /// not yet known to be too large. Fails if the resampler cannot run in chunks.
    pub fn new(resampler: &Resampler<F>, columns: usize, max_bytes: usize) -> Result<Self> {
        Matrix::<F>::new(&[], columns)?;
        Ok(Self {
            sizes: Vec::new(),
            names: Vec::new(),
            extremes: Vec::new(),
            held: Rows::new(columns),
            max_rows: max_bytes / columns.saturating_mul(size_of::<F>()).saturating_add(12),
            incomplete: BTreeSet::new(),
            holds_rows: matches!(resampler.streamed()?, Streamed::Oversample(_)),
        })
    }

    /// Fills empty statistics from minority rows that the caller has already gathered. For each of
    /// `rows`, `members` has its number in the whole input and its class. `sizes` and `ranges` are
    /// those of the whole input.
    pub fn with_minority(
        mut self,
        rows: Matrix<'_, F>,
        members: &[(u64, u32)],
        sizes: Vec<usize>,
        ranges: &Ranges,
    ) -> Result<Self> {
        let (numbers, classes): (Vec<u64>, Vec<u32>) = members.iter().copied().unzip();
        self.add(&Chunk::new(0, rows, &classes)?)?;
        if self.held.len() != numbers.len() {
            return Err(self.too_large());
        }
        self.sizes.resize(self.sizes.len().max(sizes.len()), 0);
        Error::check_length("class sizes", self.sizes.len(), sizes.len())?;
        self.incomplete =
            (0..sizes.len()).filter(|&class| self.sizes[class] != sizes[class]).collect();
        (self.held.numbers, self.sizes) = (numbers, sizes);
        self.widen(ranges)?;
        Ok(self)
    }

    /// Names the classes, in the order of their numbers, for messages and the report.
    pub fn with_names(self, names: &[String]) -> Self {
        Self { names: names.to_vec(), ..self }
    }

    /// The number of rows seen of each class.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// Adds a chunk to the statistics.
    pub fn add(&mut self, chunk: &Chunk<'_, F>) -> Result<()> {
        self.check()?;
        self.widen(&Ranges::of(chunk.rows).map_err(|error| chunk.locate(error))?)?;
        for run in chunk.classes.chunk_by(u32::eq) {
            self.count(run[0] as usize, run.len());
        }
        let holds: Vec<bool> = (0..self.sizes.len()).map(|class| self.holds(class)).collect();
        let rows = (0..chunk.classes.len()).filter(|&row| holds[chunk.classes[row] as usize]);
        self.held.take(chunk, rows.collect());
        self.drop_large_classes()
    }

    /// Merges in the statistics of other chunks.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.check().and(other.check())?;
        self.widen(&other.ranges())?;
        other.sizes.iter().enumerate().for_each(|(class, &rows)| self.count(class, rows));
        self.incomplete.extend(&other.incomplete);
        self.held.append(&other.held)?;
        self.drop_large_classes()
    }

    /// Checks that the fields are consistent, as the statistics may have been deserialised.
    pub(super) fn check(&self) -> Result<()> {
        Matrix::new(&self.extremes, self.held.columns)?;
        self.held.check(self.held.columns, self.sizes.len())
    }

    pub(super) fn ranges(&self) -> Ranges {
        let mut ranges = Ranges::empty(self.held.columns);
        self.extremes.chunks(self.held.columns).for_each(|row| ranges.include(row));
        ranges
    }

    /// Whether all rows of `class` are held.
    pub(super) fn holds(&self, class: usize) -> bool {
        self.holds_rows && self.sizes[class] <= self.max_rows && !self.incomplete.contains(&class)
    }

    pub(super) fn too_large(&self) -> Error {
        Error::Unsupported(format!(
            "the classes to oversample must fit in memory together, and the limit allows {} rows of them",
            self.max_rows
        ))
    }

    fn count(&mut self, class: usize, rows: usize) {
        self.sizes.resize(self.sizes.len().max(class + 1), 0);
        self.sizes[class] = self.sizes[class].saturating_add(rows);
    }

    fn widen(&mut self, by: &Ranges) -> Result<()> {
        let mut ranges = self.ranges();
        ranges.merge(by)?;
        if ranges.low() <= ranges.high() {
            self.extremes = [ranges.low(), ranges.high()].concat();
        }
        Ok(())
    }

    /// Drops the rows of classes that have outgrown the limit.
    fn drop_large_classes(&mut self) -> Result<()> {
        let holds: Vec<bool> = (0..self.sizes.len()).map(|class| self.holds(class)).collect();
        let rows: usize =
            self.sizes.iter().zip(&holds).filter(|(_, holds)| **holds).map(|(size, _)| size).sum();
        if rows < self.held.len() {
            self.held.keep(|held, row| holds[held.classes[row] as usize]);
        }
        if rows > self.max_rows.saturating_mul(2) { Err(self.too_large()) } else { Ok(()) }
    }
}
