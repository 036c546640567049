//! Every built-in part passes its suite.

use odg_core::Float;
use odg_generate::*;
use odg_testkit::check_generator;

use crate::common::{check_all, in_both_types};

in_both_types!(all_parts_conform);

fn all_parts_conform<F: Float>() {
    let segment = |among| Segment::new(3, among).unwrap();
    let geometric = |surface| Geometric::new(3, surface).unwrap();
    let variants: [&(dyn SampleGenerator<F> + 'static); _] = [
        &segment(Among::Minority),
        &segment(Among::Cluster),
        &segment(Among::All),
        &LocalGaussian::default().pool(None).unwrap(),
        &InSphere::new(Reach::NEIGHBOR),
        &InSphere::new(Reach::energy(0.8).unwrap()),
        &geometric(Surface::Minority),
        &geometric(Surface::Majority),
        &geometric(Surface::Combined),
        &PerRole::new(
            ClusterGaussian::default(),
            InSphere::new(Reach::NEIGHBOR),
            segment(Among::All),
        ),
    ];
    check_all(&variants, |part| check_generator(part));
}
