//! Choosing a method by the scores of a Python model.

use std::sync::mpsc::{Sender, channel};

use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use odg::{AsRows, Error, Matrix, Result, RowId, Value};
use odg_eval::stats::Spread;
use odg_eval::{Data, Method, Trial, Tuner, Tuning, Validity};
use pyo3::prelude::*;
use serde_json::json;

use crate::eager::from_fields;
use crate::error::value_error;
use crate::recipe::Recipe;
use crate::threads;

/// Read from the Python class of the same name. `None` keeps the tuner's default.
pub(crate) struct TuningSettings<'py> {
    rows: PyReadonlyArray2<'py, f64>,
    classes: PyReadonlyArray1<'py, u32>,
    groups: Option<PyReadonlyArray1<'py, u32>>,
    /// With no recipe, the name says which method it is.
    methods: Option<Vec<(String, Option<PyRef<'py, Recipe>>)>>,
    amounts: Option<Vec<f64>>,
    scaling: Option<String>,
    budget: Option<usize>,
    outer_folds: Option<usize>,
    rules: bool,
    seed: u64,
    threads: usize,
}

from_fields!(
    TuningSettings<'py>,
    getattr,
    [rows, classes, groups, methods, amounts, scaling, budget, outer_folds, rules, seed, threads]
);

impl TuningSettings<'_> {
    fn prepare(&self) -> Result<(Tuner, Data)> {
        let mut tuner = Tuner::new()?;
        if let Some(methods) = &self.methods {
            let method = |(name, recipe): &(String, Option<PyRef<'_, Recipe>>)| match recipe {
                Some(recipe) => Method::new(name, recipe.0.clone()),
                None => Method::parse(name),
            };
            tuner.methods = methods.iter().map(method).collect::<Result<_>>()?;
        }
        if let Some(scaling) = &self.scaling {
            for method in &mut tuner.methods {
                *method = method.with("scaling", Value::parse(scaling))?.with_name(method.name());
            }
        }
        tuner.amounts = self.amounts.clone().unwrap_or(tuner.amounts);
        tuner.budget = self.budget.unwrap_or(tuner.budget);
        tuner.outer_folds = self.outer_folds.unwrap_or(tuner.outer_folds);
        tuner.seed = self.seed;

        let rows = self.rows.as_array();
        let (values, columns) = rows.as_rows()?;
        let classes = self.classes.as_array().to_vec();
        let data = Data::from_matrix(Matrix::new(&values, columns)?, &classes)?;
        let data = if self.rules { data } else { data.with_validity(Validity::Unconstrained) };
        let mut groups = self.groups.iter().map(|groups| groups.as_array().to_vec());
        Ok((tuner, groups.try_fold(data, Data::grouped)?))
    }
}

/// A [`Trial`] that owns its rows, so that it can go to the calling thread.
struct OwnedTrial {
    recipe: Recipe,
    seed: u64,
    train_rows: Vec<RowId>,
    test_rows: Vec<RowId>,
    resampled: Vec<f64>,
    classes: Vec<u32>,
}

impl OwnedTrial {
    fn new(trial: &Trial<'_>) -> Self {
        Self {
            recipe: Recipe(trial.method.recipe().clone()),
            seed: trial.seed,
            train_rows: trial.train_rows.to_vec(),
            test_rows: trial.test_rows.to_vec(),
            resampled: trial.train.values().to_vec(),
            classes: trial.train_classes.to_vec(),
        }
    }

    fn score(self, py: Python<'_>, score: &Py<PyAny>) -> PyResult<f64> {
        let shape = [self.classes.len(), self.resampled.len() / self.classes.len()];
        let resampled = self.resampled.into_pyarray(py).reshape(shape)?;
        let [train, test, classes] =
            [self.train_rows, self.test_rows, self.classes].map(|rows| rows.into_pyarray(py));
        score.call1(py, (self.recipe, self.seed, train, test, resampled, classes))?.extract(py)
    }
}

enum Message {
    Score(OwnedTrial, Sender<f64>),
    Done(Result<Tuning>),
}

/// The chosen recipe, and the evidence as JSON. `score` is called on the calling thread, where a
/// model finds the settings that scikit-learn and joblib keep for each thread.
#[pyfunction]
pub(crate) fn tune(
    py: Python<'_>,
    settings: TuningSettings<'_>,
    score: Py<PyAny>,
) -> PyResult<(Recipe, String)> {
    let (tuner, data) = settings.prepare().map_err(value_error)?;
    // A pool thread blocks on each `score`, which may itself resample, so use a separate pool.
    let pool = odg_core::parallel::pool(settings.threads).map_err(value_error)?;
    let (tuner, data) = (&tuner, &data);
    let tuning = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, messages) = channel();
            scope.spawn(move |_| {
                let tuning = tuner.tune_with(data, |trial| {
                    let (reply, answer) = channel();
                    drop(sender.send(Message::Score(OwnedTrial::new(&trial), reply)));
                    answer.recv().map_err(|_| Error::Cancelled)
                });
                drop(sender.send(Message::Done(tuning)));
            });
            loop {
                match threads::wait(&messages, &tuner.control)? {
                    Message::Done(tuning) => return tuning.map_err(value_error),
                    Message::Score(trial, reply) => {
                        let found = Python::attach(|py| trial.score(py, &score))?;
                        reply.send(found).map_err(value_error)?;
                    }
                }
            }
        })
    })?;
    Ok((Recipe(tuning.method.recipe().clone()), evidence(&tuning).to_string()))
}

fn evidence(tuning: &Tuning) -> serde_json::Value {
    let spread = |Spread { mean, std }| json!({ "mean": mean, "std": std });
    let candidates = tuning.candidates.iter().map(
        |tried| json!({ "method": tried.method.name(), "score": tried.score, "folds": tried.folds }),
    );
    let estimate = tuning.estimate.map(|estimate| {
        let [tuned, default, none] = [estimate.tuned, estimate.default, estimate.none].map(spread);
        json!({ "tuned": tuned, "default": default, "none": none, "p": estimate.gain.p })
    });
    let (method, candidates) = (tuning.method.name(), Vec::from_iter(candidates));
    json!({ "method": method, "candidates": candidates, "estimate": estimate, "fits": tuning.fits })
}
