use crate::{Error, Float, Matrix, Points, Result, parallel};

/// The smallest and largest value of each column. Ranges of chunks merge in any order.
#[derive(Debug, Clone, PartialEq)]
pub struct Ranges {
    low: Vec<f64>,
    high: Vec<f64>,
}

const VALUES_PER_TASK: usize = 1 << 18;

impl Ranges {
    /// Ranges that cover nothing yet.
    pub fn empty(columns: usize) -> Self {
        Self { low: vec![f64::INFINITY; columns], high: vec![f64::NEG_INFINITY; columns] }
    }

    /// Measures a matrix, and refuses one that holds a NaN, an infinity or a value past the limit.
    pub fn of<F: Float>(matrix: Matrix<'_, F>) -> Result<Self> {
        let columns = matrix.columns();
        let chunks = matrix.values().chunks(VALUES_PER_TASK.div_ceil(columns) * columns);
        let parts =
            parallel::map(chunks, matrix.values().len(), |chunk| Self::scan(chunk, columns));
        let mut ranges = Self::empty(columns);
        for part in parts {
            match part {
                Some(part) => ranges.merge(&part)?,
                None => Points::from(matrix).check_values()?,
            }
        }
        Ok(ranges)
    }

    fn scan<F: Float>(values: &[F], columns: usize) -> Option<Self> {
        // Narrow rows are read several at a time, so that the loop fills the vector registers.
        let lanes = (64usize.div_ceil(columns) * columns).min(values.len());
        let (mut low, mut high) = (values[..lanes].to_vec(), values[..lanes].to_vec());
        let mut has_nan = false;
        for chunk in values.chunks(lanes) {
            for ((&value, low), high) in chunk.iter().zip(&mut low).zip(&mut high) {
                *low = if value < *low { value } else { *low };
                *high = if value > *high { value } else { *high };
                has_nan |= value.partial_cmp(&value).is_none();
            }
        }
        let mut ranges = Self::empty(columns);
        low.chunks(columns).chain(high.chunks(columns)).for_each(|row| ranges.include(row));
        let within_limit = low.iter().chain(&high).all(|value| value.to_f64().abs() <= F::LIMIT);
        (within_limit && !has_nan).then_some(ranges)
    }

    /// Widens the ranges to cover `row`.
    #[inline(always)]
    pub fn include<F: Float>(&mut self, row: &[F]) {
        for ((value, low), high) in row.iter().zip(&mut self.low).zip(&mut self.high) {
            let value = value.to_f64();
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
        }
    }

    /// Brings each value of `row` to the nearest one within its column's range.
    #[inline(always)]
    pub fn clamp<F: Float>(&self, row: &mut [F]) {
        for ((value, &low), &high) in row.iter_mut().zip(&self.low).zip(&self.high) {
            let above_low = if value.to_f64() < low { low } else { value.to_f64() };
            *value = F::from_f64(if above_low > high { high } else { above_low });
        }
    }

    /// Widens the ranges to cover `other`.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        Error::check_length("columns", self.low.len(), other.low.len())?;
        if other.low <= other.high {
            self.include(&other.low);
            self.include(&other.high);
        }
        Ok(())
    }

    /// The smallest value of each column.
    pub fn low(&self) -> &[f64] {
        &self.low
    }

    /// The largest value of each column.
    pub fn high(&self) -> &[f64] {
        &self.high
    }

    /// Largest minus smallest for each column; 0 if nothing is covered.
    pub fn widths(&self) -> impl Iterator<Item = f64> {
        self.low.iter().zip(&self.high).map(|(low, high)| (high - low).max(0.0))
    }
}
