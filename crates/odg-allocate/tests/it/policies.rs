//! Each row seeds its share of the budget, by weights that are worked out here by brute force.

use odg::{Fallback, Metric, Points, Scaling};
use odg_testkit::reference::{energy_radius, others};
use odg_testkit::{Awkward, Sample};

use crate::common::{balance, by_class, fallbacks, method, seeded};

/// `weight` takes the id of a row of class 1.
#[track_caller]
fn assert_shares(name: &str, sample: &Sample<f64>, weight: impl Fn(usize) -> f64) {
    let counts = seeded(&balance(&method(name), sample), sample.classes.len());
    let minority = sample.rows_where(|class| class == 1).into_iter().map(|id| id as usize);
    let per_weight =
        counts.iter().sum::<usize>() as f64 / minority.clone().map(&weight).sum::<f64>();
    for row in minority {
        let quota = weight(row) * per_weight;
        assert!((counts[row] as f64 - quota).abs() < 1.0, "{name}: {} for {quota}", counts[row]);
    }
}

#[test]
fn smote_adasyn_and_borderline() {
    let sample = Awkward::blobs(&[700, 150], 2).sample();
    let space = sample.space(Scaling::None, Metric::Euclidean).unwrap();
    let majority = |row, k| {
        let hits = others(&space, sample.matrix().unwrap().into(), row, k);
        hits.iter().filter(|hit| sample.classes[hit.row as usize] == 0).count()
    };
    assert_shares("smote", &sample, |_| 1.0);
    assert_shares("adasyn", &sample, |row| majority(row, 5) as f64);
    assert_shares("borderline1", &sample, |row| (5..10).contains(&majority(row, 10)).into());
}

#[test]
fn ccr() {
    let sample = Awkward::blobs(&[700, 30], 2).sample();
    let space = sample.space(Scaling::MinMax, Metric::L1).unwrap();
    let majority = sample.rows_where(|class| class == 0);
    let majority = Points::select(sample.matrix().unwrap(), &majority).unwrap();
    let radius = |row| energy_radius(&space, majority, sample.row(row as u32), 0.25);
    assert_shares("ccr", &sample, |row| 1.0 / radius(row));
}

#[test]
fn prowsyn() {
    let sample = by_class(&[&[[0.0]; 200], &[[1.0], [2.0], [3.0], [4.0], [5.0], [6.0], [7.0]]]);
    let level = |row: usize| ((row - 200) / 2).min(2);
    let weight = |row| (-(level(row) as f64)).exp() / [2.0, 2.0, 3.0][level(row)];
    assert_shares("prowsyn k=2 levels=3", &sample, weight);
}

#[test]
fn k_means_smote() {
    // The pairs are 1 and 3 apart, and the last is among the majority.
    let minority = [[1000.0], [1001.0], [2000.0], [2003.0], [0.0], [1.0]];
    let sample = by_class(&[&[[0.0]; 106], &minority]);
    let weight = |row: usize| [1.0, 9.0, 0.0][(row - 106) / 2];
    assert_shares("kmeans-smote k=1 clusters=3 exponent=2", &sample, weight);
}

#[test]
fn k_means_smote_passes_over_clusters_with_too_few_rows() {
    let minority = [[1000.0], [1001.0], [1002.0], [2000.0], [2090.0]];
    let safe = by_class(&[&[[0.0]; 100], &minority]);
    assert_shares("kmeans-smote clusters=3", &safe, |row| (row < 103).into());
    // The outliers' cluster is the only safe one.
    let crowded = by_class(&[&[[1000.0]; 100], &minority]);
    assert_shares("kmeans-smote clusters=2", &crowded, |row| (row < 103).into());
    let result = balance(&method("kmeans-smote clusters=2"), &crowded);
    assert_eq!(fallbacks(&result), [Fallback::NoSafeCluster]);
}
