#![doc = include_str!("../README.md")]

mod apportion;
mod attribute;
mod catalogue;
mod control;
mod error;
mod float;
mod footprint;
mod matrix;
mod note;
pub mod parallel;
pub mod param;
mod part;
mod ranges;
mod seed;
mod space;
mod spec;

pub use apportion::apportion;
pub use attribute::{Attribute, Donation};
pub use catalogue::{Catalogue, Declared, Kind, KindOf, PartInfo};
pub use control::{Control, Progress};
pub use error::{Error, Result};
pub use float::Float;
pub use footprint::Footprint;
pub use matrix::{Matrix, Points, RowId};
pub use note::{Fallback, Notes};
pub use part::Part;
pub use ranges::Ranges;
pub use seed::{Rng, Seed};
pub use space::{Metric, Scaling, Space, sum_columns};
pub use spec::{Spec, Value};
