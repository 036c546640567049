use std::sync::Arc;

use odg_core::{Attribute, Domain, Error, Float, Matrix, OneHotGroups, Ranges, Result};

/// Finite rows, each with a class number.
#[derive(Debug, Clone, fieldwork::Fieldwork)]
#[fieldwork(bounds = "F: Copy", get(doc_template = "{}"))]
#[must_use]
pub struct Dataset<'a, F> {
    /// The rows.
    #[field(copy)]
    pub(crate) matrix: Matrix<'a, F>,
    /// Each row's class number.
    pub(crate) classes: &'a [u32],
    /// The ranges that columns are scaled by.
    pub(crate) ranges: Ranges,
    /// The number of rows in each class.
    pub(crate) sizes: Vec<usize>,
    #[field(skip)]
    pub(crate) names: Vec<String>,
    #[field(skip)]
    pub(crate) domain: Option<Arc<dyn Domain<F>>>,
    #[field(skip)]
    pub(crate) is_audited: bool,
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
        let ranges = Ranges::of(matrix)?;
        Ok(Self { matrix, classes, ranges, sizes, names, domain: None, is_audited: false })
    }

    pub(crate) fn count_classes(classes: &[u32]) -> Result<usize> {
        let limit = || format!("at most {}", Self::MAX_CLASSES);
        match classes.iter().copied().max().map_or(0, |last| last as usize + 1) {
            count if count <= Self::MAX_CLASSES => Ok(count),
            count => Err(Error::parameter("number of classes", limit(), count)),
        }
    }

    /// Scales columns as if they also spanned `ranges`.
    pub fn with_ranges(mut self, ranges: Ranges) -> Result<Self> {
        self.ranges.merge(&ranges)?;
        Ok(self)
    }

    /// Says what a row may be. With `None`, as at first, each column is a free number.
    pub fn with_domain(self, domain: Option<Arc<dyn Domain<F>>>) -> Result<Self> {
        let columns = self.matrix.columns();
        domain.iter().try_for_each(|domain| Attribute::check(domain.attributes(), columns))?;
        Ok(Self { domain, ..self })
    }

    /// Keeps any one-hot groups among the columns valid. They take the place of another domain.
    pub fn with_one_hot_groups(self) -> Self {
        Self { domain: OneHotGroups::find(self.matrix).map(|groups| Arc::new(groups) as _), ..self }
    }

    /// Has [`Report::enclosed`](crate::Report::enclosed) counted even where that takes a search of
    /// all rows, which can cost more than the resampling.
    pub fn audited(self) -> Self {
        Self { is_audited: true, ..self }
    }

    /// Names the classes, in the order of their numbers, for messages and the report.
    pub fn with_names(mut self, names: &[String]) -> Self {
        self.names.iter_mut().zip(names).for_each(|(name, given)| name.clone_from(given));
        self
    }
}
