//! Tests that tell a real difference between methods from noise.

use odg_core::{Error, Result, param::Limits};
use statrs::function::beta::checked_beta_reg;
use statrs::function::gamma::checked_gamma_ur;

/// A difference with a p-value below this is called real.
pub const SIGNIFICANCE: f64 = 0.05;

/// The mean of some scores, and how far they scatter.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation; 0 for a single score.
    pub std: f64,
}

impl Spread {
    /// Summarises `scores`. With none, the mean is NaN.
    pub fn of(scores: &[f64]) -> Self {
        let count = scores.len() as f64;
        let mean = scores.iter().sum::<f64>() / count;
        let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
        Self { mean, std: (squares / (count - 1.0).max(1.0)).sqrt() }
    }
}

/// How far one method's scores lie above another's on the same folds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Difference {
    /// The mean difference.
    pub mean: f64,
    /// Its standard error.
    pub error: f64,
    /// The two-sided p-value; 1 if there is only one pair.
    pub p: f64,
}

impl Difference {
    /// The paired t-test of `a` against `b`, with Nadeau and Bengio's correction.
    ///
    /// Folds share training rows, so the plain test finds differences that are not there.
    /// `overlap` is the number of test rows over the number of training rows, or 0 for pairs
    /// that are independent.
    pub fn paired(a: &[f64], b: &[f64], overlap: f64) -> Result<Self> {
        Error::check_length("paired scores", a.len(), b.len())?;
        check_scores(a)?;
        check_scores(b)?;
        let overlap = Limits::NonNegative.check("overlap", overlap)?;
        let differences: Vec<_> = a.iter().zip(b).map(|(a, b)| a - b).collect();
        let (Spread { mean, std }, pairs) = (Spread::of(&differences), a.len() as f64);
        let error = std * (1.0 / pairs + overlap).sqrt();
        let freedom = pairs - 1.0;
        let x = freedom / (freedom + (mean / error).powi(2));
        // The tail is undefined for one pair and for equal scores: neither is evidence.
        Ok(Self { mean, error, p: checked_beta_reg(freedom / 2.0, 0.5, x).unwrap_or(1.0) })
    }

    /// Whether the difference is more than noise.
    pub fn is_real(&self) -> bool {
        self.p < SIGNIFICANCE
    }
}

/// Adjusts p-values for multiple comparisons, by Holm's method.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (p_values.to_vec(), 0.0f64);
    for (done, &test) in order.iter().enumerate() {
        floor = floor.max(p_values[test] * (order.len() - done) as f64).min(1.0);
        adjusted[test] = floor;
    }
    adjusted
}

/// Friedman's test of whether methods rank alike over several data sets.
#[derive(Debug, Clone, PartialEq)]
pub struct Friedman {
    /// Each method's mean rank. The highest score has rank 1, and ties share their ranks.
    pub mean_ranks: Vec<f64>,
    /// The chi-squared statistic, corrected for ties.
    pub statistic: f64,
    /// The chance of ranks this uneven if no method were better than another.
    pub p: f64,
}

impl Friedman {
    /// Takes, for each data set, the score of each method.
    pub fn new(scores: &[Vec<f64>]) -> Result<Self> {
        let methods = scores.first().ok_or(Error::NoRows)?.len();
        let (sets, middle) = (scores.len() as f64, (methods as f64 + 1.0) / 2.0);
        let (mut mean_ranks, mut scatter) = (vec![0.0; methods], 0.0);
        for set in scores {
            Error::check_length("scores", methods, set.len())?;
            check_scores(set)?;
            for (total, score) in mean_ranks.iter_mut().zip(set) {
                let ahead = set.iter().filter(|other| *other > score).count() as f64;
                let tied = set.iter().filter(|other| *other == score).count() as f64;
                let rank = ahead + (tied + 1.0) / 2.0;
                *total += rank;
                scatter += (rank - middle).powi(2);
            }
        }
        mean_ranks.iter_mut().for_each(|total| *total /= sets);
        let between: f64 = mean_ranks.iter().map(|rank| (sets * (rank - middle)).powi(2)).sum();
        let freedom = methods as f64 - 1.0;
        let statistic = if scatter > 0.0 { freedom * between / scatter } else { 0.0 };
        let p = checked_gamma_ur(freedom / 2.0, statistic / 2.0).unwrap_or(1.0);
        Ok(Self { mean_ranks, statistic, p })
    }
}

/// The position of the highest value; the first of them in a tie.
pub(crate) fn highest(values: impl IntoIterator<Item = f64>) -> usize {
    let higher = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.into_iter().enumerate().reduce(higher).map_or(0, |(position, _)| position)
}

fn check_scores(scores: &[f64]) -> Result<()> {
    match scores.iter().find(|score| !score.is_finite()) {
        Some(score) => Err(Error::parameter("score", "finite", score)),
        None if scores.is_empty() => Err(Error::NoRows),
        None => Ok(()),
    }
}
