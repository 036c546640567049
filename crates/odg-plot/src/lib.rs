//! Pictures of what resampling does, as SVG or PNG, and an HTML report of a comparison.
//!
//! A font is built in, so no system library is needed. Names from the data are always drawn as
//! text, whatever markup they hold.

mod canvas;
mod lines;
mod panel;
mod picture;
mod projection;
mod report;

pub use picture::Picture;
pub use report::report;
