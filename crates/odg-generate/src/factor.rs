//! Means and covariances of groups of rows, for data on any scale and of any rank.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt_pivoting::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatRef, Par};
use odg_core::{Error, Float, Points, Ranges, Result};

pub(crate) struct Spread {
    pub mean: Vec<f64>,
    /// The root of each column's sum of squared deviations from the mean.
    pub roots: Vec<f64>,
}

impl Spread {
    pub fn of<F: Float>(points: Points<'_, F>, rows: &[usize]) -> Self {
        let mean = points.mean(rows.iter().copied());
        let mut ranges = Ranges::empty(points.columns());
        rows.iter().for_each(|&row| ranges.include(points.row(row)));
        // In units of the column's width, squares neither overflow nor vanish.
        let widths: Vec<f64> = ranges.widths().map(|width| width.max(f64::MIN_POSITIVE)).collect();
        let mut sums = vec![0.0; points.columns()];
        for &row in rows {
            for (((sum, value), mean), width) in
                sums.iter_mut().zip(points.row(row)).zip(&mean).zip(&widths)
            {
                *sum += ((value.to_f64() - mean) / width).powi(2);
            }
        }
        Self {
            mean,
            roots: sums.iter().zip(widths).map(|(sum, width)| sum.sqrt() * width).collect(),
        }
    }

    /// The centred `rows`, transposed, with each variable scaled to length 1, or 0 if constant.
    fn standardise<F: Float>(&self, points: Points<'_, F>, rows: &[usize]) -> Mat<f64> {
        Mat::from_fn(points.columns(), rows.len(), |column, index| {
            let (value, root) = (points.row(rows[index])[column].to_f64(), self.roots[column]);
            if root > 0.0 { (value - self.mean[column]) / root } else { 0.0 }
        })
    }
}

/// A normal distribution: `mean + factor·z` for standard normal `z`.
pub(crate) struct Gaussian {
    pub mean: Vec<f64>,
    pub factor: Mat<f64>,
    /// The number of rows that it was fitted to.
    pub rows: usize,
}

impl Gaussian {
    /// The mean and sample covariance of `rows`.
    pub fn fit<F: Float>(points: Points<'_, F>, rows: &[usize]) -> Result<Self> {
        let (spread, columns) = (Spread::of(points, rows), points.columns());
        let mut factor = if spread.roots.iter().all(|&root| root == 0.0) {
            Mat::zeros(columns, 0)
        } else if rows.len() <= columns {
            // With no more rows than columns, the centred rows are themselves a small factor.
            spread.standardise(points, rows)
        } else {
            let mut correlation = Mat::zeros(columns, columns);
            for chunk in rows.chunks(512) {
                add_outer_products(&mut correlation, spread.standardise(points, chunk).as_ref());
            }
            pivoted_cholesky(correlation)?
        };
        let degrees = (rows.len().max(2) - 1) as f64;
        for (row, root) in factor.row_iter_mut().zip(&spread.roots) {
            row.iter_mut().for_each(|value| *value *= root / degrees.sqrt());
        }
        Ok(Self { mean: spread.mean, factor, rows: rows.len() })
    }
}

fn add_outer_products(lower: &mut Mat<f64>, columns: MatRef<'_, f64>) {
    let (triangle, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    matmul(lower, triangle, Accum::Add, columns, full, columns.transpose(), full, 1.0, Par::Seq);
}

/// A factor with as many columns as the matrix has rank. Plain Cholesky fails below full rank.
fn pivoted_cholesky(mut lower: Mat<f64>) -> Result<Mat<f64>> {
    let size = lower.nrows();
    let (mut order, mut inverse) = (vec![0usize; size], vec![0usize; size]);
    let scratch = cholesky_in_place_scratch::<usize, f64>(size, Par::Seq, Default::default());
    let mut scratch = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut scratch);
    let (info, _) = cholesky_in_place(
        lower.as_mut(),
        &mut order,
        &mut inverse,
        Par::Seq,
        stack,
        Default::default(),
    )
    .map_err(|error| Error::part("cluster-gaussian", error))?;
    Ok(Mat::from_fn(size, info.rank, |row, column| {
        if inverse[row] >= column { lower[(inverse[row], column)] } else { 0.0 }
    }))
}
