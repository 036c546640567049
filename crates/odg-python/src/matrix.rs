//! Resampling numpy arrays.

use numpy::{Element, IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use odg::{AsRows, Classes, Dataset, Float, Matrix, Patch, Provenance, Report};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::value_error;
use crate::job::Job;
use crate::threads;

#[derive(FromPyObject)]
pub(crate) enum Rows<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
}

/// The distinct labels in sorted order, and each row's position among them.
#[pyfunction]
pub(crate) fn number_labels<'py>(
    py: Python<'py>,
    labels: PyReadonlyArray1<'py, i64>,
) -> PyResult<(Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<u32>>)> {
    let Classes { labels, numbers } = Classes::of(labels.as_slice()?);
    Ok((labels.into_pyarray(py), numbers.into_pyarray(py)))
}

/// Resamples `rows`. The dict has the new `rows`, and the entries of [`History`].
#[pyfunction]
pub(crate) fn resample<'py>(
    py: Python<'py>,
    job: &Job,
    rows: Rows<'py>,
    classes: PyReadonlyArray1<'py, u32>,
) -> PyResult<Bound<'py, PyDict>> {
    match rows {
        Rows::Single(rows) => resample_as(py, job, &rows, classes.as_slice()?),
        Rows::Double(rows) => resample_as(py, job, &rows, classes.as_slice()?),
    }
}

fn resample_as<'py, F: Float + Element>(
    py: Python<'py>,
    job: &Job,
    rows: &PyReadonlyArray2<'py, F>,
    classes: &[u32],
) -> PyResult<Bound<'py, PyDict>> {
    let rows = rows.as_array();
    let (values, history) = threads::run(py, job.threads, |control| -> odg::Result<_> {
        let (values, columns) = rows.as_rows()?;
        let data = Dataset::new(Matrix::new(&values, columns)?, classes)?.with_names(&job.names);
        let patch = job.resampler(control)?.apply(&data, &job.target)?;
        let history = History::of(&patch);
        Ok((patch.into_rows(&data)?, history))
    })?;
    let shape = [history.origin.len(), rows.ncols()];
    let result = history.into_dict(py)?;
    result.set_item("rows", values.into_pyarray(py).reshape(shape)?)?;
    Ok(result)
}

/// Each output row's provenance as columns, and the report.
pub(crate) struct History {
    /// 0 for original, 1 for moved and 2 for synthetic rows.
    origin: Vec<u8>,
    parent: Vec<u32>,
    /// One more than the row, and 0 for none, so that untouched pages stay unmapped.
    partner: Vec<u32>,
    report: Report,
}

impl History {
    fn of<F: Float>(patch: &Patch<F>) -> Self {
        Self::new(patch.output_rows(), patch.provenance(), patch.report())
    }

    pub fn new(rows: usize, provenance: impl Iterator<Item = Provenance>, report: &Report) -> Self {
        let (origin, parent, partner) = (vec![0; rows], vec![0; rows], vec![0; rows]);
        let mut history = Self { origin, parent, partner, report: report.clone() };
        provenance.enumerate().for_each(|(row, Provenance { origin, parent, partner })| {
            (history.origin[row], history.parent[row]) = (origin as u8, parent);
            partner.into_iter().for_each(|partner| history.partner[row] = partner + 1);
        });
        history
    }

    pub fn into_dict(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let dict = PyDict::new(py);
        dict.set_item("origin", self.origin.into_pyarray(py))?;
        dict.set_item("parent", self.parent.into_pyarray(py))?;
        dict.set_item("partner", self.partner.into_pyarray(py))?;
        dict.set_item("report", serde_json::to_string(&self.report).map_err(value_error)?)?;
        dict.set_item("warnings", self.report.warnings())?;
        Ok(dict)
    }
}
