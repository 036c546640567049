use odg_core::{Error, Matrix, Result, param::Limits};

use crate::stats::highest;

/// A probability for each row and class.
#[derive(Debug, Clone, PartialEq, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Probabilities {
    /// All values, row after row.
    values: Vec<f64>,
    /// The number of classes.
    classes: usize,
}

impl Probabilities {
    /// Takes rows of `classes` values each, every one from 0 to 1.
    pub fn new(values: Vec<f64>, classes: usize) -> Result<Self> {
        Matrix::new(&values, classes)?;
        values.iter().try_for_each(|&value| {
            Limits::Between(0.0, 1.0).check("probability", value).map(drop)
        })?;
        Ok(Self { values, classes })
    }

    /// Divides each row of votes by its sum. A row with no votes stays at zero.
    pub(crate) fn from_votes(mut values: Vec<f64>, classes: usize) -> Self {
        for row in values.chunks_exact_mut(classes) {
            let total: f64 = row.iter().sum();
            if total > 0.0 {
                row.iter_mut().for_each(|value| *value /= total);
            }
        }
        Self { values, classes }
    }

    /// The rows in order.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.classes)
    }

    /// The most probable class of each row; the first of them in a tie.
    pub fn most_probable(&self) -> Vec<u32> {
        self.decide(&vec![1.0; self.classes])
    }

    /// The class of each row whose probability times its factor is largest.
    pub(crate) fn decide(&self, factors: &[f64]) -> Vec<u32> {
        let decide = |row: &[f64]| highest(row.iter().zip(factors).map(|(p, factor)| p * factor));
        self.rows().map(|row| decide(row) as u32).collect()
    }

    /// Undoes the shift that resampling gives to probabilities.
    ///
    /// A model learns the class shares that it was `trained` on. This rescales its output, by
    /// Bayes' rule, to the `original` shares. Both may be counts or shares, one per class.
    ///
    /// ```
    /// use odg_eval::Probabilities;
    ///
    /// let undecided = Probabilities::new(vec![0.5, 0.5], 2)?;
    /// let corrected = undecided.correct_priors(&[900.0, 900.0], &[900.0, 300.0])?;
    /// assert!((corrected.values()[1] - 0.25).abs() < 1e-12);
    /// # Ok::<(), odg_core::Error>(())
    /// ```
    pub fn correct_priors(&self, trained: &[f64], original: &[f64]) -> Result<Self> {
        Error::check_length("trained class counts", self.classes, trained.len())?;
        Error::check_length("original class counts", self.classes, original.len())?;
        let factor = |(&trained, &original): (&f64, &f64)| {
            let trained = Limits::NonNegative.check("trained", trained)?;
            let original = Limits::NonNegative.check("original", original)?;
            let factor = if trained > 0.0 { original / trained } else { 0.0 };
            Limits::NonNegative.check("original / trained", factor)
        };
        let factors = trained.iter().zip(original).map(factor).collect::<Result<Vec<_>>>()?;
        let votes = self.values.iter().zip(factors.iter().cycle()).map(|(p, factor)| p * factor);
        Ok(Self::from_votes(votes.collect(), self.classes))
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.values.extend(&other.values);
    }
}

/// The number of rows in each of `count` classes.
pub(crate) fn class_counts(classes: &[u32], count: usize) -> Result<Vec<usize>> {
    let mut counts = vec![0; count];
    for &class in classes {
        let unknown = || Error::parameter("class", format_args!("below {count}"), class);
        *counts.get_mut(class as usize).ok_or_else(unknown)? += 1;
    }
    Ok(counts)
}
