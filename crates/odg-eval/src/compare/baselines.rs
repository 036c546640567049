//! What one can do about imbalance without resampling. Every method has to beat these.

use std::sync::Arc;

use odg_core::Result;

use crate::fold::Fold;
use crate::folds::Folds;
use crate::stats::highest;
use crate::{Classifier, Metric, Predictions, Splitter};

/// The methods that start every comparison: no resampling, class weights and a moved threshold.
pub const BASELINES: [&str; 3] = ["none", "class-weights", "threshold"];

const INNER_FOLDS: usize = 3;
/// Probabilities are divided by a power of their class's size. At 0 the threshold stays where it
/// is, and at 1 it lies at the class's share of the rows.
const POWERS: [f64; 13] = [1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.0, 1.15, 1.3];

/// The predictions of each of [`BASELINES`] with each classifier.
pub(super) fn predict(
    fold: &Fold<'_>,
    classifiers: &[Arc<dyn Classifier>],
    metrics: &[Metric],
) -> Result<[Vec<Predictions>; 3]> {
    let counts = &fold.counts;
    // The weights sum to the number of rows, so a penalty keeps its strength.
    let share = fold.train.classes.len() as f64 / counts.iter().filter(|&&n| n > 0).count() as f64;
    let weight = |&class: &u32| share / counts[class as usize] as f64;
    let weights: Vec<_> = fold.train.classes.iter().map(weight).collect();

    let scaled = fold.scale(fold.train.clone());
    let task = fold.task(&scaled)?;
    let plain = fold.predict_all(&task, classifiers)?;
    let weighted = fold.predict_all(&task.weighted(&weights)?, classifiers)?;
    let mut moved = plain.clone();
    for (predictions, power) in moved.iter_mut().zip(powers(fold, classifiers, metrics)?) {
        predictions.reweight(&factors(counts, power));
    }
    Ok([plain, weighted, moved])
}

fn factors(counts: &[usize], power: f64) -> Vec<f64> {
    counts.iter().map(|&count| (count.max(1) as f64).powf(-power)).collect()
}

/// For each classifier, the power that scores best in a cross-validation of the training rows.
fn powers(
    fold: &Fold<'_>,
    classifiers: &[Arc<dyn Classifier>],
    metrics: &[Metric],
) -> Result<Vec<f64>> {
    let metrics: Vec<_> = metrics.iter().filter(|metric| metric.uses_threshold()).collect();
    let splits =
        Folds::within(fold, Splitter::k_fold(INNER_FOLDS)?).ok().filter(|_| !metrics.is_empty());
    let Some(splits) = splits else { return Ok(vec![POWERS[0]; classifiers.len()]) };

    let mut merits = vec![[0.0; POWERS.len()]; classifiers.len()];
    for index in 0..splits.len() {
        let inner = splits.fold(index)?;
        let predictions = inner.fit(inner.train.clone(), classifiers)?;
        for (merits, mut predictions) in merits.iter_mut().zip(predictions) {
            for (merit, power) in merits.iter_mut().zip(POWERS) {
                predictions.reweight(&factors(&fold.counts, power));
                for &&metric in &metrics {
                    *merit += predictions.score(metric, fold.data.positive())?;
                }
            }
        }
    }
    Ok(merits.into_iter().map(|merits| POWERS[highest(merits)]).collect())
}
