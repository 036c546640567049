#![doc = include_str!("../README.md")]

mod awkward;
mod index;
mod parts;
mod recipes;
pub mod reference;
mod round;
mod run;
mod runner;
mod sample;

pub use awkward::{Awkward, Layout, Scale, awkward, geometries};
pub use index::{check_index, check_index_at_scale};
pub use parts::{check_cleaner, check_clusterer, check_generator, check_policy};
pub use proptest;
pub use recipes::{recipe_from_choices, recipes};
pub use run::{check_resampler, check_result};
pub use runner::{Checked, Violation, for_all};
pub use sample::{Sample, bits};
