//! Resampling numpy arrays of floats.

use numpy::{Element, IntoPyArray, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use odg::{AsRows, Dataset, Float, Matrix};
use pyo3::prelude::*;

use crate::history::History;
use crate::request::Request;
use crate::threads;

#[derive(FromPyObject)]
pub(crate) enum Rows<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

/// The whole output, in the type of `rows`, and its history. With `rules`, one-hot groups stay valid.
#[pyfunction]
pub(crate) fn resample_matrix<'py>(
    request: Request,
    rows: Rows<'py>,
    classes: PyReadonlyArray1<'py, u32>,
    rules: bool,
) -> PyResult<(Bound<'py, PyAny>, History)> {
    match rows {
        Rows::Double(rows) => resample(&request, &rows, classes.as_slice()?, rules),
        Rows::Single(rows) => resample(&request, &rows, classes.as_slice()?, rules),
    }
}

fn resample<'py, F: Float + Element>(
    request: &Request,
    rows: &PyReadonlyArray2<'py, F>,
    classes: &[u32],
    rules: bool,
) -> PyResult<(Bound<'py, PyAny>, History)> {
    let (py, rows) = (rows.py(), rows.as_array());
    let (values, history) = threads::run(py, request.threads, |control| -> odg::Result<_> {
        let (values, columns) = rows.as_rows()?;
        let data =
            Dataset::new(Matrix::new(&values, columns)?, classes)?.with_names(&request.names);
        let data = if rules { data.with_one_hot_groups() } else { data };
        let patch = request.method(control)?.apply(&data)?;
        let history = History::of_patch(&patch);
        Ok((patch.into_rows(&data)?, history))
    })?;
    let shape = [values.len() / rows.ncols(), rows.ncols()];
    Ok((values.into_pyarray(py).reshape(shape)?.into_any(), history))
}
