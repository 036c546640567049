use odg_core::EVIDENCE;

use super::Order;
use super::contingency::Contingency;
use super::levels::Levels;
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
    /// The nearest number in the range, if it is one.
    pub fn clamp(&self, cell: f64) -> Option<f64> {
        if let Self::Between(low, high) = *self { Some(cell.max(low).min(high)) } else { None }
    }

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
    /// The `most` evident implications of the attribute `when` for `others`, in the order of their conditions.
    pub(super) fn given(
        when: usize,
        others: impl Iterator<Item = usize>,
        variables: &[Variable],
        levels: &[Levels],
        orders: &[Vec<Order>],
        most: usize,
    ) -> Vec<Self> {
        let mut found = Vec::new();
        for then in others.filter(|_| levels[when].len() > 0) {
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
            if let (Some(low), Some(high)) = (lows[level], highs[level])
                && low.value == high.value
            {
                // A single value counts the rows on both sides of it together.
                let evidence = present[level] as f64 * (low.beyond + high.beyond) as f64
                    / number.present() as f64;
                let allowed = Allowed::Between(low.value, high.value);
                return (evidence >= EVIDENCE).then_some(Implication {
                    condition,
                    then: self.then,
                    allowed,
                    evidence,
                });
            }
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
            let is_shorter = table.is_complete() && 2 * never.len() >= other.len();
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
