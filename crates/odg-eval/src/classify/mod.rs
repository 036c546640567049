mod knn;
mod logistic;
mod task;
mod tree;

use std::fmt::Debug;
use std::sync::Arc;

pub use knn::Knn;
pub use logistic::Logistic;
use odg_core::{Error, Result};
pub use task::Task;
pub use tree::Tree;

use crate::Probabilities;

/// A model that is trained on resampled rows, to evaluate the resampling.
pub trait Classifier: Debug + Send + Sync {
    /// Its name in results.
    fn name(&self) -> String;

    /// Learns from the task's training rows, and gives the probabilities of its test rows.
    fn predict(&self, task: &Task<'_>) -> Result<Probabilities>;
}

/// The names of the built-in classifiers.
pub const CLASSIFIERS: [&str; 3] = ["knn", "tree", "logistic"];

/// The built-in classifier called `name`. A number after the name sets its main parameter:
/// `knn7` has 7 neighbours, `tree8` has 8 levels, and `logistic0.1` has C = 0.1.
pub fn classifier(name: &str) -> Result<Arc<dyn Classifier>> {
    let expected = "knn, tree or logistic, or one of them with a number, such as knn7";
    let unknown = || Error::parameter("classifier", expected, name);
    let text = name.trim().to_ascii_lowercase();
    let (kind, number) =
        text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
    let whole = || number.parse().map_err(|_| unknown());
    Ok(match (kind, number) {
        ("knn", "") => Arc::new(Knn::default()),
        ("knn", _) => Arc::new(Knn::new(whole()?)?),
        ("tree", "") => Arc::new(Tree::default()),
        ("tree", _) => Arc::new(Tree::new(whole()?)?),
        ("logistic", "") => Arc::new(Logistic::default()),
        ("logistic", _) => Arc::new(Logistic::new(number.parse().map_err(|_| unknown())?)?),
        _ => return Err(unknown()),
    })
}
