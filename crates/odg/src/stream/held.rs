use odg_core::{Error, Float, Matrix, Result, RowId};

use crate::Dataset;

/// Consecutive rows of a larger input.
#[derive(Debug, Clone, Copy)]
pub struct Chunk<'a, F> {
    pub(super) first_row: u64,
    pub(super) rows: Matrix<'a, F>,
    pub(super) classes: &'a [u32],
}

impl<'a, F: Float> Chunk<'a, F> {
    /// Rows whose numbers in the whole input start at `first_row`, each with its class number.
    /// Class numbers follow the sorted labels of the whole input.
    pub fn new(first_row: u64, rows: Matrix<'a, F>, classes: &'a [u32]) -> Result<Self> {
        Error::check_length("labels", rows.rows(), classes.len())?;
        Dataset::<F>::count_classes(classes)?;
        if first_row > u64::MAX / 2 {
            return Err(Error::parameter("first_row", "below 2^63", first_row));
        }
        Ok(Self { first_row, rows, classes })
    }

    /// Converts the row number in an error from this chunk's numbering to the whole input's.
    pub(super) fn locate(&self, mut error: Error) -> Error {
        if let Error::NotFinite { row, .. } | Error::TooLarge { row, .. } = &mut error {
            *row += self.first_row as usize;
        }
        error
    }
}

/// Rows that are kept in memory, with their numbers and classes.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Rows<F> {
    pub columns: usize,
    pub numbers: Vec<u64>,
    pub classes: Vec<u32>,
    pub values: Vec<F>,
}

impl<F: Float> Rows<F> {
    pub fn new(columns: usize) -> Self {
        Self { columns, numbers: Vec::new(), classes: Vec::new(), values: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Checks that the shape and classes are consistent, as the rows may have been deserialised.
    pub fn check(&self, columns: usize, classes: usize) -> Result<()> {
        Error::check_length("columns", columns, self.columns)?;
        Error::check_length("classes of the rows", self.len(), self.classes.len())?;
        Error::check_length("rows of values", self.len(), self.matrix()?.rows())?;
        match self.classes.iter().max() {
            Some(&last) if last as usize >= classes => {
                Err(Error::parameter("class", format!("below {classes}"), last))
            }
            _ => Ok(()),
        }
    }

    pub fn matrix(&self) -> Result<Matrix<'_, F>> {
        Matrix::new(&self.values, self.columns)
    }

    pub fn take(&mut self, chunk: &Chunk<'_, F>, rows: Vec<usize>) {
        self.values.reserve(rows.len() * self.columns);
        for row in rows {
            self.numbers.push(chunk.first_row + row as u64);
            self.classes.push(chunk.classes[row]);
            self.values.extend_from_slice(chunk.rows.row(row as RowId));
        }
    }

    pub fn append(&mut self, other: &Self) -> Result<()> {
        Error::check_length("columns", self.columns, other.columns)?;
        self.numbers.extend(&other.numbers);
        self.classes.extend(&other.classes);
        self.values.extend(&other.values);
        Ok(())
    }

    /// Keeps the rows at the positions that pass `test`, in the order of the input.
    pub fn keep(&mut self, test: impl Fn(&Self, usize) -> bool) {
        let mut rows: Vec<usize> = (0..self.len()).filter(|&row| test(self, row)).collect();
        rows.sort_by_key(|&row| self.numbers[row]);
        let values = |&row: &usize| &self.values[row * self.columns..][..self.columns];
        *self = Self {
            columns: self.columns,
            numbers: rows.iter().map(|&row| self.numbers[row]).collect(),
            classes: rows.iter().map(|&row| self.classes[row]).collect(),
            values: rows.iter().flat_map(values).copied().collect(),
        };
    }
}
