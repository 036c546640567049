use crate::{Error, Result, Seed};

/// Splits `budget` into whole shares in proportion to `weights`, by largest remainders.
///
/// No share exceeds `cap`; what a cap cuts off goes to the other shares. A weight of zero gets
/// nothing. The shares sum to exactly `budget`, unless every positive weight is at its cap.
/// `seed` breaks ties, so that no position is favoured.
///
/// ```
/// use odg_core::{Seed, apportion};
///
/// assert_eq!(apportion(&[5.0, 3.0, 2.0], 7, None, Seed(0))?, [4, 2, 1]);
/// assert_eq!(apportion(&[5.0, 3.0, 0.0], 7, Some(3), Seed(0))?, [3, 3, 0]);
/// # Ok::<(), odg_core::Error>(())
/// ```
pub fn apportion(
    weights: &[f64],
    budget: usize,
    cap: Option<usize>,
    seed: Seed,
) -> Result<Vec<usize>> {
    if let Some(bad) = weights.iter().find(|weight| !(weight.is_finite() && **weight >= 0.0)) {
        return Err(Error::parameter("weights", "finite and at least 0", bad));
    }
    let units = integer_weights(weights);
    let mut open: Vec<usize> = (0..weights.len()).filter(|&i| units[i] > 0).collect();
    let mut total: u128 = units.iter().map(|&unit| u128::from(unit)).sum();
    let mut shares = vec![0; weights.len()];
    let mut left = budget;
    let quota = |i: usize, left: usize| u128::from(units[i]) * left as u128;

    if let Some(cap) = cap {
        // Capping the heaviest raises the quotas of the rest, so they are tried in turn.
        open.sort_unstable_by_key(|&i| units[i]);
        while let Some(heaviest) = open.pop_if(|&mut i| quota(i, left) / total >= cap as u128) {
            shares[heaviest] = cap;
            left -= cap;
            total -= u128::from(units[heaviest]);
        }
    }

    let mut spare = left;
    let mut remainders = Vec::with_capacity(open.len());
    for i in open {
        shares[i] = (quota(i, left) / total) as usize;
        spare -= shares[i];
        let remainder = quota(i, left) - shares[i] as u128 * total;
        remainders.push((std::cmp::Reverse(remainder), seed.child(i as u64).0, i));
    }
    if spare < remainders.len() {
        remainders.select_nth_unstable(spare);
        remainders[..spare].iter().for_each(|&(_, _, i)| shares[i] += 1);
    }
    Ok(shares)
}

/// In integers the quotas are exact, so rounding can never miss the budget.
fn integer_weights(weights: &[f64]) -> Vec<u64> {
    let heaviest = weights.iter().copied().fold(0.0, f64::max);
    let scale = |weight: f64| (weight / heaviest * (1u64 << 52) as f64) as u64;
    weights.iter().map(|&weight| if weight > 0.0 { scale(weight).max(1) } else { 0 }).collect()
}
