use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

/// Every error of the library is a `ValueError` with the same message.
pub(crate) fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
