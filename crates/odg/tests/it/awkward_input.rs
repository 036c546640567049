//! Each kind of awkward matrix, with every method.

use odg::{Effect, Error, Fallback, Float, Matrix, Recipe, Target};
use odg_testkit::{Awkward, Layout, Sample, bits};

use crate::common::*;

in_both_types!(every_method_copes);

fn every_method_copes<F: Float>() {
    let laid_out = |layout| Awkward { layout, ..Awkward::blobs(&[100, 20], 3) };
    let kinds = [
        Awkward::blobs(&[100, 3], 3),
        Awkward::blobs(&[100, 1], 3),
        Awkward::blobs(&[100, 99], 3),
        Awkward::blobs(&[100, 20], 1),
        Awkward::blobs(&[20, 8], 150),
        laid_out(Layout::Separated),
        laid_out(Layout::IdenticalMinority),
        laid_out(Layout::Duplicates),
        Awkward { constant_column: true, ..laid_out(Layout::Blobs) },
        Awkward { constant_column: true, ..Awkward::blobs(&[100, 20], 1) },
    ];
    for data in kinds {
        let sample = data.sample::<F>();
        for name in all_methods() {
            let resampler = method(name);
            let sizes = rows_of(&balance(&resampler, &sample)).sizes();
            if resampler.effects().last() == Some(&Effect::Grows) {
                assert_eq!(sizes[0], sizes[1], "{name} on {data:?}");
            }
        }
    }
}

#[track_caller]
fn assert_reported(names: &[&str], data: &Awkward, fallback: Fallback) {
    for name in names {
        let result = balance(&method::<f64>(name), &data.sample());
        assert!(fallbacks(&result).contains(&fallback), "{name}: {}", result.report);
        assert!(result.report.to_string().contains(&format!("class 1: {fallback}")));
    }
}

#[test]
fn a_small_class_lowers_k() {
    let names = ["smote", "borderline1", "adasyn", "geometric-smote", "odg", "smote-tomek"];
    assert_reported(&names, &Awkward::blobs(&[100, 3], 3), Fallback::LoweredK { from: 5, to: 2 });
}

#[test]
fn a_method_that_can_only_copy_a_single_row_says_so() {
    let data = Awkward::blobs(&[100, 1], 3);
    for name in methods_that(Effect::Grows).into_iter().filter(|&name| name != "random-over") {
        let rows = rows_of(&balance(&method::<f64>(name), &data.sample()));
        let minority = rows.select(&rows.rows_where(|class| class == 1));
        if minority.values.chunks(3).all(|row| row == minority.row(0)) {
            assert_reported(&[name], &data, Fallback::CopiedRow);
        }
    }
}

#[test]
fn separated_classes_seed_evenly() {
    let data = Awkward { layout: Layout::Separated, ..Awkward::blobs(&[100, 20], 3) };
    assert_reported(&["adasyn", "borderline1", "borderline2"], &data, Fallback::SeededEvenly);
    let sample = data.sample::<f64>();
    let expected: Vec<usize> = sample.classes.iter().map(|&class| 4 * class as usize).collect();
    assert_eq!(seeded(&balance(&method("adasyn"), &sample), 120), expected);
}

#[test]
fn odg_with_no_cluster_says_so() {
    assert_reported(&["odg eps=1e-9"], &Awkward::blobs(&[900, 20], 3), Fallback::NoCluster);
}

#[test]
fn balanced_data_is_unchanged() {
    let sample = Awkward::blobs(&[30, 30, 30], 3).sample::<f64>();
    for name in [Effect::Grows, Effect::Shrinks].into_iter().flat_map(methods_that) {
        assert_eq!(rows_of(&balance(&method(name), &sample)), sample, "{name}");
    }
}

#[test]
fn offsets_and_scales_do_not_change_the_neighbours() {
    let mut plain = Awkward::blobs(&[150, 30], 20).sample::<f64>();
    // These values take an offset of 2⁴⁰, and any power of two as a factor, without rounding.
    plain.values.iter_mut().for_each(|value| *value = (*value * 256.0).round() / 256.0);
    for name in all_methods() {
        // k-means SMOTE's automatic exponent differs by cluster, so its result depends on scale.
        let resampler =
            method(if name == "kmeans-smote" { "kmeans-smote exponent=2" } else { name });
        let expected = balance(&resampler, &plain);
        for (offset, power) in [(2f64.powi(40), 0), (0.0, 512), (0.0, -565)] {
            let change = |value: &f64| value * 2f64.powi(power) + offset;
            let changed =
                Sample { values: plain.values.iter().map(change).collect(), ..plain.clone() };
            let found = balance(&resampler, &changed);
            assert_eq!(found.provenance, expected.provenance, "{name}, {offset}, 2^{power}");
            if offset == 0.0 {
                let scaled: Vec<f64> = expected.rows.iter().map(change).collect();
                assert!(bits(&rows_of(&found).values) == bits(&scaled), "{name}, 2^{power}");
            }
        }
    }
}

#[test]
fn a_filter_never_erases_a_class() {
    // Each majority row is nearest to the minority, which SMOTE packs around the origin.
    let axis = |row: usize| std::array::from_fn::<f64, 12, _>(|column| f64::from(column == row));
    let sample =
        by_class(&[&[[0.0; 12], [0.01; 12], [0.02; 12]], &Vec::from_iter((0..12).map(axis))]);
    for name in ["smote-enn", "enn-smote", "enn"] {
        let result = balance(&method(name), &sample);
        assert_eq!(result.report.classes[1].after, 12, "{name}");
        assert!(result.report.warnings().contains(&format!("class 1: {}", Fallback::ClassKept)));
    }
}

#[test]
fn two_hundred_classes_reach_their_counts() {
    let sizes: Vec<usize> = (0..200).map(|class| 1 + class % 3).collect();
    let sample = Awkward::blobs(&sizes, 2).sample::<f32>();
    for name in all_methods() {
        // k-means SMOTE searches each cluster of each class, so one cluster is quicker.
        let resampler =
            method(if name == "kmeans-smote" { "kmeans-smote clusters=1" } else { name });
        let found = rows_of(&balance(&resampler, &sample)).sizes();
        if resampler.effects() == [Effect::Grows] {
            assert_eq!(found, [3; 200], "{name}");
        }
    }
}

#[test]
fn bad_data_gets_an_error_that_names_the_cause() {
    for name in all_methods() {
        let resampler = method::<f64>(name);
        let refusal = |values: &[f64], labels: &[u32]| {
            resampler.resample(Matrix::new(values, 2).unwrap(), labels).unwrap_err()
        };
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            let error = refusal(&[0.0, 0.0, 1.0, 1.0, 2.0, bad], &[0, 0, 1]);
            assert!(matches!(error, Error::NotFinite { row: 2, column: 1, .. }), "{name}: {error}");
        }
        let too_large = refusal(&[0.0, 0.0, -1e308, 1.0], &[0, 1]);
        assert!(matches!(too_large, Error::TooLarge { row: 1, column: 0, .. }));
        assert_eq!(refusal(&[0.0; 4], &[7, 7]), Error::OneClass { class: "7".to_owned() });
        assert_eq!(refusal(&[], &[]), Error::NoRows);
        assert_eq!(
            refusal(&[0.0; 4], &[0]),
            Error::Length { what: "labels", expected: 2, found: 1 }
        );
    }
}

#[test]
fn an_output_past_memory_is_refused() {
    let sample = Awkward::blobs(&[5, 3], 4_000).sample::<f64>();
    for name in methods_that(Effect::Grows) {
        for count in [4_000_000_000, usize::MAX] {
            let error =
                resample(&method(name), &sample, &Target::counts([(1, count)])).unwrap_err();
            assert!(
                matches!(error, Error::OutputTooLarge { columns: 4_000, .. }),
                "{name}: {error}"
            );
        }
    }
}

#[test]
fn a_bad_parameter_is_named() {
    let whole = ["k", "min_pts", "multiple_k", "min_core"].map(|key| (key, [0.0, -1.0, 1.5]));
    let shares =
        ["borderline_ratio", "noise_ratio", "ratio"].map(|key| (key, [-0.1, 1.1, f64::NAN]));
    let eps = ("eps", [0.0, f64::INFINITY, f64::NAN]);
    for (key, values) in whole.into_iter().chain(shares).chain([eps]) {
        for value in values {
            let error = Recipe::method("odg").unwrap().set(key, value).unwrap_err();
            assert!(matches!(&error, Error::Parameter { name, .. } if name == key), "{error}");
        }
    }
}
