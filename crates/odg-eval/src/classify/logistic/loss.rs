use odg_core::{Matrix, RowId};

use super::block::{Block, ROWS, Strip, softmax, strip};
use crate::Task;

/// The penalised log loss of a training set, as a function of a point that the optimiser moves.
///
/// The point holds the coefficients of centred and standardised columns. The minimum is the same
/// model as without that change of variables, but takes far fewer steps to reach.
pub struct Loss {
    blocks: Vec<Block>,
    /// Each row's weight; they sum to 1.
    shares: Vec<Strip>,
    /// Each row's position in `present`.
    labels: Vec<usize>,
    /// The classes that occur in training.
    present: Vec<u32>,
    penalty: f64,
    means: Vec<f64>,
    scales: Vec<f64>,
}

impl Loss {
    pub fn new(task: &Task<'_>, c: f64) -> Self {
        let train = task.train();
        let weights: Vec<_> = (0..train.rows() as RowId).map(|row| task.weight(row)).collect();
        let total: f64 = weights.iter().sum();
        let mut present = task.classes().to_vec();
        present.sort_unstable();
        present.dedup();

        let (mut means, mut variances) = (vec![0.0; train.columns()], vec![0.0; train.columns()]);
        let rows = || train.iter().zip(weights.iter().map(|weight| weight / total));
        for (row, share) in rows() {
            means.iter_mut().zip(row).for_each(|(mean, value)| *mean += share * value);
        }
        for (row, share) in rows() {
            for ((variance, value), mean) in variances.iter_mut().zip(row).zip(&means) {
                *variance += share * (value - mean).powi(2);
            }
        }
        let penalty = 1.0 / (c * total);
        // The loss's curvature is p(1 − p) per unit of variance. This is a typical value.
        let curvature = 0.25 / present.len() as f64;
        Self {
            blocks: Block::all(train),
            shares: weights.chunks(ROWS).map(|of| strip(of.iter().map(|w| w / total))).collect(),
            labels: task.classes().iter().map(|c| present.partition_point(|p| p < c)).collect(),
            scales: variances.iter().map(|v| (v + penalty / curvature).sqrt().recip()).collect(),
            present,
            penalty,
            means,
        }
    }

    /// The number of leading classes whose score is fixed at zero. It is 1 with two classes, which
    /// need only one set of coefficients and are penalised for only one.
    fn pinned(&self) -> usize {
        usize::from(self.present.len() == 2)
    }

    /// The coefficients per class: one for each column, then the intercept.
    fn width(&self) -> usize {
        self.means.len() + 1
    }

    pub fn dimensions(&self) -> usize {
        (self.present.len() - self.pinned()) * self.width()
    }

    fn coefficients(&self, point: &[f64]) -> Vec<f64> {
        let mut coefficients = point.to_vec();
        for class in coefficients.chunks_exact_mut(self.width()) {
            let (slopes, intercept) = class.split_at_mut(self.means.len());
            for ((slope, scale), mean) in slopes.iter_mut().zip(&self.scales).zip(&self.means) {
                *slope *= scale;
                intercept[0] -= *slope * mean;
            }
        }
        coefficients
    }

    #[inline(always)]
    fn probabilities(&self, block: &Block, coefficients: &[f64], classes: &mut [Strip]) {
        let (pinned, free) = classes.split_at_mut(self.pinned());
        pinned.fill([0.0; ROWS]);
        for (scores, coefficients) in free.iter_mut().zip(coefficients.chunks_exact(self.width())) {
            block.scores(coefficients, scores);
        }
        softmax(classes);
    }

    /// The loss at `point`. Its gradient is written to `gradient`.
    pub fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let coefficients = self.coefficients(point);
        gradient.fill(0.0);
        let mut loss =
            pulp::Arch::new().dispatch(Pass { loss: self, coefficients: &coefficients, gradient });
        let width = self.width();
        for (gradient, class) in gradient.chunks_exact_mut(width).zip(coefficients.chunks(width)) {
            for (column, (scale, mean)) in self.scales.iter().zip(&self.means).enumerate() {
                loss += 0.5 * self.penalty * class[column].powi(2);
                let centred = gradient[column] - mean * gradient[width - 1];
                gradient[column] = scale * (centred + self.penalty * class[column]);
            }
        }
        loss
    }

    /// The probability of each of `class_count` classes for each row, under the model at `point`.
    pub fn predict(&self, point: &[f64], rows: Matrix<'_, f64>, class_count: usize) -> Vec<f64> {
        let coefficients = self.coefficients(point);
        let mut classes = vec![[0.0; ROWS]; self.present.len()];
        let mut values = vec![0.0; rows.rows() * class_count];
        for (block, out) in Block::all(rows).iter().zip(values.chunks_mut(ROWS * class_count)) {
            self.probabilities(block, &coefficients, &mut classes);
            for (row, out) in out.chunks_exact_mut(class_count).enumerate() {
                self.present.iter().zip(&classes).for_each(|(&c, p)| out[c as usize] = p[row]);
            }
        }
        values
    }
}

/// One pass over the training rows, compiled for each width of vector register.
struct Pass<'a> {
    loss: &'a Loss,
    coefficients: &'a [f64],
    gradient: &'a mut [f64],
}

impl pulp::WithSimd for Pass<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> f64 {
        let Self { loss, coefficients, gradient } = self;
        let mut classes = vec![[0.0; ROWS]; loss.present.len()];
        let mut total = 0.0;
        let rows = loss.shares.iter().zip(loss.labels.chunks(ROWS));
        for (block, (shares, labels)) in loss.blocks.iter().zip(rows) {
            loss.probabilities(block, coefficients, &mut classes);
            for (row, &label) in labels.iter().enumerate() {
                total -= shares[row] * classes[label][row].ln();
                classes[label][row] -= 1.0;
            }
            let free = classes[loss.pinned()..].iter_mut();
            for (residuals, gradient) in free.zip(gradient.chunks_exact_mut(loss.width())) {
                for row in 0..ROWS {
                    residuals[row] *= shares[row];
                }
                block.add_gradient(residuals, gradient);
            }
        }
        total
    }
}
