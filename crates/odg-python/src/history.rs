//! What a run did, in a form that costs nothing for the rows that it left alone.

use numpy::{Element, IntoPyArray, PyArray1};
use odg::{Float, Origin, Patch, RowId};
use odg_table::Resampled;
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
    pub fn of_patch<F: Float>(patch: &Patch<F>) -> Self {
        let new = patch.added().iter().map(|row| (row.parent, row.partner.unwrap_or(RowId::MAX)));
        Self::new(patch, |id| id, patch.removed().to_vec(), new.unzip(), patch.report())
    }

    pub fn of_table(result: &Resampled, report: &impl Serialize) -> Self {
        let all = || result.rows.iter().flat_map(|rows| &rows.provenance);
        let (mut removed, mut next) = (Vec::new(), 0);
        for row in all().take_while(|row| row.origin != Origin::Synthetic) {
            removed.extend(next..row.parent as RowId);
            next = row.parent as RowId + 1;
        }
        removed.extend(next..result.report.rows as RowId);
        let new = all().filter(|row| row.origin == Origin::Synthetic).map(|row| {
            (row.parent as RowId, row.partner.map_or(RowId::MAX, |partner| partner as RowId))
        });
        let number = |id| result.plan.number(id) as RowId;
        Self::new(result.plan.patch(), number, removed, new.unzip(), report)
    }

    /// `number` turns the ids in `patch` into input rows.
    fn new<F: Float>(
        patch: &Patch<F>,
        number: impl Fn(RowId) -> RowId,
        removed: Vec<RowId>,
        (parents, partners): (Vec<RowId>, Vec<RowId>),
        report: &impl Serialize,
    ) -> Self {
        let roles = patch.roles().iter().map(|&(id, role)| (number(id), role as u8));
        let ((clustered, roles), report) = (roles.unzip(), serde_json::to_string(report));
        let (moved, warnings) =
            (patch.moved().iter().copied().map(number).collect(), patch.report().warnings());
        Self { removed, moved, parents, partners, clustered, roles, report, warnings }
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

/// Converts a `Vec`, allocating if it is empty: some numpy functions read an empty array's pointer.
fn to_numpy<T: Element>(py: Python<'_>, mut values: Vec<T>) -> Bound<'_, PyArray1<T>> {
    values.reserve(usize::from(values.is_empty()));
    values.into_pyarray(py)
}
