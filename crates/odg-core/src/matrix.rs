use crate::{Error, Float, Result, parallel};

/// The position of a row in its [`Matrix`].
pub type RowId = u32;

/// A borrowed row-major matrix with at least one column.
#[derive(Debug, Clone, Copy)]
pub struct Matrix<'a, F> {
    values: &'a [F],
    columns: usize,
}

impl<'a, F> Matrix<'a, F> {
    /// The most rows that a matrix can hold.
    pub const MAX_ROWS: usize = RowId::MAX as usize - 1;

    /// Views `values` as rows of `columns` values each.
    pub fn new(values: &'a [F], columns: usize) -> Result<Self> {
        if columns == 0 {
            return Err(Error::NoColumns);
        }
        if !values.len().is_multiple_of(columns) {
            return Err(Error::Shape { values: values.len(), columns });
        }
        match values.len() / columns {
            rows if rows > Self::MAX_ROWS => {
                Err(Error::TooManyRows { rows, limit: Self::MAX_ROWS })
            }
            _ => Ok(Self { values, columns }),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All values, row after row.
    pub fn values(&self) -> &'a [F] {
        self.values
    }

    /// One row. Like slice indexing, it panics if the row does not exist.
    #[inline(always)]
    pub fn row(&self, id: RowId) -> &'a [F] {
        &self.values[id as usize * self.columns..][..self.columns]
    }

    /// The rows in order.
    pub fn iter(&self) -> std::slice::ChunksExact<'a, F> {
        self.values.chunks_exact(self.columns)
    }
}

/// Some rows of a matrix. Each has a position in the selection and an id in the matrix.
#[derive(Debug, Clone, Copy)]
pub struct Points<'a, F> {
    matrix: Matrix<'a, F>,
    ids: Option<&'a [RowId]>,
}

impl<'a, F: Float> Points<'a, F> {
    /// Selects the rows `ids`, in that order.
    pub fn select(matrix: Matrix<'a, F>, ids: &'a [RowId]) -> Result<Self> {
        let rows = matrix.rows();
        match ids.iter().max() {
            Some(&row) if row as usize >= rows => Err(Error::NoSuchRow { row: row as usize, rows }),
            _ => Ok(Self { matrix, ids: Some(ids) }),
        }
    }

    /// The matrix that the rows belong to.
    pub fn matrix(&self) -> Matrix<'a, F> {
        self.matrix
    }

    /// The number of selected rows.
    pub fn len(&self) -> usize {
        self.ids.map_or_else(|| self.matrix.rows(), <[RowId]>::len)
    }

    /// Whether no row is selected.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.matrix.columns
    }

    /// The id of the row at `position`.
    #[inline(always)]
    pub fn id(&self, position: usize) -> RowId {
        self.ids.map_or(position as RowId, |ids| ids[position])
    }

    /// The ids of the rows at `positions`.
    pub fn ids(&self, positions: impl IntoIterator<Item = usize>) -> Vec<RowId> {
        positions.into_iter().map(|position| self.id(position)).collect()
    }

    /// Like [`Self::ids`], with an error for a position that does not exist.
    pub fn checked_ids(&self, positions: &[usize]) -> Result<Vec<RowId>> {
        match positions.iter().find(|&&position| position >= self.len()) {
            Some(&row) => Err(Error::NoSuchRow { row, rows: self.len() }),
            None => Ok(self.ids(positions.iter().copied())),
        }
    }

    /// The values of the row at `position`.
    #[inline(always)]
    pub fn row(&self, position: usize) -> &'a [F] {
        self.matrix.row(self.id(position))
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [F]> + Clone + use<'a, F> {
        let points = *self;
        (0..self.len()).map(move |position| points.row(position))
    }

    /// The mean of the rows at `positions`, or zeros if there are none. It is summed from the
    /// first of them, so a column in which they agree keeps exactly that value.
    #[inline(always)]
    pub fn mean(&self, positions: impl IntoIterator<Item = usize>) -> Vec<f64> {
        let mut sums = vec![0.0; self.columns()];
        let mut rows = positions.into_iter().map(|position| self.row(position));
        let Some(first) = rows.next() else { return sums };
        let mut count = 1.0;
        for row in rows {
            count += 1.0;
            for ((sum, value), first) in sums.iter_mut().zip(row).zip(first) {
                *sum += value.to_f64() - first.to_f64();
            }
        }
        sums.iter_mut().zip(first).for_each(|(sum, first)| *sum = first.to_f64() + *sum / count);
        sums
    }

    /// Refuses rows that hold a NaN, an infinity or a value past [`Float::LIMIT`].
    pub fn check_values(&self) -> Result<()> {
        let is_bad = |value: &F| value.to_f64().is_nan() | (value.to_f64().abs() > F::LIMIT);
        let check = |position: usize| {
            let values = self.row(position);
            // Without an early exit, the test of a good row vectorises.
            if !values.iter().fold(false, |any, value| any | is_bad(value)) {
                return Ok(());
            }
            let column = values.iter().take_while(|value| !is_bad(value)).count();
            let (row, value) = (self.id(position) as usize, values[column].to_f64());
            Err(match value.is_finite() {
                true => Error::TooLarge { row, column, value, limit: F::LIMIT },
                false => Error::NotFinite { row, column, value },
            })
        };
        let (blocks, work) = (parallel::blocks(self.len(), 4096), self.len() * self.columns());
        parallel::try_map(blocks, work, |mut block| block.try_for_each(check)).map(drop)
    }

    /// Whether both are the very same selection, rather than equal copies.
    pub fn is(&self, other: &Points<'_, F>) -> bool {
        let identity = |points: &Points<'_, F>| {
            (points.matrix.values.as_ptr_range(), points.ids.map(<[RowId]>::as_ptr_range))
        };
        identity(self) == identity(other)
    }
}

impl<'a, F> From<Matrix<'a, F>> for Points<'a, F> {
    fn from(matrix: Matrix<'a, F>) -> Self {
        Self { matrix, ids: None }
    }
}
