//! Finding the values that many rows share.

use std::collections::BTreeSet;

use odg_core::EVIDENCE;

use super::Column;
use crate::variable::Variable;

/// A spike has at least this share of some class's rows, and this many times the rows of the
/// values next to it.
const SPIKE_SHARE: f64 = 0.05;
const SPIKE_HEIGHT: f64 = 3.0;
const SPIKE_ROWS: f64 = 5.0;
/// Blending drains zero and the ends of a range, so with this share they need not stand out.
const END_SHARE: f64 = 0.1;

impl Column {
    /// The values that are spikes in the whole sample, or in one class.
    pub(super) fn find_spikes(&self, variable: &Variable, members: &[(u32, Vec<u32>)]) -> Vec<f64> {
        let Variable { values, counts, cells, .. } = variable;
        let least = |rows: &[u32]| (SPIKE_SHARE * rows.len() as f64).max(SPIKE_ROWS);
        let commonest = f64::from(counts.iter().copied().max().unwrap_or(0));
        let (mut spikes, mut in_class) = (BTreeSet::new(), Vec::new());
        // Rounding at random already keeps the share of a flag.
        for (_, rows) in
            members.iter().filter(|(_, rows)| variable.is_quantity() && commonest >= least(rows))
        {
            let rank = |&row: &u32| values.partition_point(|&value| value < cells[row as usize]);
            let ranks = Vec::from_iter(rows.iter().map(rank).filter(|&rank| rank < values.len()));
            in_class.resize(values.len(), 0);
            ranks.iter().for_each(|&rank| in_class[rank] += 1);
            let shared = BTreeSet::from_iter(
                ranks.iter().copied().filter(|&at| f64::from(in_class[at]) >= least(rows)),
            );
            let most = shared.iter().map(|&at| in_class[at]).max();
            let is_spike = |&at: &usize| {
                let is_end = (at == 0 || at == values.len() - 1) && Some(in_class[at]) == most;
                let is_common =
                    f64::from(in_class[at]) >= (END_SHARE * rows.len() as f64).max(EVIDENCE);
                let is_coarse = || self.is_coarse(self.window(values[at], self.bounds(None)));
                (is_common && (values[at] == 0.0 || (is_end && !is_coarse())))
                    || self.is_peak(values, counts, at, 0.0)
                    // A small class may lack the next values by chance, which alone makes no peak.
                    || self.is_peak(values, &in_class, at, 1.0)
            };
            spikes.extend(shared.iter().copied().filter(is_spike));
            ranks.iter().for_each(|&rank| in_class[rank] = 0);
        }
        spikes.into_iter().map(|at| values[at]).collect()
    }

    /// Whether far more rows have the value `at` than those next to it, which have at least `floor`.
    fn is_peak(&self, values: &[f64], counts: &[u32], at: usize, floor: f64) -> bool {
        let is_adjacent = |&next: &usize| {
            let distance = (values[next] - values[at]).abs();
            !self.values.is_empty() || self.grid.is_some_and(|grid| distance < 1.5 * grid.spacing())
        };
        let next = [at.wrapping_sub(1), at + 1].into_iter().filter(|&next| next < values.len());
        let beside =
            next.filter(is_adjacent).map(|next| f64::from(counts[next])).fold(floor, f64::max);
        let count = f64::from(counts[at]);
        count >= SPIKE_HEIGHT * beside
            && (beside == 0.0 || (count - beside).powi(2) >= EVIDENCE * (count + beside))
    }
}
