//! odg-eval against scikit-learn, SciPy and worked examples.

mod classifiers;
mod fixtures;
mod metrics;
mod splits;
mod stats;
