use odg_core::EVIDENCE;

use super::levels::Levels;
use super::{Order, near};
use crate::layout::MISSING;
use crate::variable::Variable;

/// The most combinations of two attributes' levels that are looked at.
const MOST_COMBINATIONS: usize = 1 << 16;

/// What one value of an attribute implies for another attribute.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Implication {
    pub condition: f64,
    pub then: usize,
    pub allowed: Allowed,
    /// The rows that would break it if the attributes were independent.
    pub evidence: f64,
}

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Allowed {
    /// Numbers in this range, of which an end may be infinite, and missing cells.
    Between(f64, f64),
    Only(Vec<f64>),
    AnyBut(Vec<f64>),
}

impl Allowed {
    #[inline(always)]
    pub fn includes(&self, cell: f64) -> bool {
        match self {
            Self::Between(low, high) => cell >= *low && (cell <= *high || cell == MISSING),
            Self::Only(cells) => cells.contains(&cell),
            Self::AnyBut(cells) => !cells.contains(&cell),
        }
    }
}

/// Two attributes, of which the first has the conditions.
#[derive(Clone, Copy)]
struct Pair<'a> {
    when: usize,
    then: usize,
    variables: &'a [Variable],
    levels: &'a [Levels],
    orders: &'a [Vec<Order>],
}

impl Implication {
    /// The `most` evident implications of the attribute `when`, in the order of their conditions.
    pub(super) fn given(
        when: usize,
        variables: &[Variable],
        levels: &[Levels],
        orders: &[Vec<Order>],
        most: usize,
    ) -> Vec<Self> {
        let mut found = Vec::new();
        for then in
            near(when, variables.len()).filter(|&then| then != when && levels[when].len() > 0)
        {
            let pair = Pair { when, then, variables, levels, orders };
            let ranges = pair.ranges();
            found.extend(pair.combinations(&ranges));
            found.extend(ranges);
        }
        found.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
        found.truncate(most);
        found.sort_by(|a, b| a.condition.total_cmp(&b.condition));
        found
    }
}

impl Pair<'_> {
    fn reversed(self) -> Self {
        Self { when: self.then, then: self.when, ..self }
    }

    /// Whether an order of the two attributes already forbids these cells.
    fn is_out_of_order(&self, condition: f64, cell: f64) -> bool {
        let breaks = |lower, upper, a, b| {
            Order::between(self.orders, lower, upper).is_some_and(|order| order.forbids(a, b))
        };
        breaks(self.when, self.then, condition, cell)
            || breaks(self.then, self.when, cell, condition)
    }

    /// The ranges that levels confine a number to.
    fn ranges(&self) -> Vec<Implication> {
        let (levels, number) = (&self.levels[self.when], &self.variables[self.then]);
        if !number.is_quantity() || levels.len() == 0 {
            return Vec::new();
        }
        let rows = number.rising().iter().map(|&row| row as usize);
        let (lows, highs) = (self.first_values(rows.clone()), self.first_values(rows.rev()));
        let mut present = Vec::from_iter(levels.values.iter().map(|&(_, count)| count));
        if number.missing > 0 {
            let gaps = levels.codes.iter().zip(&number.cells).filter(|(_, cell)| **cell == MISSING);
            gaps.for_each(|(&code, _)| {
                present.get_mut(code as usize).map_or((), |rows| *rows -= 1)
            });
        }
        let range = |(level, &(condition, _)): (usize, &(f64, usize))| {
            let bound = |end: Option<End>| {
                let End { value, beyond, next } = end?;
                let evidence = present[level] as f64 * beyond as f64 / number.present() as f64;
                (evidence >= EVIDENCE && !self.is_out_of_order(condition, next))
                    .then_some((value, evidence))
            };
            let (low, high) = (bound(lows[level]), bound(highs[level]));
            low.or(high)?;
            let (low, high) =
                (low.unwrap_or((f64::NEG_INFINITY, 0.0)), high.unwrap_or((f64::INFINITY, 0.0)));
            let (allowed, evidence) = (Allowed::Between(low.0, high.0), low.1 + high.1);
            Some(Implication { condition, then: self.then, allowed, evidence })
        };
        levels.values.iter().enumerate().filter_map(range).collect()
    }

    /// Where each level first occurs among `rows`, which are sorted by the number. Unrelated levels
    /// all occur soon, and then the scan ends.
    fn first_values(&self, rows: impl Iterator<Item = usize>) -> Vec<Option<End>> {
        let (levels, cells) = (&self.levels[self.when], &self.variables[self.then].cells);
        let mut is_open =
            Vec::from_iter(levels.values.iter().map(|&(_, count)| count as f64 >= EVIDENCE));
        let (mut open, mut ends) =
            (is_open.iter().filter(|&&is| is).count(), vec![None; levels.len()]);
        let mut end = End { value: f64::NAN, beyond: 0, next: f64::NAN };
        for (rank, row) in rows.enumerate() {
            if open == 0 {
                break;
            } else if cells[row] != end.value {
                end = End { value: cells[row], beyond: rank, next: end.value };
            }
            let level = levels.codes[row] as usize;
            if is_open.get(level) == Some(&true) {
                (ends[level], is_open[level], open) = (Some(end), false, open - 1);
            }
        }
        ends
    }

    /// The levels that never occur together, apart from those that an order or a range forbids.
    fn combinations(&self, ranges: &[Implication]) -> Vec<Implication> {
        let (own, other) = (&self.levels[self.when], &self.levels[self.then]);
        // The attribute with more levels has the conditions, as it is the one that may decide the other.
        let is_first = (own.len(), self.then) > (other.len(), self.when);
        if !is_first || other.len() == 0 || own.len() * other.len() > MOST_COMBINATIONS {
            return Vec::new();
        }
        let Some(table) = Contingency::of(own, other) else { return Vec::new() };
        let reversed = self.reversed().ranges();
        let is_known = |condition: f64, cell: f64| {
            let forbids = |rules: &[Implication], condition, cell| {
                rules.iter().any(|rule| rule.condition == condition && !rule.allowed.includes(cell))
            };
            self.is_out_of_order(condition, cell)
                || forbids(ranges, condition, cell)
                || forbids(&reversed, cell, condition)
        };
        let implication = |(level, &(condition, _)): (usize, &(f64, usize))| {
            let (never, evidence) = table.never_with(level);
            let never = Vec::from_iter(never.into_iter().map(|at| other.values[at].0));
            if never.iter().all(|&cell| is_known(condition, cell)) {
                return None;
            }
            let rest =
                other.values.iter().map(|&(cell, _)| cell).filter(|cell| !never.contains(cell));
            let is_shorter = table.is_complete && 2 * never.len() >= other.len();
            let allowed =
                if is_shorter { Allowed::Only(rest.collect()) } else { Allowed::AnyBut(never) };
            Some(Implication { condition, then: self.then, allowed, evidence })
        };
        let mut found = Vec::from_iter(own.values.iter().enumerate().filter_map(implication));
        // A missing cell may be all that a level allows, while the other values have no level.
        let only_missing =
            |level: usize| table.only_missing(level).map(|evidence| (level, evidence));
        found.extend((0..own.len()).filter_map(only_missing).map(|(level, evidence)| {
            Implication {
                condition: own.values[level].0,
                then: self.then,
                allowed: Allowed::Only(vec![MISSING]),
                evidence,
            }
        }));
        found
    }
}

/// The first value that a level has, going through a number's values from one end.
#[derive(Clone, Copy)]
struct End {
    value: f64,
    /// The number of rows before that value, and the value of the last of them.
    beyond: usize,
    next: f64,
}

/// The number of rows with each pair of levels. The last row and column hold all other values.
struct Contingency<'a> {
    rows: &'a Levels,
    columns: &'a Levels,
    counts: Vec<u32>,
    /// Whether the levels of the columns are all of that attribute's values.
    is_complete: bool,
    /// The sums of each row and column, and of all, without the missing cells of the other attribute.
    present: (Vec<f64>, Vec<f64>, f64),
    /// For each column, whether it is evident that it occurs only in the rows where it does.
    is_confined: Vec<bool>,
}

impl<'a> Contingency<'a> {
    /// `None` if every pair occurs.
    fn of(rows: &'a Levels, columns: &'a Levels) -> Option<Self> {
        let (all, width) = (rows.codes.len(), columns.len() + 1);
        let covers =
            |levels: &Levels| levels.values.iter().map(|&(_, count)| count).sum::<usize>() == all;
        let mut counts = vec![0u32; (rows.len() + 1) * width];
        let mut unseen =
            (rows.len() + usize::from(!covers(rows))) * (width - usize::from(covers(columns)));
        for (&row, &column) in rows.codes.iter().zip(&columns.codes) {
            let count = &mut counts[row as usize * width + column as usize];
            (unseen, *count) = (unseen - usize::from(*count == 0), *count + 1);
            (unseen > 0).then_some(())?;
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
        Some(Self { rows, columns, counts, is_complete: covers(columns), present, is_confined })
    }

    fn row(&self, level: usize) -> &[u32] {
        &self.counts[level * (self.columns.len() + 1)..][..=self.columns.len()]
    }

    /// The columns that evidently never occur with `level`, and the rows expected there.
    ///
    /// Pairs that are each too rare to tell count together if the level has few partners, as a town
    /// has one country.
    fn never_with(&self, level: usize) -> (Vec<usize>, f64) {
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
    fn only_missing(&self, level: usize) -> Option<f64> {
        let &(_, missing) = self.columns.values.last().filter(|last| last.0 == MISSING)?;
        let rows = self.rows.values[level].1;
        let evidence = rows as f64 * (1.0 - missing as f64 / self.rows.codes.len() as f64);
        let is_all = self.row(level)[self.columns.len() - 1] as usize == rows;
        (!self.is_complete && is_all && evidence >= EVIDENCE).then_some(evidence)
    }
}
