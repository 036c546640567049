use odg_core::{Fallback, Float, Footprint, Result, Seed, apportion, part};
use odg_scene::{Role, Scene};

use crate::AllocationPolicy;

part! {
    /// Shares for noise rows, border rows and clusters.
    ///
    /// This is ODG's policy. What noise and border rows leave goes to the clusters in proportion to
    /// their sizes, evenly over each one's core rows.
    #[part("by-role", footprint = |part| Footprint::border(part.k))]
    pub struct ByRole {
        /// The number of nearest rows in which a border row counts majority rows.
        k: usize = 5 => AtLeast(1),
        /// The border rows' share of what noise leaves; auto is sqrt(border / minority).
        borderline_ratio: Option<f64> = None => Between(0.0, 1.0),
        /// The share of noise rows below which noise seeds nothing.
        noise_ratio: f64 = 0.1 => Between(0.0, 1.0),
        /// One border or noise row seeds at most `multiple_k` * `k` new rows.
        multiple_k: usize = 4 => AtLeast(1),
    }
}

impl ByRole {
    /// Weighs border rows by their `k` nearest rows.
    pub fn new(k: usize) -> Result<Self> {
        Self::default().k(k)
    }

    /// The noise rows' share of the budget, given that they are the fraction `r` of the minority.
    fn noise_share(&self, r: f64) -> f64 {
        let t = self.noise_ratio;
        match r {
            _ if r < t => 0.0,
            1.0 => 1.0,
            _ => 0.1 + 0.9 * (r * r - t * t) / (1.0 - t * t),
        }
    }
}

/// The counts so far, and what is left of the budget.
struct Allocation {
    counts: Vec<usize>,
    left: usize,
    seed: Seed,
}

impl Allocation {
    fn give(
        &mut self,
        rows: &[usize],
        weights: &[f64],
        amount: usize,
        cap: Option<usize>,
    ) -> Result<()> {
        let shares = apportion(weights, amount, cap, self.seed.child(self.left as u64))?;
        for (&row, share) in rows.iter().zip(shares) {
            self.counts[row] += share;
            self.left -= share;
        }
        Ok(())
    }

    fn give_evenly(&mut self, rows: &[usize], amount: usize, cap: Option<usize>) -> Result<()> {
        self.give(rows, &vec![1.0; rows.len()], amount, cap)
    }

    fn share_of_rest(&self, share: f64) -> usize {
        ((share * self.left as f64).round() as usize).min(self.left)
    }
}

impl<F: Float> AllocationPolicy<F> for ByRole {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        let (clustering, rows) = (scene.clustering()?, scene.minority().len());
        let cap = Some(self.multiple_k.saturating_mul(self.k));
        let mut allocation =
            Allocation { counts: vec![0; rows], left: budget, seed: scene.seed("allocate") };

        let noise = clustering.rows_with(Role::Noise);
        let amount = allocation.share_of_rest(self.noise_share(noise.len() as f64 / rows as f64));
        allocation.give_evenly(&noise, amount, cap)?;

        let ratio = self.borderline_ratio.unwrap_or_else(|| {
            let ratio = (clustering.rows_with(Role::Border).len() as f64 / rows as f64).sqrt();
            scene.choose("borderline_ratio", ratio);
            ratio
        });
        let (border, mut weights): (Vec<usize>, Vec<f64>) =
            scene.border(self.k)?.iter().map(|row| (row.row, row.majority.len() as f64)).unzip();
        if weights.iter().all(|&weight| weight == 0.0) {
            weights.fill(1.0);
        }
        allocation.give(&border, &weights, allocation.share_of_rest(ratio), cap)?;

        let sizes: Vec<f64> =
            clustering.clusters().iter().map(|members| members.len() as f64).collect();
        if sizes.is_empty() {
            scene.fall_back(Fallback::NoCluster);
            allocation.give_evenly(&noise, allocation.left, None)?;
        }
        let shares = apportion(&sizes, allocation.left, None, allocation.seed)?;
        for (cluster, share) in shares.into_iter().enumerate() {
            allocation.give_evenly(&clustering.core_of(cluster, 1), share, None)?;
        }
        Ok(allocation.counts)
    }
}
