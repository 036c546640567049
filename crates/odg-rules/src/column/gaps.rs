//! Finding the wide stretches of a column's range that hold no value.

use std::ops::Range;

use odg_core::EVIDENCE;

use super::Column;
use crate::variable::Variable;

/// A gap is wide if it takes this share of the range, not counting outliers.
const WIDE_GAP: f64 = 0.1;
const MOST_GAPS: usize = 16;
/// A value that is repeated this often beyond a gap is a code, such as 999 for never.
const CODE_ROWS: u32 = 3;

impl Column {
    /// The ends of each gap, in rising order. The widest is found first, and then those on either
    /// side of it, so that a far code hides no other gap.
    pub(super) fn find_gaps(&self, variable: &Variable) -> Vec<(f64, f64)> {
        let (mut gaps, mut open) = (Vec::new(), Vec::new());
        open.extend(
            (variable.present() as f64 >= 2.0 * EVIDENCE).then_some(0..variable.values.len()),
        );
        while let Some(within) = open.pop().filter(|_| gaps.len() < MOST_GAPS) {
            if let Some(end) = self.widest_gap(variable, within.clone()) {
                gaps.push((variable.values[end - 1], variable.values[end]));
                open.extend([within.start..end, end..within.end]);
            }
        }
        gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
        gaps
    }

    /// The position of the value after the widest gap among those `within` these positions.
    fn widest_gap(&self, variable: &Variable, within: Range<usize>) -> Option<usize> {
        let Variable { values, counts, .. } = variable;
        let (low, high) =
            (reach(variable, within.clone())?, reach(variable, within.clone().rev())?);
        let least = (WIDE_GAP * (values[high] - values[low])).max(self.least_hole());
        let width = |end: usize| values[end] - values[end - 1];
        // In a thin tail, rows lie far apart by chance. So the next rows must lie closer than that.
        let is_edge = |edge: usize, side: &mut dyn ExactSizeIterator<Item = usize>, width: f64| {
            (side.len() == 1 && counts[edge] >= CODE_ROWS)
                || reach(variable, side)
                    .is_some_and(|far| (values[far] - values[edge]).abs() <= width)
        };
        let is_evident = |&end: &usize| {
            is_edge(end - 1, &mut (within.start..end).rev(), width(end))
                && is_edge(end, &mut (end..within.end), width(end))
        };
        let wide = (within.start + 1..within.end).filter(|&end| width(end) > least);
        let end = wide.filter(is_evident).max_by(|&a, &b| width(a).total_cmp(&width(b)))?;
        // Among a few known values, only a gap that dwarfs the others is more than a step.
        let dwarfs =
            within.len() > 2 && width(end) > (values[within.end - 1] - values[within.start]) / 2.0;
        (self.values.is_empty() || dwarfs).then_some(end)
    }
}

/// The position at which the values at `positions` add up to enough rows to be evident.
fn reach(variable: &Variable, mut positions: impl Iterator<Item = usize>) -> Option<usize> {
    let mut rows = 0.0;
    positions.find(|&at| {
        rows += f64::from(variable.counts[at]);
        rows >= EVIDENCE
    })
}
