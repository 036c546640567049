use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use odg::cluster::{Clustering, Dbscan, Hdbscan, KMeans, ProximityLevels};
use odg::neighbors::{Auto, CachedIndex, Context};
use odg::{Clusterer, Control, Float, Metric, Points, Role, Scaling, Seed};
use odg_testkit::proptest::prelude::*;
use odg_testkit::reference::{dbscan, others};
use odg_testkit::{Awkward, Checked, Layout, Sample, awkward, for_all, geometries};

use crate::common::{balance, by_class, in_both_types, method};

in_both_types!(dbscan_equals_the_naive_one);

/// `eps` is exactly the distance from the first row to its `rank`-th nearest, or else from the data.
fn compare<F: Float>(
    sample: &Sample<F>,
    (scaling, metric): (Scaling, Metric),
    rank: Option<usize>,
    min_pts: usize,
) -> Checked<Clustering> {
    let (matrix, space) = (sample.matrix()?, sample.space(scaling, metric)?);
    let reach = |row, k| others(&space, matrix.into(), row, k).last().map(|hit| hit.distance);
    let given = rank.and_then(|rank| reach(0, rank)).filter(|&eps| eps > 0.0);
    let found = Dbscan::default().eps(given)?.min_pts(min_pts)?.fit(matrix, scaling, metric)?;
    let eps = given.unwrap_or_else(|| found.notes.chosen[0].1);
    if given.is_none() {
        let k = min_pts.max(2) - 1;
        let mut radii: Vec<f64> = (0..matrix.rows()).filter_map(|row| reach(row, k)).collect();
        radii.sort_by(f64::total_cmp);
        let tenths = 6 * (radii.len() - 1);
        let (below, above) = (radii[tenths / 10], radii[tenths.div_ceil(10)]);
        let quantile = below + (above - below) * (tenths % 10) as f64 / 10.0;
        prop_assert!((eps - quantile).abs() <= 1e-12 * above, "{eps} is not {quantile}");
    }
    let rows = found.labels().iter().copied().zip(found.roles().iter().copied());
    prop_assert_eq!(Vec::from_iter(rows), dbscan(&space, matrix.into(), eps, min_pts));
    Ok(found)
}

fn dbscan_equals_the_naive_one<F: Float>() {
    let inputs = (awkward(), geometries(), prop::option::of(1..15usize), 1..9usize);
    for_all(64, inputs, |(data, geometry, rank, min_pts)| {
        compare(&data.sample::<F>(), geometry, rank, min_pts).map(drop)
    })
    .unwrap();
}

/// The nearest rows of each tight group are all in it, so only a radius search joins the groups.
#[test]
fn dbscan_joins_more_groups_than_one_batch_holds() {
    let place = |row: u32| [f64::from(row / 7 + row / 490) * 16.0 + f64::from(row % 7)];
    let sample = by_class(&[&Vec::from_iter((0..1120).map(place))]);
    let found = compare(&sample, (Scaling::None, Metric::Euclidean), Some(7), 4).unwrap();
    assert_eq!(found.clusters().len(), 3);
}

#[test]
fn separated_groups_are_found() {
    let place = |(row, group): (usize, f64)| [group + (row % 5) as f64, (row % 30 / 5) as f64];
    let groups = [0.0, 100.0, 250.0].into_iter().flat_map(|group| [group; 30]);
    let sample = by_class(&[&Vec::from_iter(groups.enumerate().map(place))]);
    let expected = [0..30, 30..60, 60..90].map(Vec::from_iter);
    let hdbscan = Hdbscan::default().min_cluster_size(20).unwrap();
    for clusterer in [&hdbscan as &dyn Clusterer<f64>, &KMeans::new(3).unwrap()] {
        let found = clusterer.fit(sample.matrix().unwrap(), Scaling::None, Metric::Euclidean);
        let mut clusters = found.unwrap().clusters().to_vec();
        clusters.sort();
        assert_eq!(clusters, expected, "{clusterer:?}");
    }
}

#[test]
fn k_means_ends_with_each_centre_at_the_mean_of_its_rows() {
    let sample = Awkward { layout: Layout::Separated, ..Awkward::blobs(&[60, 40], 3) }.sample();
    let (space, control) =
        (sample.space(Scaling::None, Metric::Euclidean).unwrap(), Control::default());
    let context = Context { space: &space, index: &Auto, control: &control };
    let found =
        KMeans::new(5).unwrap().centroids(sample.matrix().unwrap().into(), context, Seed(1));
    let odg::cluster::Centroids::<f64> { centres, labels } = found.unwrap();
    for (index, centre) in centres.iter().enumerate() {
        let rows = sample.values.chunks(3).zip(&labels).filter(|(_, label)| **label == index / 3);
        let values: Vec<f64> = rows.map(|(row, _)| row[index % 3]).collect();
        assert!((centre - values.iter().sum::<f64>() / values.len() as f64).abs() < 1e-9);
    }
}

#[test]
fn proximity_levels_go_outwards_from_the_majority() {
    let sample = by_class(&[&[[0.0], [10.0]], &[[1.0], [2.0], [3.0], [4.0], [5.0], [9.0]]]);
    let (matrix, control) = (sample.matrix().unwrap(), Control::default());
    let space = sample.space(Scaling::None, Metric::Euclidean).unwrap();
    let context = Context { space: &space, index: &Auto, control: &control };
    let rows = CachedIndex::new(Points::select(matrix, &[2, 3, 4, 5, 6, 7]).unwrap(), context);
    let majority = Points::select(matrix, &[0, 1]).unwrap();
    let found = ProximityLevels::new(1, 3).unwrap().cluster(&rows, majority, Seed(0)).unwrap();
    assert_eq!(found.labels(), [0, 1, 2, 2, 1, 0].map(Some));
    assert_eq!(found.roles(), [Role::Core; 6]);
}

#[test]
fn hdbscan_follows_the_metric_and_can_be_cancelled() {
    // The middle group is nearer to the first in a straight line, and to the last along the axes.
    let group = |x: f64, y: f64, rows| (0..rows).map(move |row| [x + row as f64 / 1e3, y]);
    let rows = group(7.0, 7.0, 9).chain(group(0.0, 0.0, 4)).chain(group(-12.0, 0.0, 9));
    let sample = by_class(&[&Vec::from_iter(rows)]);
    let (matrix, hdbscan) = (sample.matrix().unwrap(), Hdbscan::default());
    for (metric, same_class) in [(Metric::Euclidean, 0), (Metric::L1, 13)] {
        let found = hdbscan.fit(matrix, Scaling::None, metric).unwrap();
        assert_eq!((found.clusters().len(), found.labels()[9]), (2, found.labels()[same_class]));
    }
    let (space, control) = (sample.space(Scaling::None, Metric::L1).unwrap(), Control::default());
    let indexed =
        CachedIndex::new(matrix.into(), Context { space: &space, index: &Auto, control: &control });
    control.cancel();
    assert_eq!(hdbscan.cluster(&indexed, matrix.into(), Seed(0)), Err(odg::Error::Cancelled));
}

#[test]
fn k_means_on_all_classes_is_fitted_once_for_all() {
    let searches = |classes: usize| {
        let count = Arc::new(AtomicUsize::new(0));
        let counter = count.clone();
        let control = Control::default().on_progress(move |progress| {
            counter.fetch_add(
                usize::from(progress.stage == "searching" && progress.done == progress.total),
                Relaxed,
            );
        });
        let mut sample = Awkward::blobs(&[1_200], 4).sample::<f64>();
        sample.classes = (0..1_200).map(|row| (row % (classes + 1) % classes) as u32).collect();
        balance(&method("kmeans-smote").control(control), &sample);
        count.load(Relaxed)
    };
    // k-means searches once per iteration, and each class once per cluster that seeds.
    let (few, many) = (searches(2), searches(40));
    assert!(few > 12 && many < few + 40 * 8, "{few} and {many}");
}
