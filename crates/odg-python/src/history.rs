//! What a run did, in a form that costs nothing for the rows that it left alone.

use numpy::{Element, IntoPyArray, PyArray1};
use odg::{Float, Patch, RowId};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;

use crate::error::value_error;

/// The fields of the Python class of the same name.
pub(crate) struct History {
    removed: Vec<RowId>,
    moved: Vec<RowId>,
    parents: Vec<RowId>,
    /// `RowId::MAX` stands for none.
    partners: Vec<RowId>,
    clustered: Vec<RowId>,
    roles: Vec<u8>,
    report: serde_json::Result<String>,
    warnings: Vec<String>,
}

impl History {
    pub fn new<F: Float>(patch: &Patch<F>, report: &impl Serialize) -> Self {
        let (clustered, roles) = patch.roles().iter().map(|&(row, role)| (row, role as u8)).unzip();
        Self {
            removed: patch.removed().to_vec(),
            moved: patch.moved().to_vec(),
            parents: patch.added().iter().map(|row| row.parent).collect(),
            partners: patch.added().iter().map(|row| row.partner.unwrap_or(RowId::MAX)).collect(),
            clustered,
            roles,
            report: serde_json::to_string(report),
            warnings: patch.report().warnings(),
        }
    }
}

impl<'py> IntoPyObject<'py> for History {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let dict = PyDict::new(py);
        dict.set_item("removed", to_numpy(py, self.removed))?;
        dict.set_item("moved", to_numpy(py, self.moved))?;
        dict.set_item("parents", to_numpy(py, self.parents))?;
        dict.set_item("partners", to_numpy(py, self.partners))?;
        dict.set_item("clustered", to_numpy(py, self.clustered))?;
        dict.set_item("roles", to_numpy(py, self.roles))?;
        dict.set_item("report", self.report.map_err(value_error)?)?;
        dict.set_item("warnings", self.warnings)?;
        Ok(dict)
    }
}

/// An empty `Vec` points nowhere, and some numpy functions read through an empty array's pointer.
fn to_numpy<T: Element>(py: Python<'_>, mut values: Vec<T>) -> Bound<'_, PyArray1<T>> {
    values.reserve(usize::from(values.is_empty()));
    values.into_pyarray(py)
}
