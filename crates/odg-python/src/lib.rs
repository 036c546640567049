//! The native module `odg._core`. It converts values and calls the Rust crates.

mod batches;
mod cells;
mod eager;
mod error;
mod execution;
mod history;
mod labels;
mod matrix;
mod priors;
mod recipe;
mod request;
mod stream;
mod table;
mod threads;
mod tune;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::{
        batches::Batches,
        execution::Execution,
        labels::{number_labels, number_objects},
        matrix::resample_matrix,
        priors::correct_priors,
        recipe::{Recipe, catalogue},
        stream::{Pass, check_streamable},
        table::{read_cells, resample_table},
        tune::tune,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        crate::eager::initialise(module.py())
    }
}
