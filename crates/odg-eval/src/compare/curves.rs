use odg_core::Result;

use crate::Predictions;

/// ROC and precision-recall curves, averaged over folds and, with no positive class, over classes.
#[derive(Debug, Clone, PartialEq)]
pub struct Curves {
    /// (false positive rate, true positive rate).
    pub roc: Vec<(f64, f64)>,
    /// (recall, precision).
    pub precision_recall: Vec<(f64, f64)>,
}

const STEPS: u32 = 100;

impl Curves {
    pub(super) fn of(predictions: &Predictions, positive: Option<u32>) -> Result<Self> {
        let of_class = |class| {
            let ranking = predictions.ranking(class)?;
            let (roc, precision) = (ranking.roc(), ranking.precision_recall());
            let true_rate = |x: f64| match roc[roc.partition_point(|point| point.0 <= x) - 1..] {
                [(x0, y0), (x1, y1), ..] => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
                _ => 1.0,
            };
            // Precision cannot be interpolated along a line: it holds until the next recall.
            let precision = |x: f64| precision[precision.partition_point(|p| p.0 < x).max(1)].1;
            Ok(Self { roc: sample(true_rate), precision_recall: sample(precision) })
        };
        let curves = predictions.scored(positive).into_iter().map(of_class);
        Ok(Self::mean(&curves.collect::<Result<Vec<_>>>()?))
    }

    pub(super) fn mean(all: &[Self]) -> Self {
        let mean = |curve: fn(&Self) -> &[(f64, f64)]| {
            let step = |x: f64| (x * f64::from(STEPS)).round() as usize;
            sample(|x| all.iter().map(|one| curve(one)[step(x)].1).sum::<f64>() / all.len() as f64)
        };
        Self { roc: mean(|one| &one.roc), precision_recall: mean(|one| &one.precision_recall) }
    }
}

fn sample(curve: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS)).map(|x| (x, curve(x))).collect()
}
