use odg::{Float, Matrix, Metric, Ranges, Result, RowId, Scaling, Space};

/// Labelled rows that own their values.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample<F> {
    /// The values, row after row.
    pub values: Vec<F>,
    /// The number of columns.
    pub columns: usize,
    /// Each row's class number.
    pub classes: Vec<u32>,
}

impl<F: Float> Sample<F> {
    /// The rows as a matrix.
    pub fn matrix(&self) -> Result<Matrix<'_, F>> {
        Matrix::new(&self.values, self.columns)
    }

    /// The space that the rows span.
    pub fn space(&self, scaling: Scaling, metric: Metric) -> Result<Space> {
        Ok(Space::new(&Ranges::of(self.matrix()?)?, scaling, metric))
    }

    /// One row. Like slice indexing, it panics if the row does not exist.
    pub fn row(&self, id: RowId) -> &[F] {
        &self.values[id as usize * self.columns..][..self.columns]
    }

    /// The ids of the rows whose class passes `test`, in rising order.
    pub fn rows_where(&self, test: impl Fn(u32) -> bool) -> Vec<RowId> {
        (0..).zip(&self.classes).filter(|(_, class)| test(**class)).map(|(id, _)| id).collect()
    }

    /// The number of rows in each class.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.iter().max().map_or(0, |&last| last as usize + 1)];
        self.classes.iter().for_each(|&class| sizes[class as usize] += 1);
        sizes
    }

    /// A copy of the rows `ids`, in that order.
    #[must_use]
    pub fn select(&self, ids: &[RowId]) -> Self {
        Self {
            values: ids.iter().flat_map(|&id| self.row(id)).copied().collect(),
            columns: self.columns,
            classes: ids.iter().map(|&id| self.classes[id as usize]).collect(),
        }
    }
}

/// The bits of some values. Unlike the values, they tell 0 from −0.
pub fn bits<F: Float>(values: &[F]) -> Vec<u64> {
    values.iter().map(|value| value.to_f64().to_bits()).collect()
}
