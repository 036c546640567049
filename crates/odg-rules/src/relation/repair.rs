//! Repairing a row that breaks rules between columns.
//!
//! The template obeys every rule, so cells that break one retreat towards it. That ends at the
//! latest when all are the template's, and most often after one step.

use odg_core::Rng;
use rand::RngExt;

use super::{Dependency, Implication, Order, Relations, Sum};
use crate::column::Column;

/// After this many rounds, a cell that breaks a rule goes straight back to the template's.
const GENTLE_ROUNDS: usize = 4;

pub(crate) struct Repair<'a> {
    pub cells: &'a mut [f64],
    pub template: &'a [f64],
    pub columns: &'a [Option<Column>],
    /// The class of a new row, or `None` for a moved one.
    pub class: Option<u32>,
    pub rng: &'a mut Rng,
}

impl Repair<'_> {
    /// Makes the cells obey each rule that the template obeys, and returns whether any had to change.
    /// A template can break a rule only if the sample missed it.
    pub fn run(mut self, relations: &Relations) -> bool {
        (0..).take_while(|&round| self.round(relations, round < GENTLE_ROUNDS)).count() > 0
    }

    /// Goes through all rules once. It and the methods that it calls return whether a cell broke one.
    fn round(&mut self, relations: &Relations, is_gentle: bool) -> bool {
        let mut has_changed = false;
        for sum in &relations.sums {
            has_changed |= self.obey_sum(sum, is_gentle);
        }
        for order in &relations.orders {
            has_changed |= self.obey_order(order, is_gentle);
        }
        for rule in &relations.dependencies {
            has_changed |= self.obey_dependency(rule, is_gentle);
        }
        for (when, rules) in &relations.implications {
            let condition = self.cells[*when];
            let first = rules.partition_point(|rule| rule.condition < condition);
            for rule in rules[first..].iter().take_while(|rule| rule.condition == condition) {
                has_changed |= self.obey_implication(*when, rule, is_gentle);
            }
        }
        has_changed
    }

    fn obey_sum(&mut self, sum: &Sum, is_gentle: bool) -> bool {
        let Some(excess) = sum.excess(|at| self.cells[at]) else { return false };
        if sum.excess(|at| self.template[at]).is_some() {
            return false;
        }
        if !(is_gentle && self.solve(sum, excess)) {
            sum.terms.iter().for_each(|&(at, _)| self.retreat(at, is_gentle));
        }
        true
    }

    fn obey_order(&mut self, order: &Order, is_gentle: bool) -> bool {
        let breaks = |cells: &[f64]| order.forbids(cells[order.lower], cells[order.upper]);
        let is_tied = |cells: &[f64]| cells[order.lower] == cells[order.upper];
        let keeps_tie = order.is_often_tied && self.class.is_some() && is_tied(self.template);
        if keeps_tie && !is_tied(self.cells) {
            self.tie([order.lower, order.upper], is_gentle);
        } else if breaks(self.cells) && !breaks(self.template) {
            self.retreat_one([order.lower, order.upper], is_gentle);
        } else {
            return false;
        }
        true
    }

    fn obey_dependency(&mut self, rule: &Dependency, is_gentle: bool) -> bool {
        let (when, then) = (rule.when, rule.then);
        match rule.expected(self.cells, self.template) {
            Some(cell) if cell == self.cells[then] => return false,
            Some(cell) if is_gentle && self.takes(then, cell) => self.cells[then] = cell,
            _ => self.retreat_one([when, then], false),
        }
        true
    }

    fn obey_implication(&mut self, when: usize, rule: &Implication, is_gentle: bool) -> bool {
        let applies = |cells: &[f64]| cells[when] == rule.condition;
        let breaks = |cells: &[f64]| applies(cells) && !rule.allowed.includes(cells[rule.then]);
        if !breaks(self.cells) || breaks(self.template) {
            return false;
        }
        // A moved row has to get as far as it may.
        if is_gentle
            && self.class.is_none()
            && applies(self.template)
            && let Some(bound) = rule.allowed.clamp(self.cells[rule.then])
            && self.takes(rule.then, bound)
        {
            self.cells[rule.then] = bound;
        } else {
            self.retreat_one([when, rule.then], is_gentle);
        }
        true
    }

    /// Takes the excess out of the first term that can give it, which is the total if possible.
    fn solve(&mut self, sum: &Sum, excess: f64) -> bool {
        sum.terms.iter().any(|&(at, factor)| {
            let Some(cell) = self.nearest(at, self.cells[at] - excess / factor) else {
                return false;
            };
            let fits =
                sum.excess(|other| if other == at { cell } else { self.cells[other] }).is_none();
            // A flag is only set back, as the total of a one-hot group is no likelier than its parts.
            let is_flag = self.columns[at].as_ref().is_some_and(Column::is_flag);
            let is_solved = fits && (!is_flag || cell == self.template[at]);
            if is_solved {
                self.cells[at] = cell;
            }
            is_solved
        })
    }

    /// Whether `value` is valid for a number, given its template.
    fn takes(&self, at: usize, value: f64) -> bool {
        self.nearest(at, value) == Some(value)
    }

    /// The valid cell nearest to `value`, for a number that is not missing.
    fn nearest(&self, at: usize, value: f64) -> Option<f64> {
        let template = self.template[at];
        let column =
            self.columns[at].as_ref().filter(|_| value.is_finite() && template.is_finite())?;
        Some(column.nearest(value, template, self.class))
    }

    /// Gives one cell the other's value if it can take it, or else both the template's.
    fn tie(&mut self, [a, b]: [usize; 2], is_gentle: bool) {
        let shared = [(b, self.cells[a]), (a, self.cells[b])]
            .into_iter()
            .find(|&(at, value)| is_gentle && self.takes(at, value));
        let value = shared.map_or(self.template[a], |(_, value)| value);
        (self.cells[a], self.cells[b]) = (value, value);
    }

    /// Lets one of two cells retreat, at random if both differ from the template's.
    fn retreat_one(&mut self, pair: [usize; 2], is_gentle: bool) {
        let at = match pair.map(|at| self.cells[at] != self.template[at]) {
            [true, true] => pair[usize::from(self.rng.random::<bool>())],
            [first, _] => pair[usize::from(!first)],
        };
        self.retreat(at, is_gentle);
    }

    fn retreat(&mut self, at: usize, is_gentle: bool) {
        let (cell, template) = (self.cells[at], self.template[at]);
        let value = is_gentle.then(|| template + self.rng.random::<f64>() * (cell - template));
        self.cells[at] = value.and_then(|value| self.nearest(at, value)).unwrap_or(template);
    }
}
