#![doc = include_str!("../README.md")]

mod encoder;
mod features;
mod levels;
mod resolution;
mod summary;

pub use encoder::{Encoder, FeatureFit};
pub use features::{Feature, Features, MISSING};
pub use levels::{CODE_COLUMNS, Levels, MAX_ONE_HOT};
pub use resolution::Resolution;
pub use summary::Summary;
