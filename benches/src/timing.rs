use std::time::Duration;

use criterion::Criterion;
use odg::Result;

/// Criterion with short runs, for jobs that take milliseconds to seconds.
pub struct Timer(Criterion);

impl Timer {
    /// Reads criterion's arguments from the command line.
    pub fn from_args() -> Self {
        let criterion =
            Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
        Self(criterion.measurement_time(Duration::from_secs(1)).configure_from_args())
    }

    /// Times `job`, and stops at one that fails rather than timing its failure.
    pub fn time<T>(&mut self, name: &str, mut job: impl FnMut() -> Result<T>) -> Result<()> {
        let mut failure = None;
        self.0.bench_function(name, |timer| {
            timer.iter(|| job().map_err(|error| failure = Some(error)))
        });
        failure.map_or(Ok(()), Err)
    }
}
