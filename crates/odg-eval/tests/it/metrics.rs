use odg_core::param::Choice;
use odg_eval::{Confusion, Metric, Predictions, Probabilities, Ranking};

use crate::fixtures::{assert_close, cases, count, labels, numbers};

#[test]
fn every_metric_and_curve_matches_scikit_learn() {
    for case in cases("metrics") {
        let classes = count(&case["classes"]);
        let probabilities = Probabilities::new(numbers(&case["probabilities"]), classes).unwrap();
        let predictions = Predictions::new(&labels(&case["actual"]), probabilities).unwrap();
        let positive = case["positive"].as_u64().map(|class| class as u32);
        for &metric in Metric::ALL {
            let expected = case["scores"][metric.name()].as_f64().unwrap();
            let found = predictions.score(metric, positive).unwrap();
            assert_close(&[found], &[expected], 1e-12, metric.name());
        }

        let check =
            |name: &str, found: Vec<f64>| assert_close(&found, &numbers(&case[name]), 1e-12, name);
        let confusion = predictions.confusion().unwrap();
        check("confusion", confusion.rows().flatten().map(|&cell| cell as f64).collect());
        check("f_half", (0..classes as u32).map(|class| confusion.f_beta(class, 0.5)).collect());
        let flat = |curve: Vec<(f64, f64)>| curve.into_iter().flat_map(<[f64; 2]>::from).collect();
        let ranking = predictions.ranking(1).unwrap();
        check("roc", flat(ranking.roc()));
        check("precision_recall", flat(ranking.precision_recall()));
    }
}

#[test]
fn prior_correction_recovers_the_true_posterior() {
    let (likelihoods, trained, original) = ([0.2, 0.5, 0.9], [50.0, 50.0, 40.0], [50.0, 10.0, 2.0]);
    let posterior = |counts: [f64; 3]| {
        let joint: Vec<f64> = counts.iter().zip(likelihoods).map(|(n, l)| n * l).collect();
        joint.iter().map(|part| part / joint.iter().sum::<f64>()).collect::<Vec<_>>()
    };
    let shifted = Probabilities::new(posterior(trained), 3).unwrap();
    let corrected = shifted.correct_priors(&trained, &original).unwrap();
    assert_close(corrected.values(), &posterior(original), 1e-12, "posterior");
    assert!(shifted.correct_priors(&trained, &[1.0, f64::NAN, 1.0]).is_err());
    assert!(shifted.correct_priors(&trained[1..], &original).is_err());
}

#[test]
fn bad_input_is_refused() {
    assert!(Confusion::new(&[0, 2], &[0, 1], 2).is_err());
    assert!(Confusion::new(&[0], &[0, 1], 2).is_err());
    assert!(Confusion::new(&[], &[], 2).is_err());
    assert!(Confusion::new(&[0], &[0], usize::MAX).is_err());
    assert!(Ranking::new([(0.3, true), (0.4, true)]).is_err());
    assert!(Ranking::new([(f64::NAN, true), (0.4, false)]).is_err());
    assert!(Probabilities::new(vec![1.5, -0.5], 2).is_err());
    assert!(Probabilities::new(vec![0.5; 3], 2).is_err());
}
