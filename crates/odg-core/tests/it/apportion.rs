use odg_core::{Error, Seed, apportion};
use odg_testkit::for_all;
use odg_testkit::proptest::collection::vec;
use odg_testkit::proptest::option;
use odg_testkit::proptest::prelude::*;

#[test]
fn shares_are_exact_capped_and_within_one_of_their_quotas() {
    let weight = prop_oneof![Just(0.0), Just(1.0), 0.001..10.0];
    let scale = prop_oneof![Just(1.0), Just(1e300), Just(1e-300)];
    let inputs = (vec(weight, 0..12), scale, 0..500usize, option::of(0..60usize), any::<u64>());
    for_all(500, inputs, |(weights, scale, budget, cap, seed)| {
        let scaled: Vec<f64> = weights.iter().map(|weight| weight * scale).collect();
        let shares = apportion(&scaled, budget, cap, Seed(seed))?;
        let cap = cap.unwrap_or(budget);
        let room = weights.iter().filter(|&&weight| weight > 0.0).count() * cap;
        prop_assert_eq!(shares.iter().sum::<usize>(), budget.min(room));

        // The quotas are the capped multiples of the weights that use up the budget.
        let quotas = |level: f64| weights.iter().map(move |w| (w * level).min(cap as f64));
        let (mut low, mut high) = (0.0, 1e7f64);
        for _ in 0..80 {
            let middle = high.midpoint(low);
            let is_short = quotas(middle).sum::<f64>() < budget as f64;
            *(if is_short { &mut low } else { &mut high }) = middle;
        }
        for (&share, quota) in shares.iter().zip(quotas(high)) {
            prop_assert!(share <= cap && (share as f64 - quota).abs() < 1.0, "{share}, {quota}");
        }
        Ok(())
    })
    .unwrap();
}

#[test]
fn the_largest_remainders_round_up() {
    // The quotas are 4.6, 3.3, 1.7 and 0.4.
    assert_eq!(apportion(&[46.0, 33.0, 17.0, 4.0], 10, None, Seed(0)).unwrap(), [5, 3, 2, 0]);
}

#[test]
fn ties_favour_no_position() {
    let mut wins = [0; 4];
    for seed in 0..2000 {
        let shares = apportion(&[1.0; 4], 1, None, Seed(seed)).unwrap();
        wins.iter_mut().zip(shares).for_each(|(wins, share)| *wins += share);
    }
    assert!(wins.iter().all(|wins| (420..580).contains(wins)), "{wins:?}");
}

#[test]
fn the_largest_budget_is_exact() {
    let shares = apportion(&[1.0, 1e-30, 0.3], usize::MAX, None, Seed(0)).unwrap();
    assert_eq!(shares.iter().sum::<usize>(), usize::MAX);
}

#[test]
fn bad_weights_are_refused() {
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(apportion(&[1.0, bad], 3, None, Seed(0)), Err(Error::Parameter { .. })));
    }
}
