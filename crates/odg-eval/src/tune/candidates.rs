use odg_core::Result;

use crate::Method;

/// The candidate that leaves the data alone. It follows the [default](super::halving::DEFAULT).
pub const NONE: usize = 1;

/// They differ from each other more than from the default, which is what makes a choice pay.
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
    /// The candidate that is this method at the full amount. Its draw is thinned for this one.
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
