use std::borrow::Cow;

use ndarray::{ArrayBase, Data, Ix2};
use odg_core::{Error, Float, Matrix, Result};

/// A table of numbers with one row per sample: an ndarray array or view, a faer matrix or view,
/// a slice of rows, or a [`Matrix`] over a flat slice. Contiguous rows are not copied, except faer's.
pub trait AsRows<F: Float> {
    /// The values, row after row, and the number of columns.
    fn as_rows(&self) -> Result<(Cow<'_, [F]>, usize)>;
}

impl<F: Float> AsRows<F> for Matrix<'_, F> {
    fn as_rows(&self) -> Result<(Cow<'_, [F]>, usize)> {
        Ok((self.values().into(), self.columns()))
    }
}

impl<F: Float, S: Data<Elem = F>> AsRows<F> for ArrayBase<S, Ix2> {
    fn as_rows(&self) -> Result<(Cow<'_, [F]>, usize)> {
        let gathered = || self.as_standard_layout().into_owned().into_raw_vec_and_offset().0.into();
        Ok((self.as_slice().map_or_else(gathered, Cow::from), self.ncols()))
    }
}

impl<F: Float> AsRows<F> for faer::MatRef<'_, F> {
    fn as_rows(&self) -> Result<(Cow<'_, [F]>, usize)> {
        Ok((self.row_iter().flat_map(|row| row.iter().copied()).collect(), self.ncols()))
    }
}

impl<F: Float> AsRows<F> for faer::Mat<F> {
    fn as_rows(&self) -> Result<(Cow<'_, [F]>, usize)> {
        Ok((self.as_ref().as_rows()?.0.into_owned().into(), self.ncols()))
    }
}

impl<F: Float, const COLUMNS: usize> AsRows<F> for [[F; COLUMNS]] {
    fn as_rows(&self) -> Result<(Cow<'_, [F]>, usize)> {
        Ok((self.as_flattened().into(), COLUMNS))
    }
}

impl<F: Float> AsRows<F> for [Vec<F>] {
    fn as_rows(&self) -> Result<(Cow<'_, [F]>, usize)> {
        let columns = self.first().ok_or(Error::NoRows)?.len();
        self.iter()
            .try_for_each(|row| Error::check_length("values in each row", columns, row.len()))?;
        Ok((self.concat().into(), columns))
    }
}

impl<F: Float, R, const ROWS: usize> AsRows<F> for [R; ROWS]
where
    [R]: AsRows<F>,
{
    fn as_rows(&self) -> Result<(Cow<'_, [F]>, usize)> {
        self[..].as_rows()
    }
}

impl<F: Float, R> AsRows<F> for Vec<R>
where
    [R]: AsRows<F>,
{
    fn as_rows(&self) -> Result<(Cow<'_, [F]>, usize)> {
        self[..].as_rows()
    }
}

impl<F: Float, T: AsRows<F> + ?Sized> AsRows<F> for &T {
    fn as_rows(&self) -> Result<(Cow<'_, [F]>, usize)> {
        (**self).as_rows()
    }
}
