mod baselines;
mod curves;
mod results;
mod wording;

use std::sync::Arc;

pub use baselines::BASELINES;
pub use curves::Curves;
use odg_core::{Control, Error, Result, Seed};
pub use results::{Cell, Results, Standing, Standings};

use crate::fold::Fold;
use crate::folds::{Folds, in_parallel};
use crate::{Classifier, Data, Knn, Logistic, Method, Metric, Predictions, Splitter, Tree, Tuner};

/// Methods × classifiers × metrics, all on the same folds and next to the [baselines](BASELINES).
///
/// ```
/// use odg_core::Matrix;
/// use odg_eval::{Comparison, Data, Method};
///
/// let values: Vec<f64> = (0..60).map(f64::from).collect();
/// let classes: Vec<u32> = (0..60).map(|row| u32::from(row >= 50)).collect();
/// let data = Data::from_matrix(Matrix::new(&values, 1)?, &classes)?;
///
/// let comparison = Comparison { methods: vec![Method::named("smote")?], ..Default::default() };
/// let standings = comparison.run(&data)?.standings(Some("tree"))?;
/// assert_eq!(standings.rows.len(), 4);
/// assert!(standings.verdict().contains("within the noise"));
/// # Ok::<(), odg_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Comparison {
    /// The resampling methods.
    pub methods: Vec<Method>,
    /// Adds the method `tuned`: this tuner's choice for each training fold, classifier and metric.
    pub tuner: Option<Tuner>,
    /// The classifiers; by default k-NN, the tree and logistic regression.
    pub classifiers: Vec<Arc<dyn Classifier>>,
    /// The metrics; by default F1, balanced accuracy and AUC.
    pub metrics: Vec<Metric>,
    /// The folds.
    pub splitter: Splitter,
    /// Whether to keep ROC and precision-recall curves.
    pub curves: bool,
    /// The seed of the folds and of the resampling.
    pub seed: u64,
    /// Reports progress and cancels the run.
    pub control: Control,
}

impl Default for Comparison {
    fn default() -> Self {
        Self {
            methods: Vec::new(),
            tuner: None,
            classifiers: vec![
                Arc::new(Knn::default()),
                Arc::new(Tree::default()),
                Arc::new(Logistic::default()),
            ],
            metrics: vec![Metric::F1, Metric::BalancedAccuracy, Metric::Auc],
            splitter: Splitter::default(),
            curves: false,
            seed: 0,
            control: Control::default(),
        }
    }
}

/// One method's predictions with one classifier: one set for all metrics, or a set for each.
type ByClassifier = Vec<Predictions>;

impl Comparison {
    /// The name under which the tuner's choices appear.
    pub const TUNED: &'static str = "tuned";

    /// Fails if [`Self::run`] would refuse these settings, or could not split `data`.
    pub fn check(&self, data: &Data) -> Result<()> {
        self.names()?;
        Folds::new(data, &data.all_rows(), self.splitter, Seed(self.seed), &self.control).map(drop)
    }

    /// The methods, classifiers and metrics.
    fn names(&self) -> Result<(Vec<String>, Vec<String>, Vec<Metric>)> {
        let own = self.methods.iter().map(Method::name);
        let methods =
            BASELINES.into_iter().chain(own).chain(self.tuner.as_ref().map(|_| Self::TUNED));
        Ok((
            distinct("method", methods.map(String::from).collect())?,
            distinct("classifier", self.classifiers.iter().map(|c| c.name()).collect())?,
            distinct("metric", self.metrics.clone())?,
        ))
    }

    /// Runs the comparison on rayon's current pool. The result does not depend on its size.
    pub fn run(&self, data: &Data) -> Result<Results> {
        let (methods, classifiers, metrics) = self.names()?;
        let rows = data.all_rows();
        let splits = Folds::new(data, &rows, self.splitter, Seed(self.seed), &self.control)?;
        let advance = self.control.stage("comparing", splits.len());
        let predict = |index| {
            let predicted = self.predict(&splits.fold(index)?)?;
            advance(1).map(|()| predicted)
        };
        let score = |predicted: Vec<ByClassifier>| -> Result<Vec<_>> {
            predicted.iter().map(|predicted| self.score(predicted, data.positive())).collect()
        };
        let folds = if self.splitter.pools() {
            vec![score(pool(in_parallel(0..splits.len(), predict)?))?]
        } else {
            in_parallel(0..splits.len(), |index| score(predict(index)?))?
        };

        let cell = |cell: usize| {
            let values = |metric: usize| folds.iter().map(|fold| fold[cell].0[metric]).collect();
            let curves: Option<Vec<_>> = folds.iter().map(|fold| fold[cell].1.clone()).collect();
            let curves = curves.as_deref().map(Curves::mean);
            Cell { folds: (0..metrics.len()).map(values).collect(), curves }
        };
        let width = classifiers.len();
        let cells =
            (0..methods.len()).map(|m| (m * width..(m + 1) * width).map(cell).collect()).collect();
        let (overlap, skipped) = (splits.overlap(), splits.skipped());
        Ok(Results { methods, classifiers, metrics, cells, overlap, skipped })
    }

    /// The predictions of each method with each classifier, method after method.
    fn predict(&self, fold: &Fold<'_>) -> Result<Vec<ByClassifier>> {
        let jobs = std::iter::once(None).chain(self.methods.iter().map(Some));
        let predictions = in_parallel(jobs, |job| match job {
            None => Ok(baselines::predict(fold, &self.classifiers, &self.metrics)?.concat()),
            Some(method) => fold.fit(fold.resample(method)?, &self.classifiers),
        })?;
        let mut predicted: Vec<_> =
            predictions.into_iter().flatten().map(|one| vec![one]).collect();
        if let Some(tuner) = &self.tuner {
            predicted.extend(tuner.predict(fold, &self.classifiers, &self.metrics)?);
        }
        Ok(predicted)
    }

    fn score(
        &self,
        predicted: &ByClassifier,
        positive: Option<u32>,
    ) -> Result<(Vec<f64>, Option<Curves>)> {
        let pairs = self.metrics.iter().zip(predicted.iter().cycle());
        let values = pairs.clone().map(|(&metric, answer)| answer.score(metric, positive));
        let ranked = pairs.clone().find(|(metric, _)| !metric.uses_threshold());
        let drawn = ranked.map_or(&predicted[0], |(_, answer)| answer);
        let curves = self.curves.then(|| Curves::of(drawn, positive));
        Ok((values.collect::<Result<_>>()?, curves.transpose()?))
    }
}

/// Pools the predictions of all folds into one set.
fn pool(folds: Vec<Vec<ByClassifier>>) -> Vec<ByClassifier> {
    let append = |mut all: Vec<ByClassifier>, fold: Vec<ByClassifier>| {
        let cells = all.iter_mut().flatten().zip(fold.iter().flatten());
        cells.for_each(|(all, part)| all.append(part));
        all
    };
    folds.into_iter().reduce(append).unwrap_or_default()
}

fn distinct<T: PartialEq + std::fmt::Display>(what: &str, items: Vec<T>) -> Result<Vec<T>> {
    match (0..items.len()).find(|&i| items[..i].contains(&items[i])) {
        Some(i) => Err(Error::Unsupported(format!("the {what} {} is listed twice", items[i]))),
        None if items.is_empty() => Err(Error::Unsupported(format!("a comparison needs a {what}"))),
        None => Ok(items),
    }
}
