use odg_core::{Fallback, Float, Footprint, Result, Seed, apportion, param, part};
use odg_scene::{Role, Scene};

use crate::AllocationPolicy;

/// ODG's policy: a share for the noise rows, a share for the border rows, and the rest for the
/// clusters in proportion to their sizes, spread evenly over each one's core rows.
#[derive(Debug, Clone, Copy)]
pub struct ByRole {
    k: usize,
    borderline_ratio: Option<f64>,
    noise_ratio: f64,
    multiple_k: usize,
}

part!(ByRole, "by-role", [k, borderline_ratio, noise_ratio, multiple_k], |part| Footprint::border(
    part.k
));

impl ByRole {
    /// Judges border rows by their `k` nearest rows. `borderline_ratio` comes from the data,
    /// `noise_ratio` is 0.1 and `multiple_k` 4.
    pub fn new(k: usize) -> Result<Self> {
        Ok(Self {
            k: param::count("k", k)?,
            borderline_ratio: None,
            noise_ratio: 0.1,
            multiple_k: 4,
        })
    }

    /// Sets the border rows' share of what noise leaves. `None` takes √(border rows / minority rows).
    pub fn borderline_ratio(self, ratio: impl Into<Option<f64>>) -> Result<Self> {
        let checked = ratio.into().map(|ratio| param::fraction("borderline_ratio", ratio));
        Ok(Self { borderline_ratio: checked.transpose()?, ..self })
    }

    /// Sets the share of noise rows below which noise seeds nothing.
    pub fn noise_ratio(self, ratio: f64) -> Result<Self> {
        Ok(Self { noise_ratio: param::fraction("noise_ratio", ratio)?, ..self })
    }

    /// Sets the cap: one border or noise row seeds at most `multiple_k`·`k` new rows.
    pub fn multiple_k(self, multiple_k: usize) -> Result<Self> {
        Ok(Self { multiple_k: param::count("multiple_k", multiple_k)?, ..self })
    }

    /// The share of the budget for noise rows that make up the share `r` of the minority.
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
struct Ledger {
    counts: Vec<usize>,
    left: usize,
    seed: Seed,
}

impl Ledger {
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
        let mut ledger =
            Ledger { counts: vec![0; rows], left: budget, seed: scene.seed("allocate") };

        let noise = clustering.rows_with(Role::Noise);
        let amount = ledger.share_of_rest(self.noise_share(noise.len() as f64 / rows as f64));
        ledger.give_evenly(&noise, amount, cap)?;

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
        ledger.give(&border, &weights, ledger.share_of_rest(ratio), cap)?;

        let sizes: Vec<f64> =
            clustering.clusters().iter().map(|members| members.len() as f64).collect();
        if sizes.is_empty() {
            scene.fall_back(Fallback::NoCluster);
            ledger.give_evenly(&noise, ledger.left, None)?;
        }
        let shares = apportion(&sizes, ledger.left, None, ledger.seed)?;
        for (cluster, share) in shares.into_iter().enumerate() {
            ledger.give_evenly(&clustering.core_of(cluster, 1), share, None)?;
        }
        Ok(ledger.counts)
    }
}
