//! Numeric and categorical columns, with missing values, as a matrix for distances.
//!
//! ```
//! use odg_encode::{Encoder, Feature, Features, MISSING};
//!
//! let features = Features::new([
//!     ("age".to_owned(), Feature::Number(vec![20.0, f64::NAN, 40.0])),
//!     ("plan".to_owned(), Feature::Category { codes: vec![1, 0, MISSING], levels: 2 }),
//! ])?;
//! let encoder = Encoder::fit(&features, None)?;
//! let rows = encoder.encode(&features, None)?;
//! assert_eq!(rows, [20.0, 0.0, 1.0, 30.0, 1.0, 0.0, 40.0, 0.0, 0.0]);
//! # Ok::<(), odg_core::Error>(())
//! ```

mod encoder;
mod features;
mod levels;
mod summary;

pub use encoder::{Domain, Encoder};
pub use features::{Feature, Features, MISSING};
pub use levels::{Levels, MAX_ONE_HOT};
pub use summary::Summary;
