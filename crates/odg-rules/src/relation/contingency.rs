use odg_core::EVIDENCE;

use super::levels::Levels;
use crate::layout::MISSING;

/// The number of rows with each pair of levels. The last row and column hold all other values.
pub(super) struct Contingency<'a> {
    rows: &'a Levels,
    columns: &'a Levels,
    counts: Vec<u32>,
    /// The sums of each row and column, and of all, without the missing cells of the other attribute.
    present: (Vec<f64>, Vec<f64>, f64),
    /// For each column, whether it is evident that it occurs only in the rows where it does.
    is_confined: Vec<bool>,
}

impl<'a> Contingency<'a> {
    /// `None` if the pairs that never occur are too rare for any rule.
    pub fn of(rows: &'a Levels, columns: &'a Levels) -> Option<Self> {
        let (all, width) = (rows.codes.len(), columns.len() + 1);
        let mut counts = vec![0u32; (rows.len() + 1) * width];
        // The rows that the pairs not yet seen would have by chance, times all rows. Missing cells
        // can make a pair more evident than that.
        let has_gaps =
            [rows, columns].iter().any(|of| of.values.last().is_some_and(|last| last.0 == MISSING));
        let (mut unseen, least) =
            ((all as u64).pow(2), if has_gaps { 1 } else { EVIDENCE as u64 * all as u64 });
        for (&row, &column) in rows.codes.iter().zip(&columns.codes) {
            let count = &mut counts[row as usize * width + column as usize];
            if *count == 0 {
                unseen -= rows.count(row) as u64 * columns.count(column) as u64;
                (unseen >= least).then_some(())?;
            }
            *count += 1;
        }
        let is_missing = |levels: &Levels, at: usize| {
            levels.values.get(at).is_some_and(|level| level.0 == MISSING)
        };
        let mut present = (vec![0.0; rows.len() + 1], vec![0.0; width], 0.0);
        let (mut unseen, mut seen) = (vec![0; width], vec![0.0; width]);
        for (at, &count) in counts.iter().enumerate() {
            let (row, column) = (at / width, at % width);
            if !is_missing(rows, row) && !is_missing(columns, column) {
                present.0[row] += f64::from(count);
                present.1[column] += f64::from(count);
                present.2 += f64::from(count);
            }
            match count {
                0 => unseen[column] += rows.values.get(row).map_or(0, |level| level.1),
                _ => seen[column] += 1.0,
            }
        }
        let is_confined = |(at, level): (usize, &(f64, usize))| {
            level.1 as f64 * unseen[at] as f64 / all as f64 >= EVIDENCE * seen[at]
        };
        let is_confined = columns.values.iter().enumerate().map(is_confined).collect();
        Some(Self { rows, columns, counts, present, is_confined })
    }

    /// Whether the levels of the columns are all of that attribute's values.
    pub fn is_complete(&self) -> bool {
        self.columns.others == 0
    }

    fn row(&self, level: usize) -> &[u32] {
        &self.counts[level * (self.columns.len() + 1)..][..=self.columns.len()]
    }

    /// The columns that evidently never occur with `level`, and the rows expected there.
    ///
    /// Pairs that are each too rare to tell count together if the level has few partners, as a town
    /// has one country.
    pub fn never_with(&self, level: usize) -> (Vec<usize>, f64) {
        let expected = |column: usize| {
            let (by_row, by_column, total) = &self.present;
            let overall = self.rows.values[level].1 as f64 * self.columns.values[column].1 as f64;
            (overall / self.rows.codes.len() as f64).max(by_row[level] * by_column[column] / total)
        };
        let mut never =
            Vec::from_iter((0..self.columns.len()).filter(|&at| self.row(level)[at] == 0));
        let seen = self.row(level).iter().filter(|&&count| count > 0).count();
        if never.iter().map(|&at| expected(at)).sum::<f64>() < EVIDENCE * seen as f64 {
            never.retain(|&at| expected(at) >= EVIDENCE || self.is_confined[at]);
        }
        let evidence = never.iter().map(|&at| expected(at)).sum();
        (never, evidence)
    }

    /// The evidence that `level` has only missing cells, if other values of the columns have no level.
    pub fn only_missing(&self, level: usize) -> Option<f64> {
        let &(_, missing) = self.columns.values.last().filter(|last| last.0 == MISSING)?;
        let rows = self.rows.values[level].1;
        let evidence = rows as f64 * (1.0 - missing as f64 / self.rows.codes.len() as f64);
        let is_all = self.row(level)[self.columns.len() - 1] as usize == rows;
        (!self.is_complete() && is_all && evidence >= EVIDENCE).then_some(evidence)
    }
}
