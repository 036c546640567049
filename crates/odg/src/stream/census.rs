use odg_core::{Error, Float, Matrix, Ranges, Result};

use super::held::Held;
use super::{Chunk, Streamed};
use crate::Resampler;

/// The first pass: class sizes, column ranges, and the rows of every class that is small enough.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Census<F> {
    pub(super) sizes: Vec<usize>,
    pub(super) names: Vec<String>,
    /// The lowest values, then the highest; empty before the first row.
    extremes: Vec<f64>,
    pub(super) held: Held<F>,
    pub(super) max_rows: usize,
    /// The classes that are known not to need their rows held.
    skipped: Vec<u32>,
    holds_rows: bool,
}

impl<F: Float> Census<F> {
    /// An empty census that holds up to `max_bytes` of minority rows, and as much again of the
    /// majority until that shows itself. It refuses a resampler that cannot run in chunks.
    pub fn new(resampler: &Resampler<F>, columns: usize, max_bytes: usize) -> Result<Self> {
        Matrix::<F>::new(&[], columns)?;
        Ok(Self {
            sizes: Vec::new(),
            names: Vec::new(),
            extremes: Vec::new(),
            held: Held::new(columns),
            max_rows: max_bytes / columns.saturating_mul(size_of::<F>()).saturating_add(12),
            skipped: Vec::new(),
            holds_rows: matches!(resampler.streamed()?, Streamed::Oversample(_)),
        })
    }

    /// Never holds the rows of these classes, for a caller who knows that they will not grow.
    #[must_use]
    pub fn skipping(self, classes: impl IntoIterator<Item = u32>) -> Self {
        Self { skipped: classes.into_iter().collect(), ..self }
    }

    /// Names the classes, in the order of their numbers, for messages and the report.
    #[must_use]
    pub fn with_names(self, names: &[String]) -> Self {
        Self { names: names.to_vec(), ..self }
    }

    /// Scales columns as if they also spanned `ranges`.
    pub fn with_ranges(mut self, ranges: &Ranges) -> Result<Self> {
        self.widen(ranges)?;
        Ok(self)
    }

    /// The number of rows seen of each class.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// Counts a chunk in.
    pub fn add(&mut self, chunk: &Chunk<'_, F>) -> Result<()> {
        self.widen(&Ranges::of(chunk.rows).map_err(|error| chunk.locate(error))?)?;
        for run in chunk.classes.chunk_by(u32::eq) {
            self.count(run[0] as usize, run.len());
        }
        let holds: Vec<bool> = (0..self.sizes.len()).map(|class| self.holds(class)).collect();
        self.held.take(
            chunk,
            (0..chunk.classes.len()).filter(|&row| holds[chunk.classes[row] as usize]).collect(),
        );
        self.let_go()
    }

    /// Counts in the census of other chunks.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.widen(&other.ranges())?;
        other.sizes.iter().enumerate().for_each(|(class, &rows)| self.count(class, rows));
        self.skipped.extend(
            other.skipped.iter().filter(|class| !self.skipped.contains(class)).collect::<Vec<_>>(),
        );
        self.held.append(&other.held)?;
        self.let_go()
    }

    pub(super) fn ranges(&self) -> Ranges {
        let mut ranges = Ranges::empty(self.held.columns);
        self.extremes.chunks(self.held.columns).for_each(|row| ranges.include(row));
        ranges
    }

    /// Whether all rows of `class` are held.
    pub(super) fn holds(&self, class: usize) -> bool {
        self.holds_rows
            && self.sizes[class] <= self.max_rows
            && !self.skipped.contains(&(class as u32))
    }

    pub(super) fn too_large(&self) -> Error {
        Error::Unsupported(format!(
            "the classes to oversample must fit in memory together, and the limit allows {} rows of them",
            self.max_rows
        ))
    }

    fn count(&mut self, class: usize, rows: usize) {
        self.sizes.resize(self.sizes.len().max(class + 1), 0);
        self.sizes[class] += rows;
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
    fn let_go(&mut self) -> Result<()> {
        let holds: Vec<bool> = (0..self.sizes.len()).map(|class| self.holds(class)).collect();
        let rows: usize =
            self.sizes.iter().zip(&holds).filter(|(_, holds)| **holds).map(|(size, _)| size).sum();
        if rows < self.held.len() {
            self.held.keep(|held, row| holds[held.classes[row] as usize]);
        }
        if rows > self.max_rows.saturating_mul(2) { Err(self.too_large()) } else { Ok(()) }
    }
}
