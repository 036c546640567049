use std::collections::BTreeSet;
use std::ops::Range;

use odg_core::EVIDENCE;

use super::Column;
use crate::grid::Grid;
use crate::layout::MISSING;
use crate::variable::Variable;

/// The values that occur are taken to be all there are if at most this share of the rows has a value
/// of its own. That share estimates the chance that the next row brings a new one (Good, 1953).
const UNSEEN_SHARE: f64 = 0.02;
/// The fewest rows for each value in such a column. Fewer may just be duplicate rows.
const ROWS_PER_VALUE: usize = 5;
/// It also has at least this share of its rows next to a value that could occur but does not.
const HOLE_SHARE: f64 = 0.1;
/// Heaps are looked for in about this many rows.
const HEAP_ROWS: usize = 256;
/// A gap is wide if it takes this share of the range around it.
const WIDE_GAP: f64 = 0.25;
const MOST_GAPS: usize = 8;
/// A value that is repeated this often beyond a gap is a code, such as 999 for never.
const CODE_ROWS: usize = 3;
/// A spike has at least this share of some class's rows, and this many times the rows of the
/// values next to it.
const SPIKE_SHARE: f64 = 0.05;
const SPIKE_HEIGHT: f64 = 3.0;
const SPIKE_ROWS: f64 = 5.0;

impl Column {
    /// Adds the rules that `variable` shows. `members` has each class with its rows in the sample.
    pub fn learn(&mut self, variable: &Variable, members: &[(u32, Vec<u32>)]) {
        self.spreads = true;
        self.grid = Grid::learn(&variable.values, self.resolution);
        self.heaps = Grid::heaps(self.grid, ordinary_cells(variable), self.bits());
        if self.is_closed(variable) {
            (self.values, self.heaps) = (variable.values.clone(), Vec::new());
        }
        self.find_gaps(variable, 0..variable.values.len());
        self.gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.spikes = self.find_spikes(variable, members);
        let own =
            |(class, rows): &(u32, Vec<u32>)| Some((*class, self.class_range(variable, rows)?));
        self.class_ranges = members.iter().filter_map(own).collect();
    }

    /// Whether only the values that were seen can occur, although the grid has others among them.
    fn is_closed(&self, variable: &Variable) -> bool {
        let Variable { values, counts, .. } = variable;
        let others = variable.present() - counts.iter().max().map_or(0, |&most| most as usize);
        let singles = counts.iter().filter(|&&count| count == 1).count();
        let rows_beside_holes = || {
            let least = 1.5 * self.heaps.last().or(self.grid.as_ref()).map_or(0.0, Grid::spacing);
            let holes = (1..values.len()).filter(|&at| values[at] - values[at - 1] > least);
            holes.map(|at| counts[at].min(counts[at - 1]) as usize).sum::<usize>()
        };
        others as f64 >= EVIDENCE
            && others >= ROWS_PER_VALUE * (values.len() - 1)
            && singles as f64 <= UNSEEN_SHARE * others as f64
            && rows_beside_holes() as f64 >= (HOLE_SHARE * others as f64).max(EVIDENCE)
    }

    /// Finds the widest gap among the values at `within`, and then those on either side of it.
    fn find_gaps(&mut self, variable: &Variable, within: Range<usize>) {
        let values = &variable.values[within.clone()];
        let &[first, .., last] = values else { return };
        // Rounding errors must not make a gap of a single step.
        let least =
            (WIDE_GAP * (last - first)).max(1.5 * self.grid.map_or(0.0, |grid| grid.spacing()));
        let is_evident = |side: Range<usize>| {
            let rows: usize =
                variable.counts[side.clone()].iter().map(|&count| count as usize).sum();
            rows as f64 >= EVIDENCE || (side.len() == 1 && rows >= CODE_ROWS)
        };
        let width = |end: usize| variable.values[end] - variable.values[end - 1];
        let wide = (within.start + 1..within.end).filter(|&end| width(end) >= least);
        let evident =
            wide.filter(|&end| is_evident(within.start..end) && is_evident(end..within.end));
        let Some(end) = evident.max_by(|&a, &b| width(a).total_cmp(&width(b))) else { return };
        // Among a few known values, only a gap that dwarfs the others is more than a step.
        let is_a_step =
            !self.values.is_empty() && (values.len() == 2 || width(end) <= (last - first) / 2.0);
        if !is_a_step && self.gaps.len() < MOST_GAPS && variable.present() as f64 >= 2.0 * EVIDENCE
        {
            self.gaps.push((variable.values[end - 1], variable.values[end]));
            self.find_gaps(variable, within.start..end);
            self.find_gaps(variable, end..within.end);
        }
    }

    /// The values that are spikes in the whole sample, or in one class.
    fn find_spikes(&self, variable: &Variable, members: &[(u32, Vec<u32>)]) -> Vec<f64> {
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
            // A small class may lack the next values by chance, so that alone makes no peak in it.
            let is_spike = |&at: &usize| {
                self.is_peak(values, counts, at, 0.0) || self.is_peak(values, &in_class, at, 1.0)
            };
            spikes.extend(shared.into_iter().filter(is_spike));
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

    /// The range of a class's `rows`, and a margin for the rows that a larger class would have.
    fn class_range(&self, variable: &Variable, rows: &[u32]) -> Option<(f64, f64)> {
        let (mut low, mut high, mut count) = (f64::INFINITY, f64::NEG_INFINITY, 0.0);
        for cell in
            rows.iter().map(|&row| variable.cells[row as usize]).filter(|&cell| cell != MISSING)
        {
            (low, high, count) = (low.min(cell), high.max(cell), count + 1.0f64);
        }
        let margin = (high - low) / count.sqrt();
        (count >= EVIDENCE)
            .then(|| ((low - margin).max(self.range.0), (high + margin).min(self.range.1)))
    }
}

/// Evenly spread quantiles of the cells, without the commonest value, which is a heap by itself.
fn ordinary_cells(variable: &Variable) -> Vec<f64> {
    let Some((commonest, most)) = variable.tally().max_by_key(|&(_, count)| count) else {
        return Vec::new();
    };
    let (stride, mut cells, mut rows) =
        ((variable.present() - most).div_ceil(HEAP_ROWS), Vec::new(), 0);
    for (value, count) in variable.tally().filter(|&(value, _)| value != commonest) {
        rows += count;
        while cells.len() * stride < rows {
            cells.push(value);
        }
    }
    cells
}
