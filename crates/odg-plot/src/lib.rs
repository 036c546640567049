#![doc = include_str!("../README.md")]

mod axis;
mod canvas;
mod histograms;
mod lines;
mod panel;
mod picture;
mod projection;
mod report;

pub use axis::Axis;
pub use histograms::Histograms;
pub use picture::Picture;
pub use report::report;
