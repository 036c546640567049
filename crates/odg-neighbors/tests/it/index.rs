use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use odg::neighbors::{Auto, Gemm, KdTree, reduce_hits};
use odg::{Control, Error, Float, Matrix, Metric, NeighborIndex, Scaling, Seed, Space};
use odg_testkit::proptest::prop_assert;
use odg_testkit::reference::ranked;
use odg_testkit::{
    Awkward, Layout, awkward, check_index, check_index_at_scale, for_all, geometries,
};

use crate::common::in_both_types;

in_both_types!(every_index_equals_brute_force);

fn every_index_equals_brute_force<F: Float>() {
    check_index::<F>(&Auto).unwrap();
    check_index::<F>(&Gemm).unwrap();
    check_index::<F>(&KdTree).unwrap();
}

#[test]
fn auto_equals_brute_force_at_scale() {
    check_index_at_scale::<f64>(&Auto, 131).unwrap();
}

#[test]
fn gemm_equals_brute_force_at_scale() {
    check_index_at_scale::<f32>(&Gemm, 131).unwrap();
}

#[test]
fn kd_tree_equals_brute_force_at_scale() {
    check_index_at_scale::<f32>(&KdTree, 8).unwrap();
}

#[test]
fn the_distance_is_the_textbook_one_at_any_scale() {
    for_all(128, (awkward(), geometries()), |(data, (scaling, metric))| {
        let sample = data.sample::<f64>();
        let width = |column: usize| {
            let values = sample.values[column..].iter().step_by(sample.columns).copied();
            values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)
        };
        let (a, b) = (sample.row(0), sample.row(1));
        let gaps = (0..sample.columns).filter(|&column| a[column] != b[column]).map(|column| {
            (a[column] - b[column]) / if scaling == Scaling::MinMax { width(column) } else { 1.0 }
        });
        let expected = match metric {
            Metric::Euclidean => gaps.fold(0.0, f64::hypot),
            Metric::L1 => gaps.map(f64::abs).sum(),
        };
        let found = sample.space(scaling, metric)?.distance(a, b);
        prop_assert!((found - expected).abs() <= 1e-13 * expected, "{found} is not {expected}");
        Ok(())
    })
    .unwrap();
}

#[test]
fn bad_queries_are_refused() {
    let rows = Matrix::new(&[0.0, 0.0, 3.0, 4.0], 2).unwrap();
    let space = Space::fit(rows, Scaling::None, Metric::Euclidean).unwrap();
    let searcher = Auto.build(rows.into(), &space, &Control::default()).unwrap();
    let nearest = |values: &[f64], columns| {
        searcher.nearest(Matrix::new(values, columns).unwrap().into(), 1).unwrap_err()
    };
    assert!(matches!(nearest(&[1.0], 1), Error::Length { expected: 2, found: 1, .. }));
    assert!(matches!(nearest(&[1.0, f64::NAN], 2), Error::NotFinite { row: 0, column: 1, .. }));
    let within = |radii: &[f64]| searcher.within(rows.into(), radii).unwrap_err();
    assert!(matches!(within(&[1.0]), Error::Length { .. }));
    assert!(matches!(within(&[1.0, -1.0]), Error::Parameter { .. }));
    assert!(matches!(within(&[1.0, f64::NAN]), Error::Parameter { .. }));
}

#[test]
fn a_cancelled_search_stops() {
    for (rows, columns) in [(50, 2), (2_000, 2), (2_000, 9)] {
        let sample = Awkward::blobs(&[rows], columns).sample::<f64>();
        let points = sample.matrix().unwrap().into();
        let (space, control) =
            (sample.space(Scaling::None, Metric::L1).unwrap(), Control::default());
        let searcher = Auto.build(points, &space, &control).unwrap();
        control.cancel();
        assert_eq!(searcher.nearest(points, 3).unwrap_err(), Error::Cancelled);
    }
}

/// On the diagonal, every rounding error of a coarse filter points along the distance.
#[test]
fn rows_that_round_apart_are_still_found() {
    for (columns, metric) in [(16, Metric::Euclidean), (16, Metric::L1), (131, Metric::Euclidean)] {
        let place = |row: u64| Seed(1).child(row).0 as f64 / u64::MAX as f64;
        let values = Vec::from_iter((0..2_300).flat_map(|row| vec![place(row); columns]));
        let (queries, points) = values.split_at(300 * columns);
        let [queries, points] = [queries, points].map(|rows| Matrix::new(rows, columns).unwrap());
        let space = Space::fit(points, Scaling::None, metric).unwrap();
        let expected =
            Vec::from_iter(queries.iter().map(|row| ranked(&space, points.into(), row, 3)));
        let radii = Vec::from_iter(expected.iter().map(|hits| hits[2].distance));
        let searcher = Auto.build(points.into(), &space, &Control::default()).unwrap();
        let found = searcher.within(queries.into(), &radii).unwrap();
        assert!(found.iter().eq(expected.iter().map(|hits| &hits[..3])), "{columns} {metric:?}");
    }
}

#[test]
fn hits_are_reduced_whole_but_never_all_held_at_once() {
    /// Counts how many of its instances are alive.
    struct Counted<'a>(usize, &'a AtomicUsize);
    impl Drop for Counted<'_> {
        fn drop(&mut self) {
            self.1.fetch_sub(1, Relaxed);
        }
    }
    let (held, most) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let hits = |query: usize| if query.is_multiple_of(3) { query % 7 } else { 4_000 };
    let sums = reduce_hits(
        3_000,
        |batch, visit| {
            for (place, &query) in batch.iter().enumerate() {
                (0..hits(query)).for_each(|hit| {
                    most.fetch_max(held.fetch_add(1, Relaxed), Relaxed);
                    visit(place, Counted(query + hit, &held));
                });
            }
            Ok(())
        },
        |_, hits| Ok(hits.iter().map(|hit| hit.0).sum::<usize>()),
    );
    let expected = (0..3_000).map(|query| (query..query + hits(query)).sum());
    assert_eq!(sums.unwrap(), Vec::from_iter(expected));
    assert!(most.load(Relaxed) < 1_200_000, "of 8,000,000");
}

#[test]
fn long_lists_are_exact_among_ties_and_copies() {
    for (layout, columns) in [(Layout::Blobs, 12), (Layout::Grid, 2), (Layout::Duplicates, 5)] {
        let sample = Awkward { layout, ..Awkward::blobs(&[2_500], columns) }.sample::<f32>();
        let points = sample.matrix().unwrap().into();
        let space = sample.space(Scaling::None, Metric::Euclidean).unwrap();
        let searcher = Auto.build(points, &space, &Control::default()).unwrap();
        for k in [49, 600] {
            let lists = searcher.nearest(points, k).unwrap();
            for row in (0..2_500).step_by(97) {
                let expected = ranked(&space, points, points.row(row), k);
                assert_eq!(lists.get(row), &expected[..k], "{layout} {k}");
            }
        }
    }
}
