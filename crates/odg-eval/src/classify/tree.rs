use std::ops::Range;

use odg_core::{Result, RowId, param::Limits};

use super::{Classifier, Task};
use crate::Probabilities;

/// A decision tree that splits by entropy. Like scikit-learn's, it compares values as `f32`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tree {
    depth: usize,
}

/// A node with fewer rows is a leaf.
const MIN_SPLIT: usize = 3;

impl Default for Tree {
    fn default() -> Self {
        Self { depth: 5 }
    }
}

impl Tree {
    /// A tree of at most `depth` splits to a leaf.
    pub fn new(depth: usize) -> Result<Self> {
        Limits::Between(1.0, 100.0).check("depth", depth)?;
        Ok(Self { depth })
    }
}

impl Classifier for Tree {
    fn name(&self) -> String {
        if *self == Self::default() { "tree".to_owned() } else { format!("tree{}", self.depth) }
    }

    fn predict(&self, task: &Task<'_>) -> Result<Probabilities> {
        let rows = task.train().rows();
        let mut grower = Grower {
            task,
            columns: sorted_columns(task),
            x_ln_x: task
                .weights()
                .is_none()
                .then(|| (0..=rows).map(|n| x_ln_x(n as f64)).collect()),
            goes_left: vec![false; rows],
            votes: vec![0.0; task.test().rows() * task.class_count()],
        };
        let queries: Vec<_> = (0..task.test().rows() as RowId).collect();
        grower.grow(0..rows, 0, &queries, self.depth)?;
        Ok(Probabilities::from_votes(grower.votes, task.class_count()))
    }
}

#[derive(Clone, Copy)]
struct Cell {
    value: f32,
    row: RowId,
}

/// Sorts each column, once. Splits then keep each node's rows together and sorted in every column.
fn sorted_columns(task: &Task<'_>) -> Vec<Vec<Cell>> {
    let train = task.train();
    let mut columns: Vec<_> =
        (0..train.columns()).map(|_| Vec::with_capacity(train.rows())).collect();
    for (row, values) in (0..).zip(train.iter()) {
        for (column, &value) in columns.iter_mut().zip(values) {
            column.push(Cell { value: value as f32, row });
        }
    }
    // Integers that order as the floats do sort about twice as fast.
    let key = |cell: &Cell| {
        let bits = cell.value.to_bits() as i32;
        bits ^ ((bits >> 31) & i32::MAX)
    };
    columns.iter_mut().for_each(|column| column.sort_unstable_by_key(key));
    columns
}

struct Cut {
    column: usize,
    /// The position of the first row on the right.
    middle: usize,
    entropy: f64,
}

/// Grows only the branches that test rows reach, and predicts those rows at the leaves.
struct Grower<'a> {
    task: &'a Task<'a>,
    columns: Vec<Vec<Cell>>,
    /// Without weights all counts are whole, so a table replaces the logarithm.
    x_ln_x: Option<Vec<f64>>,
    goes_left: Vec<bool>,
    votes: Vec<f64>,
}

impl Grower<'_> {
    /// Grows a node and predicts its `queries`. Its training rows are at the positions `node` in
    /// the sorted column `listed` and, if `depth` is above 0, in every other column too.
    fn grow(
        &mut self,
        node: Range<usize>,
        listed: usize,
        queries: &[RowId],
        depth: usize,
    ) -> Result<()> {
        if queries.is_empty() {
            return Ok(());
        }
        self.task.control().check()?;
        let mut totals = vec![0.0; self.task.class_count()];
        self.columns[listed][node.clone()].iter().for_each(|cell| self.count(cell, &mut totals));
        let mixed = totals.iter().filter(|&&total| total > 0.0).count() > 1;
        let splits = mixed && depth > 0 && node.len() >= MIN_SPLIT;
        let Some(cut) = splits.then(|| self.best_cut(&node, &totals)).flatten() else {
            for &query in queries {
                self.votes[query as usize * totals.len()..][..totals.len()]
                    .copy_from_slice(&totals);
            }
            return Ok(());
        };

        let value = |position: usize| f64::from(self.columns[cut.column][position].value);
        let threshold = value(cut.middle - 1).midpoint(value(cut.middle));
        let test = self.task.test();
        let is_left = |query: &&RowId| f64::from(test.row(**query)[cut.column] as f32) <= threshold;
        let (left, right): (Vec<_>, Vec<_>) = queries.iter().partition(is_left);
        if depth > 1 {
            self.partition(&node, &cut);
        }
        self.grow(node.start..cut.middle, cut.column, &left, depth - 1)?;
        self.grow(cut.middle..node.end, cut.column, &right, depth - 1)
    }

    #[inline(always)]
    fn count(&self, cell: &Cell, counts: &mut [f64]) {
        counts[self.class(cell) as usize] += self.task.weight(cell.row);
    }

    #[inline(always)]
    fn class(&self, cell: &Cell) -> u32 {
        self.task.classes()[cell.row as usize]
    }

    fn best_cut(&self, node: &Range<usize>, totals: &[f64]) -> Option<Cut> {
        let mut best: Option<Cut> = None;
        let mut left = vec![0.0; totals.len()];
        for (column, cells) in self.columns.iter().enumerate() {
            let cells = &cells[node.clone()];
            let last = cells[cells.len() - 1].value;
            left.fill(0.0);
            for (i, cell) in cells.iter().enumerate().take_while(|(_, cell)| cell.value < last) {
                self.count(cell, &mut left);
                if cell.value == cells[i + 1].value || self.is_within_run(cells, i) {
                    continue;
                }
                let entropy = match &self.x_ln_x {
                    Some(table) => entropy(&left, totals, |count| table[count as u32 as usize]),
                    None => entropy(&left, totals, x_ln_x),
                };
                if best.as_ref().is_none_or(|best| entropy < best.entropy) {
                    best = Some(Cut { column, middle: node.start + i + 1, entropy });
                }
            }
        }
        best
    }

    /// The best cut never lies between two untied rows of one class (Fayyad and Irani, 1992).
    #[inline(always)]
    fn is_within_run(&self, cells: &[Cell], i: usize) -> bool {
        matches!(cells.get(i.wrapping_sub(1)..i + 3), Some([before, a, b, after])
            if self.class(a) == self.class(b) && before.value < a.value && b.value < after.value)
    }

    fn partition(&mut self, node: &Range<usize>, cut: &Cut) {
        for position in node.clone() {
            self.goes_left[self.columns[cut.column][position].row as usize] = position < cut.middle;
        }
        let mut right = vec![Cell { value: 0.0, row: 0 }; node.end - cut.middle + 1];
        for column in &mut self.columns {
            let cells = &mut column[node.clone()];
            let mut lefts = 0;
            // Writing to both sides avoids a branch that cannot be predicted.
            for i in 0..cells.len() {
                let cell = cells[i];
                right[i - lefts] = cell;
                cells[lefts] = cell;
                lefts += usize::from(self.goes_left[cell.row as usize]);
            }
            cells[lefts..].copy_from_slice(&right[..node.end - cut.middle]);
        }
    }
}

/// The entropy of both sides of a cut, each times its weight.
#[inline(always)]
fn entropy(left: &[f64], totals: &[f64], x_ln_x: impl Fn(f64) -> f64) -> f64 {
    let (mut on_left, mut on_right, mut order) = (0.0, 0.0, 0.0);
    for (&left, total) in left.iter().zip(totals) {
        on_left += left;
        on_right += total - left;
        order += x_ln_x(left) + x_ln_x(total - left);
    }
    x_ln_x(on_left) + x_ln_x(on_right) - order
}

fn x_ln_x(x: f64) -> f64 {
    if x > 0.0 { x * x.ln() } else { 0.0 }
}
