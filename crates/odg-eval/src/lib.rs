#![doc = include_str!("../README.md")]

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
pub use data::{Data, Validity};
pub use metrics::{Confusion, Metric, Predictions, Ranking};
pub use odg::Method;
pub use odg_encode::{Feature, Features};
pub use probabilities::Probabilities;
pub use split::{Split, Splitter};
pub use sweep::Sweep;
pub use tune::{Estimate, Trial, Tried, Tuner, Tuning};
