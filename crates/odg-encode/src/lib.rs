#![doc = include_str!("../README.md")]

mod encoder;
mod features;
mod levels;
mod summary;

pub use encoder::{Domain, Encoder};
pub use features::{Feature, Features, MISSING};
pub use levels::{Levels, MAX_ONE_HOT};
pub use summary::Summary;
