//! One run of each method that odg shares with the crate imbalance-rs, on the same rows.
#![allow(clippy::print_stdout, reason = "the table is the result")]

use std::error::Error;
use std::time::Instant;

use imbalance_rs::*;
use odg::Recipe;
use odg_benches::mixture;
use peer_ndarray::{Array1, Array2};

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let (rows, classes) = mixture(10_000, 16, 1_000);
    let peer_rows = Array2::from_shape_vec(rows.dim(), rows.iter().copied().collect())?;
    let peer_classes = Array1::from(classes.clone());
    let peers: [(&str, &dyn Sampler<u32>); 12] = [
        ("smote", &Smote::new()),
        ("borderline1", &BorderlineSmote::new()),
        ("borderline2", &BorderlineSmote::new().kind(BorderlineKind::Type2)),
        ("adasyn", &Adasyn::new()),
        ("kmeans-smote", &KMeansSmote::new()),
        ("random-over", &RandomOverSampler::new()),
        ("random-under", &RandomUnderSampler::new()),
        ("cluster-centroids", &ClusterCentroids::new()),
        ("enn", &EditedNearestNeighbours::new()),
        ("tomek", &TomekLinks::new()),
        ("smote-enn", &SmoteEnn::new()),
        ("smote-tomek", &SmoteTomek::new()),
    ];
    println!("| method | imbalance-rs, ms | odg, ms | ratio |\n|---|---:|---:|---:|");
    for (name, peer) in peers {
        let resampler = Recipe::method(name)?.build()?;
        let (ours, result) = milliseconds(|| resampler.resample(&rows, &classes));
        result?;
        match milliseconds(|| peer.fit_resample(&peer_rows, &peer_classes)) {
            (theirs, Ok(_)) => {
                println!("| {name} | {theirs:.1} | {ours:.1} | {:.1} |", theirs / ours)
            }
            (_, Err(_)) => println!("| {name} | fails | {ours:.1} | |"),
        }
    }
    Ok(())
}

fn milliseconds<T>(job: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = job();
    (start.elapsed().as_secs_f64() * 1e3, result)
}
