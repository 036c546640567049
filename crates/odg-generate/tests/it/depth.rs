//! A generator that says how many neighbours it needs shares one search with the clusterer.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use odg::allocate::ByLevel;
use odg::generate::{Draw, LocalGaussian};
use odg::{Control, Oversampler, Part, Resampler, Result, SampleGenerator, Scene};
use odg_testkit::Awkward;

use crate::common::balance;

/// The same generator, without its depth.
#[derive(Debug)]
struct Undeclared(LocalGaussian);

impl Part for Undeclared {}

impl SampleGenerator<f64> for Undeclared {
    fn prepare<'s>(
        &self,
        scene: &'s Scene<'_, f64>,
        counts: &[usize],
    ) -> Result<Box<dyn Draw<f64> + 's>> {
        self.0.prepare(scene, counts)
    }
}

#[test]
fn a_declared_depth_saves_a_search_and_changes_nothing() -> Result<()> {
    let sample = Awkward::blobs(&[200, 80], 3).sample();
    let run = |parts: Oversampler<f64>| {
        let searches = Arc::new(AtomicUsize::new(0));
        let counter = searches.clone();
        let control = Control::default().on_progress(move |progress| {
            let has_ended = progress.stage == "searching" && progress.done == progress.total;
            counter.fetch_add(has_ended.into(), Relaxed);
        });
        (balance(&Resampler::new(parts).control(control), &sample), searches.load(Relaxed))
    };
    let generator = LocalGaussian::default().pool(12)?;
    let parts = Oversampler::new(ByLevel::new(1.0)?, generator);
    let (declared, undeclared) = (run(parts.clone()), run(parts.generator(Undeclared(generator))));
    assert_eq!((declared.0, declared.1 + 1), undeclared);
    Ok(())
}
