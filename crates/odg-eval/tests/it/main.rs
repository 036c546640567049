//! odg-eval against scikit-learn, SciPy and worked examples.

mod classifiers;
mod compare;
mod fixtures;
mod leaks;
mod metrics;
mod samples;
mod splits;
mod stats;
mod tune;
