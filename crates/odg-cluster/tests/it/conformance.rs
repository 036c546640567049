//! Every built-in part passes its suite.

use odg_cluster::*;
use odg_core::Float;
use odg_testkit::check_clusterer;

use crate::common::{check_all, in_both_types};

in_both_types!(all_parts_conform);

fn all_parts_conform<F: Float>() {
    let variants: [&(dyn Clusterer<F> + 'static); _] = [
        &Dbscan::default().eps(0.2).unwrap().min_pts(1).unwrap(),
        &Hdbscan::default().min_pts(1).unwrap().min_cluster_size(2).unwrap(),
        &KMeans::new(3).unwrap(),
        &KMeans::new(8).unwrap().with_opponents(true),
        &ProximityLevels::new(2, 4).unwrap(),
    ];
    check_all(&variants, |part| check_clusterer(part));
}
