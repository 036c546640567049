//! The rules in plain words.

use std::collections::HashMap;

use odg_core::Result;

use crate::column::Column;
use crate::grid::Grid;
use crate::relation::{Allowed, Dependency, Order, Relations, Sum};
use crate::variable::key;
use crate::{Rules, Sample};

/// A list of more values than this is cut short.
const LISTED: usize = 6;

/// How a table words its attributes and their cells.
pub trait Names {
    /// The name of an attribute.
    fn attribute(&self, attribute: usize) -> String;

    /// An attribute's cell in a row of the [`Sample`], whose rows are in the table's order.
    fn cell(&self, attribute: usize, row: usize) -> String;
}

/// One rule, in a sentence.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Statement {
    /// `precision`, `values`, `gap`, `shared`, `order`, `sum`, `dependency`, `combination` or `implication`.
    pub kind: &'static str,
    /// The names of the attributes that it is about.
    pub columns: Vec<String>,
    /// The sentence.
    pub text: String,
}

impl Rules {
    /// The rules that were learnt from `sample`, by kind. Combinations and implications come from
    /// the most evident to the least.
    pub fn describe(&self, sample: &Sample, names: &dyn Names) -> Result<Vec<Statement>> {
        let rows = sample.in_order(self.columns.len())?;
        let examples = (0..self.columns.len()).map(|at| {
            HashMap::from_iter(
                rows.cells(at).into_iter().map(key).enumerate().rev().map(|(row, key)| (key, row)),
            )
        });
        let mut words = Words {
            names,
            columns: &self.columns,
            examples: examples.collect(),
            statements: Vec::new(),
        };
        let numbers =
            || self.columns.iter().enumerate().filter_map(|(at, of)| Some((at, of.as_ref()?)));
        for kind in [Words::precision, Words::values, Words::gaps, Words::spikes] {
            numbers().for_each(|(at, column)| kind(&mut words, at, column));
        }
        let Relations { orders, sums, dependencies, .. } = &self.relations;
        let is_equality = |order: &Order| {
            let terms = [
                [(order.lower, 1.0), (order.upper, -1.0)],
                [(order.upper, 1.0), (order.lower, -1.0)],
            ];
            sums.iter()
                .any(|sum| sum.constant == 0.0 && terms.iter().any(|terms| sum.terms == terms))
        };
        orders.iter().filter(|order| !is_equality(order)).for_each(|order| words.order(order));
        sums.iter().for_each(|sum| words.sum(sum));
        dependencies.iter().for_each(|dependency| words.dependency(dependency));
        let all = self.relations.implications.iter();
        let mut all =
            Vec::from_iter(all.flat_map(|(when, rules)| rules.iter().map(|rule| (*when, rule))));
        let is_range = |allowed: &Allowed| matches!(allowed, Allowed::Between(..));
        all.sort_by(|(_, a), (_, b)| {
            is_range(&a.allowed).cmp(&is_range(&b.allowed)).then(b.evidence.total_cmp(&a.evidence))
        });
        for (when, rule) in all {
            let (condition, then) =
                (words.cell(when, rule.condition), words.allowed(rule.then, &rule.allowed));
            let text = format!(
                "where {} is {condition}, {} is {then}",
                names.attribute(when),
                names.attribute(rule.then)
            );
            words.say(
                if is_range(&rule.allowed) { "implication" } else { "combination" },
                &[when, rule.then],
                text,
            );
        }
        Ok(words.statements)
    }
}

struct Words<'a> {
    names: &'a dyn Names,
    columns: &'a [Option<Column>],
    /// For each attribute, the first row with each of its values.
    examples: Vec<HashMap<i64, usize>>,
    statements: Vec<Statement>,
}

impl Words<'_> {
    fn say(&mut self, kind: &'static str, attributes: &[usize], text: String) {
        let columns = attributes.iter().map(|&at| self.names.attribute(at)).collect();
        self.statements.push(Statement { kind, columns, text });
    }

    fn say_of(&mut self, kind: &'static str, at: usize, predicate: String) {
        self.say(kind, &[at], format!("{} {predicate}", self.names.attribute(at)));
    }

    fn cell(&self, at: usize, cell: f64) -> String {
        let example = self.examples[at].get(&key(cell));
        example.map_or_else(|| cell.to_string(), |&row| self.names.cell(at, row))
    }

    fn least(&self, at: usize) -> String {
        let first = self.examples[at].iter().min();
        first.map_or_else(String::new, |(_, &row)| self.names.cell(at, row))
    }

    fn list(&self, at: usize, cells: &[f64]) -> String {
        let mut words = Vec::from_iter(cells.iter().take(LISTED).map(|&cell| self.cell(at, cell)));
        words.extend(
            (cells.len() > LISTED).then(|| format!("one of {} more", cells.len() - LISTED)),
        );
        let last = words.pop().unwrap_or_default();
        if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
    }

    fn is_time(&self, at: usize) -> bool {
        self.columns[at].as_ref().is_some_and(Column::is_time)
    }

    fn length(&self, at: usize, length: f64) -> String {
        match (self.is_time(at), length) {
            (true, 1.0) => "a day".into(),
            (true, _) => format!("{length} days"),
            (false, _) => length.to_string(),
        }
    }

    fn precision(&mut self, at: usize, column: &Column) {
        let is_learnt = |grid: &Grid| Some(*grid) != Grid::declared(column.resolution);
        let Some(grid) = column.grid.filter(is_learnt).filter(|_| column.values.is_empty()) else {
            return;
        };
        let predicate = match (grid.step, grid.per_unit.log10().round()) {
            _ if grid.offset != 0.0 => {
                format!(
                    "goes in steps of {} from {}",
                    self.length(at, grid.spacing()),
                    self.least(at)
                )
            }
            (1.0, 0.0) => "is a whole number".into(),
            (1.0, 1.0) => "has at most 1 decimal".into(),
            (1.0, decimals) => format!("has at most {decimals} decimals"),
            _ => format!("goes in steps of {}", self.length(at, grid.spacing())),
        };
        self.say_of("precision", at, predicate);
    }

    fn values(&mut self, at: usize, column: &Column) {
        match column.values.len() {
            0 => {}
            1..=LISTED => {
                self.say_of("values", at, format!("is always {}", self.list(at, &column.values)))
            }
            count => self.say_of("values", at, format!("takes only {count} different values")),
        }
    }

    fn gaps(&mut self, at: usize, column: &Column) {
        let days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
        let closed = Vec::from_iter(
            (0..7).filter(|day| column.closed_days >> day & 1 == 1).map(|day| days[day]),
        );
        if !closed.is_empty() {
            self.say_of("gap", at, format!("is never a {}", closed.join(" or ")));
        }
        for &(start, end) in &column.gaps {
            self.say_of(
                "gap",
                at,
                format!("is never between {} and {}", self.cell(at, start), self.cell(at, end)),
            );
        }
    }

    fn spikes(&mut self, at: usize, column: &Column) {
        match column.heaps.last().map(Grid::spacing) {
            Some(1.0) if !self.is_time(at) => {
                self.say_of("shared", at, "is often a whole number".into())
            }
            Some(spacing) => self.say_of(
                "shared",
                at,
                format!("is often a multiple of {}", self.length(at, spacing)),
            ),
            None => {}
        }
        if !column.spikes.is_empty() {
            self.say_of(
                "shared",
                at,
                format!("is often exactly {}", self.list(at, &column.spikes)),
            );
        }
    }

    fn order(&mut self, &Order { lower, upper, is_strict, is_often_tied }: &Order) {
        let relation = match (self.is_time(lower), is_strict) {
            (true, true) => "always before",
            (true, false) => "never after",
            (false, true) => "always below",
            (false, false) => "never above",
        };
        let [a, b] = [lower, upper].map(|at| self.names.attribute(at));
        let ties = if is_often_tied { ", and often equal to it" } else { "" };
        self.say("order", &[lower, upper], format!("{a} is {relation} {b}{ties}"));
    }

    fn sum(&mut self, sum: &Sum) {
        let side = |sign: f64, constant: f64| {
            let term = |&(at, factor): &(usize, f64)| match (self.names.attribute(at), factor.abs())
            {
                (name, 1.0) => name,
                (name, factor) if factor < 1.0 && (1.0 / factor).round().recip() == factor => {
                    format!("{name} / {}", (1.0 / factor).round())
                }
                (name, factor) => format!("{factor} × {name}"),
            };
            let mut words =
                Vec::from_iter(sum.terms.iter().filter(|term| term.1.signum() == sign).map(term));
            words
                .extend((constant > 0.0 || words.is_empty()).then(|| (constant + 0.0).to_string()));
            words.join(" + ")
        };
        let has_right = sum.terms.iter().any(|term| term.1 < 0.0);
        let text = format!(
            "{} = {}",
            side(1.0, if has_right { -sum.constant } else { 0.0 }),
            side(-1.0, sum.constant)
        );
        let text =
            if sum.skips_missing { text + ", where a missing part counts as 0" } else { text };
        self.say("sum", &Vec::from_iter(sum.terms.iter().map(|term| term.0)), text);
    }

    fn dependency(&mut self, &Dependency { when, then, example, .. }: &Dependency) {
        let [a, b] = [when, then].map(|at| self.names.attribute(at));
        let (condition, cell) = (self.cell(when, example.0), self.cell(then, example.1));
        self.say(
            "dependency",
            &[when, then],
            format!("{a} decides {b}: where it is {condition}, {b} is {cell}"),
        );
    }

    fn allowed(&self, at: usize, allowed: &Allowed) -> String {
        match *allowed {
            Allowed::Only(ref cells) => self.list(at, cells),
            Allowed::AnyBut(ref cells) => format!("never {}", self.list(at, cells)),
            Allowed::Between(low, high) if low == high => self.cell(at, low),
            Allowed::Between(f64::NEG_INFINITY, high) => format!("at most {}", self.cell(at, high)),
            Allowed::Between(low, f64::INFINITY) => format!("at least {}", self.cell(at, low)),
            Allowed::Between(low, high) => {
                format!("from {} to {}", self.cell(at, low), self.cell(at, high))
            }
        }
    }
}
