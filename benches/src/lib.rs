//! Generated data for the Rust benchmarks.

#[cfg(feature = "timing")]
mod timing;

#[cfg(feature = "timing")]
pub use timing::Timer;

use ndarray::{Array2, Axis};
use odg::Seed;
use rand::RngExt;
use rand_distr::StandardNormal;

/// Rows and their classes; class 1 is the minority.
pub type Data = (Array2<f64>, Vec<u32>);

/// Eight Gaussian groups. The minority lies in four of them, shifted by two deviations.
pub fn mixture(rows: usize, columns: usize, minority: usize) -> Data {
    let mut rng = Seed(1).rng();
    let centres = Array2::<f64>::from_shape_simple_fn((8, columns), || rng.sample(StandardNormal));
    let classes = spread_classes(rows, minority);
    let mut values = Array2::zeros((rows, columns));
    for (mut row, &class) in values.rows_mut().into_iter().zip(&classes) {
        let centre = centres.row(rng.random_range(0..if class == 1 { 4 } else { 8 }));
        let shift = f64::from(class) * 2.0 / (columns as f64).sqrt();
        row.zip_mut_with(&centre, |value, centre| {
            *value = centre + shift + rng.sample::<f64, _>(StandardNormal)
        });
    }
    (values, classes)
}

/// The shape of the adult census data, one-hot: 32,561 rows of 6 numbers and 8 skewed categories.
pub fn census() -> Data {
    const LEVELS: [usize; 8] = [9, 16, 7, 15, 6, 5, 2, 42];
    let (numbers, classes) = mixture(32_561, 6, 7_841);
    let mut values = Array2::zeros((classes.len(), 6 + LEVELS.iter().sum::<usize>()));
    values.slice_axis_mut(Axis(1), (..6).into()).assign(&numbers);
    let mut rng = Seed(2).rng();
    for mut row in values.rows_mut() {
        let mut first = 6;
        for levels in LEVELS {
            row[first + (rng.random::<f64>().powi(4) * levels as f64) as usize] = 1.0;
            first += levels;
        }
    }
    (values, classes)
}

fn spread_classes(rows: usize, minority: usize) -> Vec<u32> {
    (0..rows).map(|row| u32::from(row * minority % rows < minority)).collect()
}
