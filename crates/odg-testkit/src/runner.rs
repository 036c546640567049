use std::fmt;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner, contextualize_config};

/// The verdict on one input. `?` turns any error into a failure.
pub type Checked<T = ()> = Result<T, TestCaseError>;

/// A broken rule, and the smallest input found that breaks it.
#[derive(thiserror::Error)]
#[error("{0}")]
pub struct Violation(String);

/// As plain text, which is what `unwrap` shows.
impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Runs `test` on `cases` inputs, which are the same on every run. A panic counts as a failure.
pub fn for_all<S: Strategy>(
    cases: u32,
    inputs: S,
    test: impl Fn(S::Value) -> Checked,
) -> Result<(), Violation> {
    let config = contextualize_config(Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        max_shrink_iters: 256,
        ..Config::default()
    });
    TestRunner::new(config).run(&inputs, test).map_err(|error| Violation(error.to_string()))
}
