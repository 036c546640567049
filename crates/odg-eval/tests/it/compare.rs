use odg_core::{Control, Error, Matrix};
use odg_eval::stats::Spread;
use odg_eval::{
    Comparison, Data, Method, Metric, Splitter, Standing, Standings, Sweep, classifier,
};

use crate::samples::{blobs, on_threads};

fn comparison(methods: &[&str], model: &str, metrics: &[Metric]) -> Comparison {
    Comparison {
        methods: methods.iter().map(|name| Method::named(name).unwrap()).collect(),
        classifiers: vec![classifier(model).unwrap()],
        metrics: metrics.to_vec(),
        ..Comparison::default()
    }
}

fn row<'a>(standings: &'a Standings, method: &str) -> &'a Standing {
    standings.rows.iter().find(|row| row.method == method).unwrap()
}

#[test]
fn the_baselines_do_what_resampling_does_for_balanced_accuracy() {
    let comparison = comparison(&["smote"], "logistic", &[Metric::BalancedAccuracy]);
    let standings = comparison.run(&blobs(&[400, 40], 1.5)).unwrap().standings(None).unwrap();
    assert_eq!(standings.rows[3].method, "none");
    for method in ["class-weights", "threshold", "smote"] {
        let row = row(&standings, method);
        assert!(row.against_none.is_real() && row.against_none.mean > 0.15, "{row:?}");
        assert!(!row.against_best.is_real(), "{row:?}");
    }
    let verdict = standings.verdict();
    assert!(verdict.contains("within the noise") && !verdict.contains("Nothing"), "{verdict}");
}

#[test]
fn the_threshold_follows_the_metric() {
    let comparison = comparison(&[], "logistic", &[Metric::Accuracy]);
    let standings = comparison.run(&blobs(&[400, 40], 1.5)).unwrap().standings(None).unwrap();
    assert!(row(&standings, "threshold").against_none.mean.abs() < 0.02);
    assert!(row(&standings, "class-weights").against_none.mean < -0.1);
    assert!(standings.verdict().contains("Nothing is clearly better"));
}

#[test]
fn a_low_brier_score_ranks_first() {
    let comparison = comparison(&["smote"], "logistic", &[Metric::Brier]);
    let standings = comparison.run(&blobs(&[200, 20], 1.0)).unwrap().standings(None).unwrap();
    assert_eq!(standings.rows[0].method, "none");
    assert!(standings.rows[0].metrics[0].mean < row(&standings, "smote").metrics[0].mean);
}

#[test]
fn leave_one_out_pools_its_predictions() {
    // Each row's nearest other row shares its class, except for the rows at 5 and 6.
    let values = [0.0, 1.0, 2.5, 5.0, 6.0, 9.0, 10.0];
    let data = Data::from_matrix(Matrix::new(&values, 1).unwrap(), &[0, 0, 0, 0, 1, 1, 1]).unwrap();
    let splitter = Splitter::leave_out(1).unwrap();
    let comparison =
        Comparison { splitter, ..comparison(&[], "knn1", &[Metric::Accuracy, Metric::Recall]) };
    let results = comparison.run(&data).unwrap();
    assert_eq!(results.cells()[0][0].folds, [[5.0 / 7.0], [2.0 / 3.0]]);
    assert!(results.standings(None).unwrap().verdict().contains("a single score"));
}

#[test]
fn classes_smaller_than_the_number_of_folds_work() {
    let comparison = comparison(&["odg-local", "odg"], "tree", &[Metric::F1, Metric::Auc]);
    let binary = comparison.run(&blobs(&[40, 3], 9.0)).unwrap();
    assert_eq!((binary.folds(), binary.skipped()), (6, 4));
    assert_eq!(binary.standings(None).unwrap().rows[0].score.mean, 1.0);
    assert_eq!(comparison.run(&blobs(&[40, 20, 1], 9.0)).unwrap().folds(), 10);
    let error = comparison.run(&blobs(&[40, 1], 9.0)).unwrap_err().to_string();
    assert!(error.contains("the smallest class, 1, has 1 of the rows"), "{error}");
}

#[test]
fn the_area_under_the_mean_curves_is_the_mean_score() {
    let metrics = [Metric::Auc, Metric::AveragePrecision];
    let comparison = Comparison { curves: true, ..comparison(&[], "knn", &metrics) };
    let results = comparison.run(&blobs(&[100, 50, 30], 1.5)).unwrap();
    let cell = &results.cells()[0][0];
    let curves = cell.curves.as_ref().unwrap();
    for (curve, folds) in [&curves.roc, &curves.precision_recall].into_iter().zip(&cell.folds) {
        let area: f64 = curve.windows(2).map(|w| (w[1].0 - w[0].0) * (w[0].1 + w[1].1) / 2.0).sum();
        assert!((area - Spread::of(folds).mean).abs() < 0.005);
    }
}

#[test]
fn several_data_sets_get_ranks_and_a_friedman_test() {
    let comparison = comparison(&["smote"], "logistic", &[Metric::Recall]);
    let results =
        [20, 24, 28, 32, 36, 40].map(|size| comparison.run(&blobs(&[200, size], 1.0)).unwrap());
    let standings = Standings::across(&results, None).unwrap();
    assert_eq!(row(&standings, "none").mean_rank, Some(4.0));
    assert!(standings.verdict().contains("The ranks differ"));
}

#[test]
fn a_sweep_changes_its_parameter_alone() {
    let sweep = Sweep::new(&Method::named("smote").unwrap(), "k", &["1", "5"]).unwrap();
    let mut comparison = comparison(&["smote"], "knn", &[Metric::Auc]);
    comparison.methods.extend_from_slice(sweep.methods());
    let results = comparison.run(&blobs(&[80, 20], 1.0)).unwrap();
    assert_eq!(results.methods()[3..], ["smote", "smote:k=1", "smote:k=5"]);
    assert_ne!(results.cells()[3], results.cells()[4]);
    assert_eq!(results.cells()[3], results.cells()[5]);
}

#[test]
fn threads_change_nothing() {
    let (data, methods) = (blobs(&[90, 30, 12], 1.0), vec![Method::named("odg").unwrap()]);
    let comparison = Comparison { methods, curves: true, ..Comparison::default() };
    let run = |threads| on_threads(threads, || comparison.run(&data).unwrap());
    assert_eq!(run(1), run(3));
}

#[test]
fn mistakes_and_cancelling_end_the_run() {
    let data = blobs(&[30, 10], 1.0);
    let error = |comparison: Comparison| comparison.run(&data).unwrap_err();
    assert!(
        error(comparison(&["smote", "SMOTE"], "knn", &[Metric::F1])).to_string().contains("twice")
    );
    assert!(error(comparison(&[], "knn", &[])).to_string().contains("needs a metric"));
    let control = Control::default();
    control.cancel();
    assert_eq!(error(Comparison { control, ..Comparison::default() }), Error::Cancelled);
}
