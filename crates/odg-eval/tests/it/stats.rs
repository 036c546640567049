use odg_eval::stats::{Difference, Friedman, holm};

use crate::fixtures::{assert_close, cases, numbers};

#[test]
fn tests_match_scipy() {
    let case = &cases("statistics")[0];
    for (overlap, name) in [(0.0, "plain_p"), (0.25, "corrected_p")] {
        let found =
            Difference::paired(&numbers(&case["a"]), &numbers(&case["b"]), overlap).unwrap();
        assert_close(&[found.p], &[case[name].as_f64().unwrap()], 1e-9, name);
    }
    let table: Vec<_> = case["table"].as_array().unwrap().iter().map(numbers).collect();
    let friedman = Friedman::new(&table).unwrap();
    assert_close(&friedman.mean_ranks, &numbers(&case["mean_ranks"]), 1e-12, "ranks");
    assert_close(&[friedman.statistic, friedman.p], &numbers(&case["friedman"]), 1e-9, "friedman");
}

#[test]
fn equal_scores_and_single_pairs_are_no_evidence() {
    let p = |a: &[f64], b: &[f64]| Difference::paired(a, b, 0.25).unwrap().p;
    assert_eq!(p(&[0.5, 0.7], &[0.5, 0.7]), 1.0);
    assert_eq!(p(&[0.9], &[0.1]), 1.0);
    assert_eq!(p(&[1.0, 1.0, 1.0], &[0.5, 0.5, 0.5]), 0.0);
    assert_eq!(Friedman::new(&[vec![0.5; 3], vec![0.7; 3]]).unwrap().p, 1.0);
}

#[test]
fn holm_follows_a_worked_example() {
    assert_close(&holm(&[0.01, 0.04, 0.03, 0.005]), &[0.03, 0.06, 0.06, 0.02], 1e-12, "holm");
}
