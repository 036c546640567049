mod candidates;
mod halving;
mod scorer;
mod selection;

use std::sync::Arc;

use candidates::NONE;
use halving::DEFAULT;
use odg_core::{Control, Error, Result, Seed, param::Limits};
pub use scorer::Trial;
use scorer::{BuiltIn, Custom, Scorer};
use selection::Selection;

use crate::fold::Fold;
use crate::folds::Folds;
use crate::stats::{Difference, Spread};
use crate::{Classifier, Data, Method, Metric, Predictions, Splitter};

/// Chooses a method and an amount of oversampling, or no resampling, by cross-validation.
///
/// ```
/// use odg_core::Matrix;
/// use odg_eval::{Data, Metric, Tuner, classifier};
///
/// let values: Vec<f64> = (0..90).map(|row| f64::from(row % 75)).collect();
/// let classes: Vec<u32> = (0..90).map(|row| u32::from(row >= 75)).collect();
/// let data = Data::from_matrix(Matrix::new(&values, 1)?, &classes)?;
///
/// let tuning = Tuner::new()?.tune(&data, classifier("logistic")?, Metric::F1)?;
/// let recipe: String = tuning.method.recipe().to_toml();
/// assert!(tuning.estimate.is_some_and(|estimate| estimate.tuned.mean > estimate.none.mean));
/// # Ok::<(), odg_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Tuner {
    /// The methods to try. The first is the default, which stays unless it is clearly beaten.
    pub methods: Vec<Method>,
    /// The amounts to try besides full balance, as shares of the gap between the smallest and the
    /// largest class.
    pub amounts: Vec<f64>,
    /// The most models that one selection may fit. It is at least [`Self::MIN_BUDGET`].
    pub budget: usize,
    /// The number of outer folds, in each of which the selection is repeated to give the
    /// [`Estimate`]. With 0, no estimate is made.
    pub outer_folds: usize,
    /// The seed of the folds and of the resampling.
    pub seed: u64,
    /// Reports progress and cancels the run.
    pub control: Control,
}

/// What a [`Tuner`] chose.
#[derive(Debug, Clone)]
pub struct Tuning {
    /// The choice, made on all rows. Its recipe states the amount as a ratio.
    pub method: Method,
    /// Whether the choice is the default.
    pub is_default: bool,
    /// The candidates that were tried, sorted by the number of folds and then by score, best first.
    pub candidates: Vec<Tried>,
    /// The expected score of tuning. `None` with no outer folds, or too few rows for them.
    pub estimate: Option<Estimate>,
    /// The number of models that were fitted, those of the estimate included.
    pub fits: usize,
}

/// How one candidate scored during the selection.
#[derive(Debug, Clone)]
pub struct Tried {
    /// The candidate.
    pub method: Method,
    /// Its mean score. The winner's is optimistic, because the winner was picked by this score.
    pub score: f64,
    /// The number of folds that it was scored on.
    pub folds: usize,
}

/// Scores on rows that the selection never saw, so that it cannot have inflated them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The score of whatever the selection chose in each outer fold.
    pub tuned: Spread,
    /// The default's score on the same folds.
    pub default: Spread,
    /// The score of no resampling on the same folds.
    pub none: Spread,
    /// The paired difference between `tuned` and `default`.
    pub gain: Difference,
}

impl Tuner {
    /// The default budget.
    pub const BUDGET: usize = 150;
    /// The default number of outer folds.
    pub const OUTER_FOLDS: usize = 3;
    /// Enough fits to compare the default with no resampling.
    pub const MIN_BUDGET: usize = 2 * selection::FOLDS;

    /// A tuner with the built-in candidates.
    pub fn new() -> Result<Self> {
        Ok(Self {
            methods: candidates::built_in()?,
            amounts: vec![0.65, 0.35],
            budget: Self::BUDGET,
            outer_folds: Self::OUTER_FOLDS,
            seed: 0,
            control: Control::default(),
        })
    }

    /// Tunes for a classifier and a metric, on rayon's current pool. Scores are
    /// [merits](Metric::merit).
    pub fn tune(
        &self,
        data: &Data,
        classifier: Arc<dyn Classifier>,
        metric: Metric,
    ) -> Result<Tuning> {
        self.run(data, &mut BuiltIn { classifiers: &[classifier], metrics: &[metric] })
    }

    /// Tunes for a `scorer` that fits its own model and returns a score, where higher is better.
    /// The scorer is called on this thread only, and its first error ends the run.
    pub fn tune_with<E: From<Error>>(
        &self,
        data: &Data,
        scorer: impl FnMut(Trial<'_>) -> Result<f64, E>,
    ) -> Result<Tuning, E> {
        self.run(data, &mut Custom(scorer))
    }

    fn run<J: Scorer>(&self, data: &Data, scorer: &mut J) -> Result<Tuning, J::Error> {
        let (rows, seed) = (data.all_rows(), Seed(self.seed));
        let outer =
            (self.outer_folds > 0).then(|| Splitter::k_fold(self.outer_folds)).transpose()?;
        let splits = |splitter, purpose| {
            Folds::new(data, &rows, splitter, seed.named(purpose), &self.control).ok()
        };
        let outer = outer.and_then(|splitter| splits(splitter, "outer"));
        let advance = self.control.stage("tuning", 1 + outer.as_ref().map_or(0, Folds::len));

        let mut selection = self.prepare(data.counts())?;
        selection.run(splits(selection::splitter(data, &rows)?, "inner"), scorer)?;
        advance(1)?;
        let winner = selection.winner(0)?;
        let (mut fits, mut estimate) = (selection.fits(), None);

        if let Some(outer) = outer {
            let mut scores = [const { Vec::new() }; 3];
            for index in 0..outer.len() {
                let fold = outer.fold(index)?;
                let mut selection = self.select(&fold, scorer)?;
                let found =
                    selection.score(&fold, [selection.winner(0)?, DEFAULT, NONE], scorer)?;
                scores.iter_mut().zip(found).for_each(|(scores, score)| scores.push(score));
                fits += selection.fits();
                advance(1)?;
            }
            let gain = Difference::paired(&scores[0], &scores[1], outer.overlap())?;
            let [tuned, default, none] = scores.map(|scores| Spread::of(&scores));
            estimate = Some(Estimate { tuned, default, none, gain });
        }
        let (method, candidates) = (selection.method(winner).clone(), selection.tried(0));
        Ok(Tuning { method, is_default: winner == DEFAULT, candidates, estimate, fits })
    }

    fn prepare(&self, counts: &[usize]) -> Result<Selection> {
        Limits::AtLeast(1).check("the number of methods", self.methods.len())?;
        self.amounts
            .iter()
            .try_for_each(|&amount| Limits::Between(0.0, 1.0).check("amount", amount).map(drop))?;
        if self.budget < Self::MIN_BUDGET {
            return Err(Error::parameter("budget", Limits::AtLeast(Self::MIN_BUDGET), self.budget));
        }
        let candidates = candidates::candidates(&self.methods, &self.amounts, counts)?;
        Ok(Selection::new(candidates, self.budget))
    }

    /// Runs a selection on the training rows of `fold` alone.
    fn select<J: Scorer>(&self, fold: &Fold<'_>, scorer: &mut J) -> Result<Selection, J::Error> {
        let mut selection = self.prepare(&fold.counts)?;
        let splitter = selection::splitter(fold.data, &fold.train_rows)?;
        selection.run(Folds::within(fold, splitter).ok(), scorer)?;
        Ok(selection)
    }

    /// Tunes on `fold` for each classifier and metric, and predicts with the winning method.
    pub(crate) fn predict(
        &self,
        fold: &Fold<'_>,
        classifiers: &[Arc<dyn Classifier>],
        metrics: &[Metric],
    ) -> Result<Vec<Vec<Predictions>>> {
        let selection = self.select(fold, &mut BuiltIn { classifiers, metrics })?;
        let predict = |(index, classifier): (usize, &Arc<dyn Classifier>)| {
            let predict = |objective| {
                let rows =
                    fold.scale(fold.resample(selection.method(selection.winner(objective)?))?);
                fold.predict(&fold.task(&rows)?, &**classifier)
            };
            (index * metrics.len()..).take(metrics.len()).map(predict).collect()
        };
        classifiers.iter().enumerate().map(predict).collect()
    }
}
