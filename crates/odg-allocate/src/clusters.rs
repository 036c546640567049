//! Policies that weigh whole clusters.

use odg_core::{Fallback, Float, Footprint, Result, part};
use odg_scene::Scene;

use crate::{AllocationPolicy, by_weight};

part! {
    /// The first clusters seed most.
    ///
    /// This is ProWSyn's policy. Cluster c has the weight exp(−`theta`·c), which its rows share.
    #[part("by-level", new, footprint = |_| Footprint::NOTHING)]
    pub struct ByLevel {
        /// How fast the weight falls from one level to the next.
        theta: f64 = 1.0 => NonNegative,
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

part! {
    /// Sparse clusters that the minority dominates.
    ///
    /// This is k-means SMOTE's policy. The sparsity of n rows is their root mean square distance
    /// from each other to the power `exponent`, divided by n.
    #[part("by-sparsity", footprint = |_| Footprint::NOTHING)]
    pub struct BySparsity {
        /// A cluster needs more minority rows than this.
        k: usize = 2 => AtLeast(1),
        /// The share of a cluster that must be minority rows.
        min_share: f64 = 0.5 => Between(0.0, 1.0),
        /// The power of a cluster's spread in its sparsity.
        ///
        /// `None` takes imbalanced-learn's 0.16·(log₁.₆ n)^1.8.
        exponent: Option<f64> = None => Between(0.0, 1e6),
    }
}

impl BySparsity {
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
        // If no cluster is both large and mostly minority, prefer large: small may be outliers.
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
