use numpy::{PyArray1, PyReadonlyArray1};
use odg_eval::Probabilities;
use pyo3::prelude::*;

use crate::error::value_error;

/// Rescales rows of probabilities from the `trained` class shares to the `original` ones.
#[pyfunction]
pub(crate) fn correct_priors<'py>(
    values: PyReadonlyArray1<'py, f64>,
    trained: Vec<f64>,
    original: Vec<f64>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let corrected = Probabilities::new(values.as_array().to_vec(), trained.len())
        .and_then(|probabilities| probabilities.correct_priors(&trained, &original));
    Ok(PyArray1::from_slice(values.py(), corrected.map_err(value_error)?.values()))
}
