use odg_core::EVIDENCE;
use odg_encode::Resolution;

use super::{Column, weekday};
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

impl Column {
    /// Adds the rules that `variable` shows. `members` has each class with its rows in the sample.
    pub fn learn(&mut self, variable: &Variable, members: &[(u32, Vec<u32>)]) {
        self.spreads = true;
        self.grid = Grid::learn(&variable.values, self.resolution);
        let is_single = |&value: &f64| f64::from(value as f32) == value;
        if self.resolution == Resolution::DOUBLE && variable.values.iter().all(is_single) {
            // Decimals that have been through `f32` keep its rounding.
            let single = Resolution::Bits(f32::MANTISSA_DIGITS);
            let (grid, spacing) = (Grid::learn(&variable.values, single), |grid: Option<Grid>| {
                grid.map(|grid| grid.spacing())
            });
            if spacing(grid) > spacing(self.grid) {
                (self.grid, self.resolution) = (grid, single);
            }
        }
        self.heaps = Grid::heaps(self.grid, ordinary_cells(variable), self.bits());
        if self.is_closed(variable) {
            (self.values, self.heaps) = (variable.values.clone(), Vec::new());
        }
        self.gaps = self.find_gaps(variable);
        self.closed_days = self.find_closed_days(variable);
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
            let least = self.least_hole();
            let holes = (1..values.len()).filter(|&at| values[at] - values[at - 1] > least);
            holes.map(|at| counts[at].min(counts[at - 1]) as usize).sum::<usize>()
        };
        others as f64 >= EVIDENCE
            && others >= ROWS_PER_VALUE * (values.len() - 1)
            && singles as f64 <= UNSEEN_SHARE * others as f64
            && rows_beside_holes() as f64 >= (HOLE_SHARE * others as f64).max(EVIDENCE)
    }

    /// Values further apart than this have room for a usual one between them.
    pub(super) fn least_hole(&self) -> f64 {
        1.5 * self.heaps.last().or(self.grid.as_ref()).map_or(0.0, Grid::spacing)
    }

    /// The days of the week that no date falls on, unless a step or a list of values says so already.
    fn find_closed_days(&self, variable: &Variable) -> u8 {
        if !self.is_time()
            || !self.values.is_empty()
            || self.grid.is_none_or(|grid| grid.spacing() > 1.0)
        {
            return 0;
        }
        let days = variable.values.chunk_by(|a, b| a.floor() == b.floor());
        let (closed, count) = days.fold((0x7f_u8, 0), |(closed, count), day| {
            (closed & !(1 << weekday(day[0])), count + 1)
        });
        if f64::from(count) * f64::from(closed.count_ones()) / 7.0 >= EVIDENCE { closed } else { 0 }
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
