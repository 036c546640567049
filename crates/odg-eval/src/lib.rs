//! Cross-validation that cannot leak.
//!
//! A [`Comparison`] tells whether resampling helps on some [`Data`], and which method does; a
//! [`Tuner`] picks one. Both take the table as it is, and encode, impute, scale and resample inside
//! each training fold. The splits, metrics and classifiers that they use also work on their own.

mod classify;
mod compare;
mod data;
mod fold;
mod folds;
mod metrics;
mod probabilities;
mod split;
pub mod stats;
mod sweep;
mod tune;

pub use classify::{CLASSIFIERS, Classifier, Knn, Logistic, Task, Tree, classifier};
pub use compare::{BASELINES, Cell, Comparison, Curves, Results, Standing, Standings};
pub use data::Data;
pub use metrics::{Confusion, Metric, Predictions, Ranking};
pub use odg::Method;
pub use odg_encode::{Feature, Features};
pub use probabilities::Probabilities;
pub use split::{Split, Splitter};
pub use sweep::Sweep;
pub use tune::{Estimate, Trial, Tried, Tuner, Tuning};
