//! Every built-in part passes its suite, and every method and mixture of parts its invariants.

use odg::allocate::*;
use odg::clean::*;
use odg::cluster::*;
use odg::generate::*;
use odg::recipe::Catalogue;
use odg::{Float, Part, Reach, Target};
use odg_testkit::*;

use crate::common::{all_methods, in_both_types, method, resample};

in_both_types!(clusterers, policies, generators, cleaners, named_methods, random_recipes);

/// Runs `suite` on `parts`, which must include every part of their `kind` that recipes can name.
fn check_all<P: Part + ?Sized>(kind: &str, parts: &[&P], suite: fn(&P) -> Result<(), Violation>) {
    for known in Catalogue::new().unwrap().parts_for(kind).map(|part| &part.defaults.name) {
        assert!(parts.iter().any(|part| part.spec().name == *known), "{known} is not tested");
    }
    for part in parts {
        suite(part).unwrap_or_else(|violation| panic!("{part:?}: {violation}"));
    }
}

fn reaches() -> [Reach; 2] {
    [Reach::neighbor(5).unwrap(), Reach::energy(0.8).unwrap()]
}

fn clusterers<F: Float>() {
    let parts: [&(dyn Clusterer<F> + 'static); _] = [
        &Dbscan::default(),
        &Dbscan::default().eps(0.2).unwrap().min_pts(1).unwrap(),
        &Hdbscan::default(),
        &Hdbscan::default().min_pts(1).unwrap().min_cluster_size(2).unwrap(),
        &KMeans::new(3).unwrap(),
        &KMeans::new(8).unwrap().with_opponents(true),
        &ProximityLevels::new(2, 4).unwrap(),
    ];
    check_all("clusterer", &parts, |part| check_clusterer(part));
}

fn policies<F: Float>() {
    let [neighbor, energy] = reaches();
    let parts: [&(dyn AllocationPolicy<F> + 'static); _] = [
        &Evenly,
        &AtRandom,
        &ByRole::new(5).unwrap(),
        &ByRole::new(1).unwrap().borderline_ratio(1.0).unwrap().noise_ratio(1.0).unwrap(),
        &InDanger::new(10).unwrap(),
        &ByMajorityShare::new(5).unwrap(),
        &InverseRadius::new(neighbor),
        &InverseRadius::new(energy),
        &ByLevel::new(1.0).unwrap(),
        &BySparsity::default(),
    ];
    check_all("policy", &parts, |part| check_policy(part));
}

fn generators<F: Float>() {
    let [neighbor, energy] = reaches();
    let segment = |among| Segment::new(3, among).unwrap();
    let geometric = |surface| Geometric::new(3, surface).unwrap();
    let parts: [&(dyn SampleGenerator<F> + 'static); _] = [
        &segment(Among::Minority),
        &segment(Among::Cluster),
        &segment(Among::All),
        &ClusterSegment,
        &ClusterGaussian::default(),
        &LocalGaussian::default(),
        &LocalGaussian::default().pool(None).unwrap(),
        &InSphere::new(neighbor),
        &InSphere::new(energy),
        &geometric(Surface::Minority),
        &geometric(Surface::Majority),
        &geometric(Surface::Combined),
        &Duplicate,
        &Smoothed::new(1.0).unwrap(),
        &Marginals,
        &PerRole::new(ClusterGaussian::default(), InSphere::new(neighbor), segment(Among::All)),
    ];
    check_all("generator", &parts, |part| check_generator(part));
}

fn cleaners<F: Float>() {
    let [neighbor, energy] = reaches();
    let parts: [&(dyn MajorityCleaner<F> + 'static); _] = [
        &Leave,
        &Push::new(neighbor),
        &Push::new(energy),
        &SummedPush::new(neighbor),
        &SummedPush::new(energy),
        &Remove::new(neighbor),
        &Remove::new(energy),
    ];
    check_all("cleaner", &parts, |part| check_cleaner(part));
}

fn named_methods<F: Float>() {
    for name in all_methods() {
        check_resampler(&method::<F>(name))
            .unwrap_or_else(|violation| panic!("{name}: {violation}"));
    }
}

fn random_recipes<F: Float>() {
    for_all(200, (recipes(), awkward()), |(recipe, data)| {
        let (resampler, sample) = (recipe.build::<F>()?.seed(data.seed), data.sample());
        let result = resample(&resampler, &sample, &Target::balanced())?;
        check_result(&sample, &resampler.effects(), &result)
    })
    .unwrap();
}
