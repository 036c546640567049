//! Our distance for `petal-clustering`, and with it a way to cancel that crate's work.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ndarray::ArrayView1;
use odg_core::{Control, Error, Metric, Result};

/// The metric, for rows that are already scaled.
#[derive(Clone, Copy)]
pub(crate) struct PetalMetric<'a> {
    metric: Metric,
    control: &'a Control,
}

struct Cancelled;

impl<'a> PetalMetric<'a> {
    /// Runs `work` with a metric that aborts it, by unwinding, once `control` is cancelled.
    pub fn with<T>(
        metric: Metric,
        control: &'a Control,
        work: impl FnOnce(Self) -> T,
    ) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| work(Self { metric, control }))).map_err(|payload| {
            if payload.is::<Cancelled>() { Error::Cancelled } else { resume_unwind(payload) }
        })
    }
}

impl petal_neighbors::distance::Metric<f64> for PetalMetric<'_> {
    fn distance(&self, a: &ArrayView1<'_, f64>, b: &ArrayView1<'_, f64>) -> f64 {
        self.rdistance_to_distance(self.rdistance(a, b))
    }

    fn rdistance(&self, a: &ArrayView1<'_, f64>, b: &ArrayView1<'_, f64>) -> f64 {
        // Unlike a panic, this prints nothing.
        if cfg!(panic = "unwind") && self.control.check().is_err() {
            resume_unwind(Box::new(Cancelled));
        }
        let gaps = a.iter().zip(b).map(|(a, b)| a - b);
        match self.metric {
            Metric::Euclidean => gaps.map(|gap| gap * gap).sum(),
            Metric::L1 => gaps.map(f64::abs).sum(),
        }
    }

    fn rdistance_to_distance(&self, reduced: f64) -> f64 {
        match self.metric {
            Metric::Euclidean => reduced.sqrt(),
            Metric::L1 => reduced,
        }
    }

    fn distance_to_rdistance(&self, distance: f64) -> f64 {
        match self.metric {
            Metric::Euclidean => distance * distance,
            Metric::L1 => distance,
        }
    }
}
