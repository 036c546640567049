use odg_core::Result;

use crate::Method;

/// The index of the no-resampling candidate, right after the [default](super::halving::DEFAULT).
pub const NONE: usize = 1;

/// The default, then methods that differ widely from each other, so that choosing can pay off.
const BUILT_IN: [&str; 6] = [
    odg::methods::DEFAULT,
    // Clears a wide margin around the minority.
    "odg-local:cleaner=push:reach=energy:energy=1",
    "odg",
    "random-under",
    // Stays close to each row.
    "odg-local:pool=0:pull=0.6",
    "smote",
];

/// A method at one amount of oversampling.
pub struct Candidate {
    /// The method, with the amount as its ratio.
    pub method: Method,
    /// The index of the same method at full balance, whose output is subsampled for this candidate.
    pub full: usize,
}

/// The default, no resampling, and then the other candidates, in the order in which a small budget
/// should try them. `counts` are the classes' sizes.
pub fn candidates(methods: &[Method], amounts: &[f64], counts: &[usize]) -> Result<Vec<Candidate>> {
    let sizes = || counts.iter().filter(|&&count| count > 0).map(|&count| count as f64);
    let balance = sizes().fold(f64::MAX, f64::min) / sizes().fold(1.0, f64::max);
    let ratio =
        |amount: &f64| ((balance + amount * (1.0 - balance)) * 100.0).round().max(1.0) / 100.0;
    let mut ratios: Vec<_> = amounts.iter().map(ratio).filter(|&ratio| ratio < 1.0).collect();
    ratios.dedup();

    let mut all = Vec::new();
    for method in methods {
        let full = all.len();
        all.push(Candidate { method: method.clone(), full });
        if all.len() == NONE {
            all.push(Candidate { method: Method::named(crate::BASELINES[0])?, full: NONE });
        }
        for &ratio in &ratios {
            all.push(Candidate { method: method.with("ratio", ratio)?, full });
        }
    }
    Ok(all)
}

/// The methods that a tuner tries unless it is given others.
pub fn built_in() -> Result<Vec<Method>> {
    BUILT_IN.into_iter().map(Method::parse).collect()
}
