use odg_core::Error;
use odg_eval::stats::Spread;
use odg_eval::{Metric, Trial, Tuner, Tuning, classifier};

use crate::samples::{blobs, on_threads, rows, table};

fn tuner() -> Tuner {
    Tuner::new().unwrap()
}

/// The size of class 1 over that of class 0, after resampling.
fn ratio(trial: &Trial<'_>) -> f64 {
    let count = |class| trial.train_classes.iter().filter(|&&c| c == class).count() as f64;
    count(1) / count(0)
}

fn tune_with(tuner: &Tuner, mut scorer: impl FnMut(Trial<'_>) -> f64) -> Tuning {
    tuner.tune_with(&blobs(&[150, 15], 1.0), |trial| Ok::<_, Error>(scorer(trial))).unwrap()
}

#[test]
fn the_metric_decides_whether_to_resample() {
    let data = blobs(&[400, 40], 1.5);
    let tune = |metric| tuner().tune(&data, classifier("logistic").unwrap(), metric).unwrap();
    let calibrated = tune(Metric::Brier);
    assert!(calibrated.method.recipe().steps().is_empty());
    assert!(calibrated.estimate.unwrap().gain.mean > 0.05);
    let balanced = tune(Metric::BalancedAccuracy).estimate.unwrap();
    assert!(balanced.tuned.mean > balanced.none.mean + 0.1, "{balanced:?}");
}

#[test]
fn an_outside_scorer_finds_its_amount_on_the_calling_thread() {
    let (caller, mut calls) = (std::thread::current().id(), 0);
    let tuning = tune_with(&Tuner { amounts: vec![0.5, 0.25], ..tuner() }, |trial| {
        assert_eq!(std::thread::current().id(), caller);
        calls += 1;
        -(ratio(&trial) - 0.55).abs()
    });
    assert!(tuning.method.name().ends_with(":ratio=0.55"), "{}", tuning.method.name());
    assert_eq!(tuning.fits, calls);
}

#[test]
fn trials_never_train_on_a_test_row() {
    let (values, classes) = rows(&[150, 15], 1.0, 0);
    tune_with(&tuner(), |trial| {
        for ((row, &id), class) in trial.test.iter().zip(trial.test_rows).zip(trial.test_classes) {
            assert_eq!((row, class), (&values[id as usize * 3..][..3], &classes[id as usize]));
            assert!(trial.train.iter().all(|trained| trained != row));
        }
        ratio(&trial)
    });
}

#[test]
fn the_default_stays_without_evidence() {
    assert!(tune_with(&tuner(), |_| 0.5).is_default);
    let too_few =
        tuner().tune(&blobs(&[20, 1], 1.0), classifier("knn").unwrap(), Metric::F1).unwrap();
    assert!(too_few.is_default && too_few.estimate.is_none());
}

#[test]
fn weak_candidates_drop_out_within_the_budget() {
    for budget in [Tuner::MIN_BUDGET, 47, 150] {
        let tuning =
            tune_with(&Tuner { budget, outer_folds: 0, ..tuner() }, |trial| -ratio(&trial));
        assert!(tuning.fits <= budget && tuning.estimate.is_none());
        assert_eq!(tuning.method.name(), "none");
    }
    let tried = tune_with(&Tuner { budget: 10_000, ..tuner() }, |trial| -ratio(&trial)).candidates;
    assert!(tried[0].folds >= 3 * tried[tried.len() - 1].folds);
}

#[test]
fn selection_does_not_inflate_the_estimate() {
    let tune = |seed| {
        let data = table(&rows(&[60, 15], 0.0, seed));
        let tuning = tuner().tune(&data, classifier("tree").unwrap(), Metric::Auc).unwrap();
        (tuning.candidates[0].score, tuning.estimate.unwrap().tuned.mean)
    };
    let (selected, estimated): (Vec<_>, Vec<_>) = (0..30).map(tune).unzip();
    let (selected, estimated) = (Spread::of(&selected).mean, Spread::of(&estimated).mean);
    assert!(selected > 0.53 && (estimated - 0.5).abs() < 0.03, "{selected} {estimated}");
}

#[test]
fn threads_change_nothing() {
    let data = blobs(&[60, 20, 9], 1.0);
    let tune = || tuner().tune(&data, classifier("knn").unwrap(), Metric::F1).unwrap();
    let (one, three) = (on_threads(1, tune), on_threads(3, tune));
    assert_eq!((one.method.name(), one.estimate), (three.method.name(), three.estimate));
}

#[test]
fn errors_end_the_run() {
    let data = blobs(&[60, 15], 1.0);
    let own = Error::Unsupported("no model".to_owned());
    assert_eq!(tuner().tune_with(&data, |_| Err(own.clone())).unwrap_err(), own);
    let error = |tuner: Tuner, score| {
        tuner.tune_with(&data, |_| Ok::<_, Error>(score)).unwrap_err().to_string()
    };
    assert!(error(tuner(), f64::NAN).contains("finite"));
    assert!(error(Tuner { budget: 3, ..tuner() }, 0.0).contains("budget"));
    assert!(error(Tuner { methods: Vec::new(), ..tuner() }, 0.0).contains("methods"));
}
