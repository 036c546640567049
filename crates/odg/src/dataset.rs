use odg_core::{Attribute, Error, Float, Matrix, Ranges, Result};

/// Finite rows, each with a class number.
#[derive(Debug, Clone)]
pub struct Dataset<'a, F> {
    pub(crate) matrix: Matrix<'a, F>,
    pub(crate) classes: &'a [u32],
    pub(crate) ranges: Ranges,
    pub(crate) sizes: Vec<usize>,
    pub(crate) names: Vec<String>,
    pub(crate) attributes: Vec<Attribute>,
}

impl<'a, F: Float> Dataset<'a, F> {
    /// Class numbers must be below this.
    pub const MAX_CLASSES: usize = 100_000;

    /// Checks and measures the rows. A class number may be unused.
    pub fn new(matrix: Matrix<'a, F>, classes: &'a [u32]) -> Result<Self> {
        Error::check_length("labels", matrix.rows(), classes.len())?;
        if classes.is_empty() {
            return Err(Error::NoRows);
        }
        let count = Self::count_classes(classes)?;
        let mut sizes = vec![0; count];
        classes.chunk_by(u32::eq).for_each(|run| sizes[run[0] as usize] += run.len());
        let names = (0..count).map(|class| class.to_string()).collect();
        Ok(Self {
            matrix,
            classes,
            ranges: Ranges::of(matrix)?,
            sizes,
            names,
            attributes: Vec::new(),
        })
    }

    pub(crate) fn count_classes(classes: &[u32]) -> Result<usize> {
        match classes.iter().copied().max().map_or(0, |last| last as usize + 1) {
            count if count <= Self::MAX_CLASSES => Ok(count),
            count => Err(Error::parameter(
                "number of classes",
                format!("at most {}", Self::MAX_CLASSES),
                count,
            )),
        }
    }

    /// Scales columns as if they also spanned `ranges`.
    pub fn with_ranges(mut self, ranges: Ranges) -> Result<Self> {
        self.ranges.merge(&ranges)?;
        Ok(self)
    }

    /// Says which columns encode which attribute of a table. Otherwise each column is a number.
    #[must_use]
    pub fn with_attributes(self, attributes: Vec<Attribute>) -> Self {
        Self { attributes, ..self }
    }

    /// Names the classes, in the order of their numbers, for messages and the report.
    #[must_use]
    pub fn with_names(mut self, names: &[String]) -> Self {
        self.names.iter_mut().zip(names).for_each(|(name, given)| name.clone_from(given));
        self
    }

    /// The rows.
    pub fn matrix(&self) -> Matrix<'a, F> {
        self.matrix
    }

    /// Each row's class number.
    pub fn classes(&self) -> &'a [u32] {
        self.classes
    }

    /// The number of rows in each class.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The ranges that columns are scaled by.
    pub fn ranges(&self) -> &Ranges {
        &self.ranges
    }
}
