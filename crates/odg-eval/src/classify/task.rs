use std::cell::RefCell;

use odg_core::{
    Control, Error, Matrix, Metric, Ranges, Result, RowId, Scaling, Space, param::Limits,
};
use odg_neighbors::{Auto, Lists, NeighborIndex};

use crate::Confusion;
use crate::probabilities::class_counts;

/// The smallest `k` searched for. It costs little, and one search then serves every usual `k`.
const SHARED_NEIGHBORS: usize = 7;

/// Labelled rows to learn from, and unlabelled rows to predict.
///
/// ```
/// use odg_core::Matrix;
/// use odg_eval::{Classifier, Task, Tree};
///
/// let train = Matrix::new(&[0.0, 0.1, 0.9, 1.0], 1)?;
/// let task = Task::new(train, &[0, 0, 1, 1], 2, Matrix::new(&[0.8], 1)?)?;
/// assert_eq!(Tree::default().predict(&task)?.values(), [0.0, 1.0]);
/// # Ok::<(), odg_core::Error>(())
/// ```
#[derive(Debug, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Task<'a> {
    /// The training rows.
    #[field(copy)]
    train: Matrix<'a, f64>,
    /// The class of each training row.
    classes: &'a [u32],
    /// The number of classes. Some may have no training row.
    class_count: usize,
    /// The weight of each training row, unless all are 1.
    weights: Option<&'a [f64]>,
    /// The rows to predict.
    #[field(copy)]
    test: Matrix<'a, f64>,
    #[field(skip)]
    ranges: Ranges,
    /// What a long fit should check for cancellation.
    control: Control,
    /// The deepest search so far, and its depth.
    #[field(skip)]
    neighbors: RefCell<Option<(usize, Lists)>>,
}

impl<'a> Task<'a> {
    /// Takes finite rows, and the training rows' classes, which are numbered below `class_count`.
    pub fn new(
        train: Matrix<'a, f64>,
        classes: &'a [u32],
        class_count: usize,
        test: Matrix<'a, f64>,
    ) -> Result<Self> {
        if train.rows() == 0 {
            return Err(Error::NoRows);
        }
        Error::check_length("classes", train.rows(), classes.len())?;
        Confusion::check_classes(class_count)?;
        class_counts(classes, class_count)?;
        let mut ranges = Ranges::of(train)?;
        ranges.merge(&Ranges::of(test)?)?;
        let (control, neighbors) = Default::default();
        Ok(Self { train, classes, class_count, weights: None, test, ranges, control, neighbors })
    }

    /// Makes each training row count as much as its weight, which must be above 0.
    pub fn weighted(self, weights: &'a [f64]) -> Result<Self> {
        Error::check_length("weights", self.train.rows(), weights.len())?;
        weights
            .iter()
            .try_for_each(|&weight| Limits::Positive.check("weight", weight).map(drop))?;
        Limits::Positive.check("the sum of the weights", weights.iter().sum::<f64>())?;
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Lets `control` cancel the work.
    #[must_use]
    pub fn controlled(self, control: &Control) -> Self {
        Self { control: control.silent(), ..self }
    }

    /// Each test row's `k` nearest training rows. Classifiers share one search.
    pub fn neighbors(&self, k: usize) -> Result<Lists> {
        if let Some((_, lists)) = self.neighbors.borrow().as_ref().filter(|(depth, _)| *depth >= k)
        {
            return Ok(lists.truncated(k));
        }
        // With no scaling the ranges only guard against overflow, so test rows cannot leak in.
        let space = Space::new(&self.ranges, Scaling::None, Metric::Euclidean);
        let depth = k.max(SHARED_NEIGHBORS);
        let searcher = Auto.build(self.train.into(), &space, &self.control)?;
        let lists = searcher.nearest(self.test.into(), depth)?;
        self.neighbors.replace(Some((depth, lists.clone())));
        Ok(lists.truncated(k))
    }

    #[inline(always)]
    pub(super) fn weight(&self, row: RowId) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row as usize])
    }
}
