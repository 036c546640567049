#![doc = include_str!("../README.md")]

mod apportion;
mod catalogue;
mod control;
mod domain;
mod error;
mod float;
mod footprint;
mod matrix;
mod note;
mod one_hot;
pub mod parallel;
pub mod param;
mod part;
mod ranges;
mod seed;
mod space;
mod spec;

pub use apportion::apportion;
pub use catalogue::{Catalogue, Declared, Kind, KindOf, PartInfo};
pub use control::{Control, Progress};
pub use domain::{Attribute, Copied, Domain, Lineage};
pub use error::{Error, Result};
pub use float::Float;
pub use footprint::Footprint;
pub use matrix::{Matrix, Points, RowId};
pub use note::{Fallback, Notes};
pub use one_hot::{EVIDENCE, Indicator, OneHotGroups};
pub use part::Part;
pub use ranges::Ranges;
pub use seed::{Rng, Seed};
pub use space::{Metric, Scaling, Space, sum_columns};
pub use spec::{Spec, Value};
