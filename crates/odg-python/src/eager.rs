//! Some dependencies initialise values on first use, under a lock and without the GIL. If another
//! thread forks at that moment, the child deadlocks on the lock. So such values are initialised at
//! import, or not used.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

pub(crate) fn initialise(py: Python<'_>) -> PyResult<()> {
    let array = PyArray1::from_vec(py, vec![0u32]);
    array.reshape([1, 1])?.try_readonly()?;
    array.get_type().name()?;
    // rayon's queues use crossbeam's epoch, and every hash table uses foldhash's seed.
    drop(crossbeam_epoch::pin());
    foldhash::fast::RandomState::default();
    drop(odg::Registry::default());
    Ok(())
}

/// Converts a Python object to a struct by reading each field with the method `get`. PyO3's derived
/// conversions are avoided, as they intern field names on first use.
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
