//! Our dependencies make some values on first use, under a lock and without the GIL. If another
//! thread forks just then, the child waits for that lock for ever. So such values are made at
//! import, or not used.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

pub(crate) fn initialise(py: Python<'_>) -> PyResult<()> {
    let array = PyArray1::from_vec(py, vec![0u32]);
    array.reshape([1, 1])?.try_readonly()?;
    array.get_type().name()?;
    // The first is under rayon's queues, and the second seeds every hash table.
    drop(crossbeam_epoch::pin());
    foldhash::fast::RandomState::default();
    drop(odg::Registry::default());
    Ok(())
}

/// Reads a struct's fields by the method `get`. PyO3's derived conversions make each field's name
/// on first use.
macro_rules! from_fields {
    ($type:ty, $get:ident, [$($field:ident),+]) => {
        impl<'py> FromPyObject<'_, 'py> for $type {
            type Error = PyErr;

            fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
                Ok(Self { $($field: object.$get(stringify!($field))?.extract()?),+ })
            }
        }
    };
}
pub(crate) use from_fields;
