//! Policies that weigh whole clusters.

use odg_core::{Fallback, Float, Footprint, Result, param, part};
use odg_scene::Scene;

use crate::{AllocationPolicy, by_weight};

/// ProWSyn's policy: cluster c has the weight exp(−`theta`·c), which its rows share evenly.
#[derive(Debug, Clone, Copy)]
pub struct ByLevel {
    theta: f64,
}

part!(ByLevel, "by-level", [theta], |_| Footprint::NOTHING);

impl ByLevel {
    /// The larger `theta`, the more the first clusters are favoured.
    pub fn new(theta: f64) -> Result<Self> {
        Ok(Self { theta: param::non_negative("theta", theta)? })
    }
}

impl<F: Float> AllocationPolicy<F> for ByLevel {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        let mut weights = vec![0.0; scene.minority().len()];
        for (level, members) in scene.clustering()?.clusters().iter().enumerate() {
            let weight = (-self.theta * level as f64).exp() / members.len() as f64;
            members.iter().for_each(|&row| weights[row] = weight);
        }
        by_weight(scene, &weights, budget)
    }
}

/// k-means SMOTE's policy: only clusters that the minority dominates with more than `k` rows seed,
/// and sparse ones most.
///
/// The sparsity of n rows is (their root mean square distance from each other)^`exponent` / n.
#[derive(Debug, Clone, Copy)]
pub struct BySparsity {
    k: usize,
    min_share: f64,
    exponent: Option<f64>,
}

part!(BySparsity, "by-sparsity", [k, min_share, exponent], |_| Footprint::NOTHING);

impl Default for BySparsity {
    /// `k` 2, `min_share` 0.5, and the exponent from the data.
    fn default() -> Self {
        Self { k: 2, min_share: 0.5, exponent: None }
    }
}

impl BySparsity {
    /// Sets how many neighbours of its class a row must have in its cluster.
    pub fn k(self, k: usize) -> Result<Self> {
        Ok(Self { k: param::count("k", k)?, ..self })
    }

    /// Sets the share of a cluster's rows that must be minority rows.
    pub fn min_share(self, min_share: f64) -> Result<Self> {
        Ok(Self { min_share: param::fraction("min_share", min_share)?, ..self })
    }

    /// Sets the exponent. `None` takes imbalanced-learn's 0.16·(log₁.₆ n)^1.8.
    pub fn exponent(self, exponent: impl Into<Option<f64>>) -> Result<Self> {
        let checked = exponent.into().map(|value| param::between("exponent", value, 0.0, 1e6));
        Ok(Self { exponent: checked.transpose()?, ..self })
    }

    fn log_sparsity<F: Float>(&self, scene: &Scene<'_, F>, members: &[usize]) -> f64 {
        let (minority, space, n) = (scene.minority(), scene.space(), members.len() as f64);
        let mean = minority.mean(members.iter().copied());
        let square =
            |&row: &usize| (space.distance(minority.row(row), &mean) / space.unit()).powi(2);
        let spread = (2.0 * members.iter().map(square).sum::<f64>() / (n - 1.0).max(1.0)).sqrt();
        let exponent = self.exponent.unwrap_or_else(|| 0.16 * n.log(1.6).powf(1.8));
        match spread > 0.0 {
            true => exponent * (spread.ln() + space.unit().ln()) - n.ln(),
            false => f64::NEG_INFINITY,
        }
    }
}

impl<F: Float> AllocationPolicy<F> for BySparsity {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        let clustering = scene.clustering()?;
        let mut clusters: Vec<_> = (clustering.clusters().iter().zip(clustering.majority()))
            .map(|(members, &majority)| (members, majority, self.log_sparsity(scene, members)))
            .filter(|(.., sparsity)| sparsity.is_finite())
            .collect();
        // Without a cluster that is both, a large one is less likely to be outliers than a safe one.
        let merit = |own: usize, others: usize| {
            (own > self.k, own as f64 >= self.min_share * (own + others) as f64)
        };
        let best = clusters.iter().map(|(members, others, _)| merit(members.len(), *others)).max();
        clusters.retain(|(members, others, _)| Some(merit(members.len(), *others)) == best);
        if best.is_some_and(|best| best != (true, true)) {
            scene.fall_back(Fallback::NoSafeCluster);
        }
        let sparsest = clusters.iter().map(|cluster| cluster.2).fold(f64::NEG_INFINITY, f64::max);
        let mut weights = vec![0.0; scene.minority().len()];
        for (members, _, sparsity) in clusters {
            let weight = (sparsity - sparsest).exp() / members.len() as f64;
            members.iter().for_each(|&row| weights[row] = weight);
        }
        by_weight(scene, &weights, budget)
    }
}
