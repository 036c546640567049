#![doc = include_str!("../README.md")]

mod column;
mod describe;
mod grid;
mod layout;
mod relation;
mod rules;
mod sample;
mod variable;

pub use describe::{Names, Statement};
pub use rules::Rules;
pub use sample::{Sample, Sampling};
