use std::sync::Arc;

use odg::{Dataset, Patch};
use odg_core::{Control, Domain, Error, Matrix, OneHotGroups, Ranges, Result, RowId, Seed};
use odg_encode::Encoder;
use odg_rules::{Rules, Sample};

use crate::probabilities::class_counts;
use crate::{Classifier, Data, Method, Predictions, Task, Validity};

/// Scaled values are clamped to this size, so that an extreme test row cannot overflow a model.
const FURTHEST: f64 = 1e9;

/// Encoded rows with their classes.
#[derive(Clone)]
pub(crate) struct Rows {
    pub values: Vec<f64>,
    pub classes: Vec<u32>,
}

/// Rows whose columns are scaled by the ranges of a fold's training rows.
pub(crate) struct Scaled(Rows);

/// Training rows and test rows, with everything that is learnt taken from the training rows.
///
/// This is the only place where rows are encoded, imputed, scaled or resampled. The test rows'
/// classes are used only after the classifier has made its predictions.
pub(crate) struct Fold<'a> {
    pub data: &'a Data,
    pub train_rows: Vec<RowId>,
    pub test_rows: Vec<RowId>,
    pub train: Rows,
    pub test: Rows,
    scaled_test: Vec<f64>,
    /// The size of each class among the training rows.
    pub counts: Vec<usize>,
    ranges: Ranges,
    domain: Option<Arc<dyn Domain<f64>>>,
    pub seed: Seed,
    pub control: Control,
}

impl<'a> Fold<'a> {
    pub fn new(
        data: &'a Data,
        train_rows: Vec<RowId>,
        test_rows: Vec<RowId>,
        seed: Seed,
        control: &Control,
    ) -> Result<Self> {
        control.check()?;
        let encoder = Encoder::fit(data.features(), Some(&train_rows))?.with_marked_gaps();
        let encode = |rows: &[RowId]| -> Result<Rows> {
            let values = encoder.encode(data.features(), Some(rows))?;
            Ok(Rows { values, classes: data.classes_of(rows) })
        };
        let (train, test, ranges) =
            (encode(&train_rows)?, encode(&test_rows)?, encoder.ranges().clone());
        let counts = class_counts(&train.classes, data.names().len())?;
        let (scaled_test, control) = (scale(test.values.clone(), &ranges), control.clone());
        let domain = match data.validity() {
            Validity::Rules => {
                let sample =
                    Sample::of(&encoder, data.features(), Some(&train_rows), &train.classes)?;
                Rules::learn(&encoder, &sample)?.into_domain()
            }
            Validity::Types => Rules::declared(&encoder).into_domain(),
            Validity::OneHot => {
                let groups = OneHotGroups::find(Matrix::new(&train.values, encoder.width())?);
                groups.map(|groups| Arc::new(groups) as _)
            }
            Validity::Unconstrained => None,
        };
        Ok(Self {
            domain,
            data,
            train_rows,
            test_rows,
            train,
            test,
            scaled_test,
            counts,
            ranges,
            seed,
            control,
        })
    }

    pub fn matrix<'v>(&self, values: &'v [f64]) -> Result<Matrix<'v, f64>> {
        Matrix::new(values, self.ranges.low().len())
    }

    fn dataset(&self) -> Result<Dataset<'_, f64>> {
        let dataset = Dataset::new(self.matrix(&self.train.values)?, &self.train.classes)?;
        dataset.with_names(self.data.names()).with_ranges(self.ranges.clone())
    }

    /// What `method` does to the training rows.
    pub fn patch(&self, method: &Method) -> Result<Patch<f64>> {
        let seeded = method.clone().with_seed(self.seed.0).with_control(&self.control);
        seeded.apply(&self.dataset()?.with_domain(self.domain.clone())?).map_err(
            |error| match error {
                Error::Cancelled => error,
                error => Error::part(method.name(), error),
            },
        )
    }

    /// The training rows after `method`.
    pub fn resample(&self, method: &Method) -> Result<Rows> {
        self.patched(self.patch(method)?)
    }

    fn patched(&self, patch: Patch<f64>) -> Result<Rows> {
        let kept = patch.survivors().map(|row| self.train.classes[row as usize]);
        let classes = kept.chain(patch.added().iter().map(|row| row.class)).collect();
        Ok(Rows { values: patch.into_rows(&self.dataset()?)?, classes })
    }

    /// The training rows after `method`, subsampled from `full`, the patch of the same method at a
    /// larger amount, so that no search is repeated. A method that removes rows is run again
    /// instead, as what it removes depends on the amount.
    pub fn thinned(&self, full: &Patch<f64>, method: &Method) -> Result<Rows> {
        if !full.removed().is_empty() {
            return self.resample(method);
        }
        let (wanted, columns) = (method.target().additions(&self.counts), self.ranges.low().len());
        let mut rows = self.train.clone();
        for (&row, values) in full.moved().iter().zip(full.moved_values().chunks_exact(columns)) {
            rows.values[row as usize * columns..][..columns].copy_from_slice(values);
        }
        let mut values = full.added_values();
        for drawn in full.added().chunk_by(|a, b| a.class == b.class) {
            let (class, kept) = (drawn[0].class, wanted[drawn[0].class as usize].min(drawn.len()));
            // New rows come in the order of their parents, so even steps keep each parent's share.
            for row in (0..kept).map(|step| (2 * step + 1) * drawn.len() / (2 * kept)) {
                rows.values.extend(&values[row * columns..][..columns]);
                rows.classes.push(class);
            }
            values = &values[drawn.len() * columns..];
        }
        Ok(rows)
    }

    pub fn scale(&self, rows: Rows) -> Scaled {
        Scaled(Rows { values: scale(rows.values, &self.ranges), ..rows })
    }

    /// The task of learning from `rows` and predicting the test rows.
    pub fn task<'t>(&'t self, Scaled(rows): &'t Scaled) -> Result<Task<'t>> {
        let (train, test) = (self.matrix(&rows.values)?, self.matrix(&self.scaled_test)?);
        Ok(Task::new(train, &rows.classes, self.counts.len(), test)?.controlled(&self.control))
    }

    pub fn predict(&self, task: &Task<'_>, classifier: &dyn Classifier) -> Result<Predictions> {
        let probabilities = classifier.predict(task)?;
        Error::check_length("probabilities per row", self.counts.len(), probabilities.classes())?;
        Predictions::new(&self.test.classes, probabilities)
    }

    pub fn predict_all(
        &self,
        task: &Task<'_>,
        classifiers: &[Arc<dyn Classifier>],
    ) -> Result<Vec<Predictions>> {
        classifiers.iter().map(|classifier| self.predict(task, &**classifier)).collect()
    }

    /// Each classifier's predictions after it has learnt from `rows`.
    pub fn fit(&self, rows: Rows, classifiers: &[Arc<dyn Classifier>]) -> Result<Vec<Predictions>> {
        self.predict_all(&self.task(&self.scale(rows))?, classifiers)
    }
}

fn scale(mut values: Vec<f64>, ranges: &Ranges) -> Vec<f64> {
    // A column that is constant in training says nothing, and becomes 0.
    let widths: Vec<_> =
        ranges.widths().map(|width| if width > 0.0 { width } else { f64::INFINITY }).collect();
    for row in values.chunks_exact_mut(widths.len()) {
        for ((value, low), width) in row.iter_mut().zip(ranges.low()).zip(&widths) {
            *value = ((*value - low) / width).clamp(-FURTHEST, FURTHEST);
        }
    }
    values
}
