//! The vocabulary that every odg crate shares: floats, matrices, distances, seeds and errors.

mod apportion;
mod control;
mod error;
mod float;
mod matrix;
mod note;
pub mod parallel;
pub mod param;
mod part;
mod ranges;
mod seed;
mod space;

pub use apportion::apportion;
pub use control::{Control, Progress};
pub use error::{Error, Result};
pub use float::Float;
pub use matrix::{Matrix, Points, RowId};
pub use note::{Fallback, Notes};
pub use part::{Footprint, Part, Spec, Value};
pub use ranges::Ranges;
pub use seed::{Rng, Seed};
pub use space::{Metric, Scaling, Space, sum_columns};
