use odg::{Effect, Error, Target};
use odg_testkit::Awkward;

use crate::common::{method, methods_that, resample, rows_of};

fn sizes(name: &str, target: Target<u32>) -> odg::Result<Vec<usize>> {
    let sample = Awkward::blobs(&[100, 7, 40], 2).sample::<f64>();
    Ok(rows_of(&resample(&method(name), &sample, &target)?).sizes())
}

#[test]
fn oversamplers_reach_ratios_and_counts() {
    for name in methods_that(Effect::Grows) {
        assert_eq!(sizes(name, Target::ratio(0.29)).unwrap(), [100, 29, 40], "{name}");
        assert_eq!(sizes(name, Target::ratio(0.57)).unwrap(), [100, 57, 57], "{name}");
        assert_eq!(sizes(name, Target::counts([(1, 600), (0, 101)])).unwrap(), [101, 600, 40]);
    }
}

#[test]
fn undersamplers_reach_ratios_and_counts() {
    for name in methods_that(Effect::Shrinks) {
        assert_eq!(sizes(name, Target::ratio(0.14)).unwrap(), [50, 7, 40], "{name}");
        assert_eq!(sizes(name, Target::ratio(1e-300)).unwrap(), [100, 7, 40], "{name}");
        assert_eq!(sizes(name, Target::counts([(2, 1), (1, 7)])).unwrap(), [100, 7, 1], "{name}");
    }
}

#[test]
fn a_decimal_ratio_gives_its_decimal_result() {
    for largest in [100, 1_000, 12_345, 10_000_000] {
        for thousandths in 1..=1000 {
            let added = Target::ratio(thousandths as f64 / 1000.0).additions(&[largest, 1])[1];
            assert_eq!(added + 1, (largest * thousandths / 1000).max(1));
        }
    }
}

#[test]
fn a_target_out_of_reach_names_its_class() {
    let impossible =
        [("smote", 2, 39), ("random-under", 2, 41), ("random-under", 1, 0), ("smote", 9, 5)];
    for (name, label, count) in impossible {
        let error = sizes(name, Target::counts([(label, count)])).unwrap_err();
        assert!(
            matches!(&error, Error::Target { class, .. } if *class == label.to_string()),
            "{error}"
        );
    }
    assert!(matches!(sizes("enn", Target::balanced().filtering([9])), Err(Error::Target { .. })));
}

#[test]
fn a_ratio_out_of_range_is_refused() {
    for ratio in [0.0, -0.5, 1.01, f64::NAN] {
        let error = sizes("smote", Target::ratio(ratio)).unwrap_err();
        assert!(matches!(&error, Error::Parameter { name, .. } if name == "ratio"), "{error}");
    }
}
