//! The native module `odg._core`. It converts values and calls the Rust crates.

mod error;
mod job;
mod matrix;
mod recipe;
mod threads;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::job::Job;
    #[pymodule_export]
    use crate::matrix::{number_labels, resample};
    #[pymodule_export]
    use crate::recipe::Recipe;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
