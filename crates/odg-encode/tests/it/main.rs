//! The encoder against worked examples.

use odg_core::Error;
use odg_encode::{Encoder, Feature, Features, MISSING, Summary};

fn features(columns: impl IntoIterator<Item = Feature>) -> Features {
    Features::new(columns.into_iter().map(|column| ("x".to_owned(), column))).unwrap()
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
}

#[test]
fn only_the_fitted_rows_are_learned_from() {
    let features = features([
        Feature::Number(vec![1.0, 3.0, 1000.0, f64::NAN]),
        Feature::Category { codes: vec![2, 0, 1, MISSING], levels: 3 },
    ]);
    let encoder = Encoder::fit(&features, Some(&[0, 1])).unwrap();
    assert_eq!(encoder.spans(), [0..1, 1..3]);
    assert_eq!(encoder.ranges().low(), [1.0, 0.0, 0.0]);
    assert_eq!(encoder.ranges().high(), [3.0, 1.0, 1.0]);
    let rows = encoder.encode(&features, Some(&[3, 2, 0])).unwrap();
    assert_eq!(rows, [2.0, 0.0, 0.0, 1000.0, 0.0, 0.0, 1.0, 0.0, 1.0]);
}

#[test]
fn short_codes_keep_the_distances_of_one_hot_on_average() {
    let codes = (0..1000).chain([MISSING]).collect();
    let features = features([Feature::Category { codes, levels: 1000 }]);
    let encoder = Encoder::fit(&features, None).unwrap();
    assert!(encoder.ranges().widths().eq([1.0; 16]));
    let values = encoder.encode(&features, None).unwrap();
    let rows: Vec<_> = values.chunks(16).collect();
    let pairs = (0..1000).flat_map(|a| (0..a).map(move |b| (a, b)));
    let distances: Vec<_> = pairs.map(|(a, b)| squared_distance(rows[a], rows[b])).collect();
    assert!(distances.iter().all(|&distance| distance > 0.0));
    assert!((distances.iter().sum::<f64>() / distances.len() as f64 - 2.0).abs() < 0.02);
    assert!(rows[..1000].iter().all(|row| squared_distance(row, rows[1000]) == 1.0));
}

#[test]
fn the_mean_is_exact_and_the_same_for_any_chunks() {
    let values = [1e18, 3.0, -0.0, -1e18, 7.0, f64::NAN];
    let whole = Summary::of(values);
    assert_eq!((whole.count(), whole.mean(), whole.range()), (5, 2.0, (-1e18, 1e18)));
    for cut in 0..values.len() {
        let mut merged = Summary::of(values[cut..].iter().copied());
        merged.merge(&Summary::of(values[..cut].iter().copied()));
        assert_eq!(merged, whole);
    }
    assert_eq!(Summary::of([5e-324, 1.5e-323]).mean(), 1e-323);
}

#[test]
fn bad_input_is_refused() {
    let new = |column| Features::new([("x".to_owned(), column)]);
    let infinite = new(Feature::Number(vec![0.0, f64::INFINITY]));
    assert!(matches!(infinite, Err(Error::NotFinite { row: 1, .. })));
    assert!(new(Feature::Category { codes: vec![2], levels: 2 }).is_err());
    let one = features([Feature::Number(vec![0.0])]);
    assert_eq!(Encoder::fit(&one, Some(&[1])), Err(Error::NoSuchRow { row: 1, rows: 1 }));
}
