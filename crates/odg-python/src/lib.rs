//! The native module `odg._core`. It converts values and calls the Rust crates.

mod error;
mod history;
mod job;
mod labels;
mod matrix;
mod recipe;
mod threads;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::job::{Job, sizes_at};
    #[pymodule_export]
    use crate::labels::{number_labels, number_objects};
    #[pymodule_export]
    use crate::matrix::resample_matrix;
    #[pymodule_export]
    use crate::recipe::Recipe;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
