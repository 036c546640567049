#![doc = include_str!("../README.md")]

mod canvas;
mod lines;
mod panel;
mod picture;
mod projection;
mod report;

pub use picture::Picture;
pub use report::report;
