//! Cross-validation that cannot leak: metrics, classifiers, comparison and tuning.

mod classify;
mod metrics;
mod probabilities;
mod split;
pub mod stats;

pub use classify::{CLASSIFIERS, Classifier, Knn, Logistic, Task, Tree, classifier};
pub use metrics::{Confusion, Metric, Predictions, Ranking};
pub use probabilities::Probabilities;
pub use split::{Split, Splitter};
