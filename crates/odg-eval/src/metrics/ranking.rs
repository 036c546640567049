use odg_core::{Error, Result};

/// How well scores put one class ahead of the rest, at every threshold.
///
/// ```
/// use odg_eval::Ranking;
///
/// let ranking = Ranking::new([(0.1, false), (0.4, false), (0.35, true), (0.8, true)])?;
/// assert_eq!(ranking.auc(), 0.75);
/// # Ok::<(), odg_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Ranking {
    /// The negative and positive rows at or above each distinct score, highest score first.
    steps: Vec<(f64, f64)>,
    negatives: f64,
    positives: f64,
}

impl Ranking {
    /// Takes each row's score and whether it is positive. Both kinds of row must occur.
    pub fn new(rows: impl IntoIterator<Item = (f64, bool)>) -> Result<Self> {
        let mut rows = Vec::from_iter(rows);
        if rows.iter().any(|(score, _)| score.is_nan()) {
            return Err(Error::parameter("score", "a number", f64::NAN));
        }
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut negatives, mut positives) = (0.0, 0.0);
        let step = |tied: &[(f64, bool)]| {
            let found = tied.iter().filter(|(_, positive)| *positive).count();
            positives += found as f64;
            negatives += (tied.len() - found) as f64;
            (negatives, positives)
        };
        let steps = rows.chunk_by(|a, b| a.0 == b.0).map(step).collect();
        if negatives == 0.0 || positives == 0.0 {
            return Err(Error::Unsupported("a curve needs positive and negative rows".to_owned()));
        }
        Ok(Self { steps, negatives, positives })
    }

    /// The ROC curve from (0, 0) to (1, 1), as (false positive rate, true positive rate).
    pub fn roc(&self) -> Vec<(f64, f64)> {
        let rates = self.steps.iter().map(|(n, p)| (n / self.negatives, p / self.positives));
        std::iter::once((0.0, 0.0)).chain(rates).collect()
    }

    /// The area under the ROC curve. A tie counts as half.
    pub fn auc(&self) -> f64 {
        self.roc().windows(2).map(|w| (w[1].0 - w[0].0) * (w[1].1 + w[0].1) / 2.0).sum()
    }

    /// The precision-recall curve from (0, 1), as (recall, precision).
    pub fn precision_recall(&self) -> Vec<(f64, f64)> {
        let points = self.steps.iter().map(|(n, p)| (p / self.positives, p / (n + p)));
        std::iter::once((0.0, 1.0)).chain(points).collect()
    }

    /// The mean precision at which positive rows are found, with no interpolation.
    pub fn average_precision(&self) -> f64 {
        self.precision_recall().windows(2).map(|w| (w[1].0 - w[0].0) * w[1].1).sum()
    }
}
