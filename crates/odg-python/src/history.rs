//! What a run did, in a form that costs nothing for the rows that it left alone.

use numpy::IntoPyArray;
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
    /// `RowId::MAX` stands for none, and reads as -1 in a signed view.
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
        dict.set_item("removed", self.removed.into_pyarray(py))?;
        dict.set_item("moved", self.moved.into_pyarray(py))?;
        dict.set_item("parents", self.parents.into_pyarray(py))?;
        dict.set_item("partners", self.partners.into_pyarray(py))?;
        dict.set_item("clustered", self.clustered.into_pyarray(py))?;
        dict.set_item("roles", self.roles.into_pyarray(py))?;
        dict.set_item("report", self.report.map_err(value_error)?)?;
        dict.set_item("warnings", self.warnings)?;
        Ok(dict)
    }
}
