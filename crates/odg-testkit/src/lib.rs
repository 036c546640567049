//! Tests for parts of your own: awkward data, brute-force references, and a conformance suite for
//! each trait.
//!
//! ```no_run
//! use odg::generate::Duplicate;
//!
//! odg_testkit::check_generator::<f32>(&Duplicate).unwrap();
//! ```
//!
//! Every suite is seeded, and reports the smallest failing input that it can find. The variables
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` give it more inputs, or other ones.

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
