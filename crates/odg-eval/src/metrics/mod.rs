mod confusion;
mod ranking;

use std::collections::BTreeSet;

pub use confusion::Confusion;
use odg_core::{Error, Result};
pub use ranking::Ranking;

use crate::Probabilities;
use crate::probabilities::class_counts;

odg_core::choice! {
    /// A score for predictions. A per-class score, such as F1, is that of the positive class if
    /// there is one, and otherwise the mean over classes.
    pub enum Metric {
        /// The share of correct predictions.
        Accuracy = "accuracy",
        /// The mean of the recalls.
        BalancedAccuracy = "balanced-accuracy",
        /// The share of a class's predictions that are right.
        Precision = "precision",
        /// The share of a class's rows that are found.
        Recall = "recall",
        /// The harmonic mean of precision and recall.
        F1 = "f1",
        /// F-beta with recall twice as important as precision.
        F2 = "f2",
        /// The mean F1 of all classes, even if one is positive.
        MacroF1 = "macro-f1",
        /// The area under the ROC curve of a class against the rest.
        Auc = "auc",
        /// The summary of the precision-recall curve of a class against the rest.
        AveragePrecision = "average-precision",
        /// Matthews' correlation coefficient.
        Mcc = "mcc",
        /// Cohen's kappa.
        Kappa = "kappa",
        /// The geometric mean of the recalls.
        Mgm = "mgm",
        /// Class balance accuracy.
        Cba = "cba",
        /// The mean squared error of the probabilities. Lower is better.
        Brier = "brier",
    }
}

impl Metric {
    /// A `value` of this metric, turned so that higher is better and 1 is perfect.
    pub fn merit(self, value: f64) -> f64 {
        if self == Self::Brier { 1.0 - value } else { value }
    }

    /// Whether the score depends on the decisions, rather than on the probabilities alone.
    pub(crate) fn uses_threshold(self) -> bool {
        !matches!(self, Self::Auc | Self::AveragePrecision | Self::Brier)
    }
}

/// A model's predictions for some rows, with the rows' true classes.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    actual: Vec<u32>,
    decided: Vec<u32>,
    probabilities: Probabilities,
}

impl Predictions {
    /// Predicts the most probable class of each row.
    pub fn new(actual: &[u32], probabilities: Probabilities) -> Result<Self> {
        Error::check_length("rows of probabilities", actual.len(), probabilities.rows().len())?;
        class_counts(actual, probabilities.classes())?;
        Ok(Self { actual: actual.to_vec(), decided: probabilities.most_probable(), probabilities })
    }

    /// Predicts the classes again, with each class's probability multiplied by its factor.
    pub(crate) fn reweight(&mut self, factors: &[f64]) {
        self.decided = self.probabilities.decide(factors);
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.actual.extend(&other.actual);
        self.decided.extend(&other.decided);
        self.probabilities.append(&other.probabilities);
    }

    /// The classes that curves are drawn for: the positive one, or else all that occur.
    pub(crate) fn scored(&self, positive: Option<u32>) -> BTreeSet<u32> {
        positive.map_or_else(|| self.actual.iter().copied().collect(), |class| [class].into())
    }

    /// The confusion matrix.
    pub fn confusion(&self) -> Result<Confusion> {
        Confusion::new(&self.actual, &self.decided, self.probabilities.classes())
    }

    /// How the probability of `class` ranks its rows against the rest.
    pub fn ranking(&self, class: u32) -> Result<Ranking> {
        let score = |row: &[f64]| row.get(class as usize).copied().unwrap_or(0.0);
        let rows = self.probabilities.rows().zip(&self.actual);
        Ranking::new(rows.map(|(row, &actual)| (score(row), actual == class)))
    }

    /// The value of `metric`. With no `positive` class, scores of one class are averaged.
    pub fn score(&self, metric: Metric, positive: Option<u32>) -> Result<f64> {
        let confusion = self.confusion()?;
        let per_class = |score: &dyn Fn(&Confusion, u32) -> f64| match positive {
            Some(class) => score(&confusion, class),
            None => confusion.macro_mean(score),
        };
        let ranked = |score: fn(&Ranking) -> f64| {
            let classes = self.scored(positive);
            let scores = classes.iter().map(|&class| Ok(score(&self.ranking(class)?)));
            Ok::<_, Error>(scores.sum::<Result<f64>>()? / classes.len() as f64)
        };
        Ok(match metric {
            Metric::Accuracy => confusion.accuracy(),
            Metric::BalancedAccuracy => confusion.balanced_accuracy(),
            Metric::Precision => per_class(&Confusion::precision),
            Metric::Recall => per_class(&Confusion::recall),
            Metric::F1 => per_class(&|confusion, class| confusion.f_beta(class, 1.0)),
            Metric::F2 => per_class(&|confusion, class| confusion.f_beta(class, 2.0)),
            Metric::MacroF1 => {
                confusion.macro_mean(|confusion, class| confusion.f_beta(class, 1.0))
            }
            Metric::Auc => ranked(Ranking::auc)?,
            Metric::AveragePrecision => ranked(Ranking::average_precision)?,
            Metric::Mcc => confusion.mcc(),
            Metric::Kappa => confusion.kappa(),
            Metric::Mgm => confusion.geometric_mean(),
            Metric::Cba => confusion.class_balance_accuracy(),
            Metric::Brier => self.brier(),
        })
    }

    fn brier(&self) -> f64 {
        let error = |(row, &actual): (&[f64], &u32)| -> f64 {
            (0..).zip(row).map(|(class, p)| (p - f64::from(class == actual)).powi(2)).sum()
        };
        let total: f64 = self.probabilities.rows().zip(&self.actual).map(error).sum();
        // With two classes the second error repeats the first, and by convention is not counted.
        let repeats = if self.probabilities.classes() == 2 { 2.0 } else { 1.0 };
        total / repeats / self.actual.len() as f64
    }
}
