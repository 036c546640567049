use odg_core::{Error, Result};

use crate::probabilities::class_counts;

/// How often each class was taken for each other, and the scores that follow from it.
///
/// A ratio with nothing to divide by is 0. Means over classes cover the classes that occur among
/// the actual ones, so a class missing from a test fold does not drag them down.
///
/// ```
/// use odg_eval::Confusion;
///
/// let confusion = Confusion::new(&[0, 0, 0, 1], &[0, 0, 1, 1], 2)?;
/// assert_eq!((confusion.precision(1), confusion.recall(1)), (0.5, 1.0));
/// assert_eq!(confusion.macro_mean(Confusion::precision), 0.75);
/// # Ok::<(), odg_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Confusion {
    cells: Vec<usize>,
    actual: Vec<usize>,
    predicted: Vec<usize>,
}

impl Confusion {
    /// The most classes that can be evaluated.
    pub const MAX_CLASSES: usize = 2_000;

    /// Counts predictions of classes numbered below `classes`.
    pub fn new(actual: &[u32], predicted: &[u32], classes: usize) -> Result<Self> {
        Error::check_length("predictions", actual.len(), predicted.len())?;
        Self::check_classes(classes)?;
        if actual.is_empty() {
            return Err(Error::NoRows);
        }
        let mut confusion = Self {
            cells: vec![0; classes * classes],
            actual: class_counts(actual, classes)?,
            predicted: class_counts(predicted, classes)?,
        };
        for (&actual, &predicted) in actual.iter().zip(predicted) {
            confusion.cells[actual as usize * classes + predicted as usize] += 1;
        }
        Ok(confusion)
    }

    pub(crate) fn check_classes(classes: usize) -> Result<()> {
        let limit = Self::MAX_CLASSES;
        if classes <= limit {
            return Ok(());
        }
        Err(Error::Unsupported(format!("{classes} classes are more than the limit of {limit}")))
    }

    /// The matrix: a row for each actual class, a column for each predicted one.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, usize> {
        self.cells.chunks_exact(self.actual.len())
    }

    /// The share of rows that were predicted correctly.
    pub fn accuracy(&self) -> f64 {
        self.present().map(|class| self.tally(class).correct).sum::<f64>() / self.total()
    }

    /// The mean of the recalls.
    pub fn balanced_accuracy(&self) -> f64 {
        self.macro_mean(Self::recall)
    }

    /// The share of the rows predicted as `class` that have it.
    pub fn precision(&self, class: u32) -> f64 {
        let tally = self.tally(class);
        ratio(tally.correct, tally.predicted)
    }

    /// The share of the rows of `class` that were found.
    pub fn recall(&self, class: u32) -> f64 {
        let tally = self.tally(class);
        ratio(tally.correct, tally.actual)
    }

    /// The harmonic mean of precision and recall, with recall `beta` times as important.
    pub fn f_beta(&self, class: u32, beta: f64) -> f64 {
        let (tally, weight) = (self.tally(class), beta * beta);
        ratio((1.0 + weight) * tally.correct, weight * tally.actual + tally.predicted)
    }

    /// The mean of a score per class.
    pub fn macro_mean(&self, score: impl Fn(&Self, u32) -> f64) -> f64 {
        self.present().map(|class| score(self, class)).sum::<f64>() / self.present().count() as f64
    }

    /// mGM: the geometric mean of the recalls. It is 0 if any class is never found.
    pub fn geometric_mean(&self) -> f64 {
        self.macro_mean(|confusion, class| confusion.recall(class).ln()).exp()
    }

    /// CBA: the mean over classes of the smaller of precision and recall.
    pub fn class_balance_accuracy(&self) -> f64 {
        self.macro_mean(|confusion, class| confusion.precision(class).min(confusion.recall(class)))
    }

    /// Matthews' correlation coefficient, for any number of classes.
    pub fn mcc(&self) -> f64 {
        let spread = |counts| 1.0 - self.chance(counts, counts);
        let above_chance = self.accuracy() - self.chance(&self.actual, &self.predicted);
        ratio(above_chance, (spread(&self.actual) * spread(&self.predicted)).sqrt())
    }

    /// Cohen's kappa.
    pub fn kappa(&self) -> f64 {
        let chance = self.chance(&self.actual, &self.predicted);
        ratio(self.accuracy() - chance, 1.0 - chance)
    }

    /// How often independent draws from two sets of class counts agree.
    fn chance(&self, a: &[usize], b: &[usize]) -> f64 {
        a.iter().zip(b).map(|(&a, &b)| a as f64 * b as f64).sum::<f64>() / self.total().powi(2)
    }

    fn total(&self) -> f64 {
        self.actual.iter().sum::<usize>() as f64
    }

    fn present(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.actual).filter(|(_, count)| **count > 0).map(|(class, _)| class)
    }

    fn tally(&self, class: u32) -> Tally {
        let class = class as usize;
        self.rows().nth(class).map_or_else(Tally::default, |row| Tally {
            correct: row[class] as f64,
            actual: self.actual[class] as f64,
            predicted: self.predicted[class] as f64,
        })
    }
}

#[derive(Default)]
struct Tally {
    correct: f64,
    actual: f64,
    predicted: f64,
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
