//! The arithmetic of logistic regression, on blocks of rows that fit the first-level cache.
//!
//! Loops run along the rows of a block in a fixed order, so they vectorise at any register width
//! and give the same bits at each.

use odg_core::Matrix;

pub const ROWS: usize = 128;
const LANES: usize = 16;

/// A value for each row of a block.
pub type Strip = [f64; ROWS];

/// Up to [`ROWS`] rows by column. Each column is stored in whichever form is cheaper in this block,
/// so real one-hot rows stay sparse next to interpolated ones.
pub struct Block {
    dense: Vec<(usize, Strip)>,
    /// Column, row and value.
    sparse: Vec<(u32, u8, f64)>,
}

impl Block {
    pub fn all(matrix: Matrix<'_, f64>) -> Vec<Self> {
        let columns = matrix.columns();
        matrix.values().chunks(ROWS * columns).map(|rows| Self::new(rows, columns)).collect()
    }

    fn new(rows: &[f64], columns: usize) -> Self {
        let mut block = Self { dense: Vec::new(), sparse: Vec::new() };
        for column in 0..columns {
            let strip = strip(rows[column..].iter().step_by(columns).copied());
            let filled = (0..=u8::MAX).zip(strip).filter(|(_, value)| *value != 0.0);
            if filled.clone().count() > ROWS / 16 {
                block.dense.push((column, strip));
            } else {
                block.sparse.extend(filled.map(|(row, value)| (column as u32, row, value)));
            }
        }
        block
    }

    /// Each row's linear score. The last coefficient is the intercept.
    #[inline(always)]
    pub fn scores(&self, coefficients: &[f64], scores: &mut Strip) {
        let mut sums = [coefficients[coefficients.len() - 1]; ROWS];
        for (column, values) in &self.dense {
            let coefficient = coefficients[*column];
            for row in 0..ROWS {
                sums[row] += coefficient * values[row];
            }
        }
        *scores = sums;
        for &(column, row, value) in &self.sparse {
            scores[usize::from(row)] += coefficients[column as usize] * value;
        }
    }

    /// Adds each row, times its residual, to `gradient`.
    #[inline(always)]
    pub fn add_gradient(&self, residuals: &Strip, gradient: &mut [f64]) {
        for (column, values) in &self.dense {
            gradient[*column] += dot(values, residuals);
        }
        for &(column, row, value) in &self.sparse {
            gradient[column as usize] += residuals[usize::from(row)] * value;
        }
        gradient[gradient.len() - 1] += dot(&[1.0; ROWS], residuals);
    }
}

/// Pads `values` with zeros.
pub fn strip(values: impl Iterator<Item = f64>) -> Strip {
    let mut strip = [0.0; ROWS];
    strip.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    strip
}

#[inline(always)]
fn dot(a: &Strip, b: &Strip) -> f64 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    let mut sum = 0.0;
    for lane in 0..LANES / 2 {
        sum += lanes[lane] + lanes[lane + LANES / 2];
    }
    sum
}

/// Turns a strip of scores per class into probabilities.
#[inline(always)]
pub fn softmax(classes: &mut [Strip]) {
    let mut highest = [f64::MIN; ROWS];
    for scores in classes.iter() {
        for row in 0..ROWS {
            highest[row] = if scores[row] > highest[row] { scores[row] } else { highest[row] };
        }
    }
    let mut totals = [0.0; ROWS];
    for scores in classes.iter_mut() {
        for row in 0..ROWS {
            scores[row] = exp_of_negative(scores[row] - highest[row]);
            totals[row] += scores[row];
        }
    }
    for total in &mut totals {
        *total = 1.0 / *total;
    }
    for scores in classes {
        for row in 0..ROWS {
            scores[row] *= totals[row];
        }
    }
}

/// eˣ for x ≤ 0, to 12 digits and never 0. Unlike `f64::exp` it vectorises.
#[inline(always)]
fn exp_of_negative(x: f64) -> f64 {
    use std::f64::consts::{LN_2, LOG2_E};
    /// Adding this rounds to a whole number, which lands in the low bits as a biased exponent.
    const ROUND: f64 = (3u64 << 51) as f64 + 1023.0;
    const FACTORIALS: [f64; 10] =
        [362880.0, 40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0];

    let x = if x > -700.0 { x } else { -700.0 };
    let halvings = x * LOG2_E + ROUND;
    let rest = x - (halvings - ROUND) * LN_2;
    let mut series = 1.0 / 3628800.0;
    for factorial in FACTORIALS {
        series = series * rest + 1.0 / factorial;
    }
    series * f64::from_bits(halvings.to_bits() << 52)
}
