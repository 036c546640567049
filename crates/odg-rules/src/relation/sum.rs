use odg_core::{EVIDENCE, Seed, parallel, sum_columns};

use super::REACH;
use crate::column::Column;
use crate::layout::MISSING;
use crate::variable::Variable;

/// Sums are proposed from at most this many rows, and then checked on all.
const PROPOSING_ROWS: usize = 2048;
/// A column is a linear function of others if they leave less than this share of its variance.
const UNEXPLAINED: f64 = 1e-11;
/// The relative error of a sum of `f64`s that were saved with 15 digits.
const LEAST_TOLERANCE: f64 = 1e-13;

/// The relative error of a weight that is fitted to the rows.
const WEIGHT_ERROR: f64 = 1e-4;
/// Columns that are seldom present together are searched in up to this many groups.
const MOST_GROUPS: usize = 4;

/// Some numbers, each added or subtracted, always give the same result. A term may be in another
/// unit, and then has a round factor such as 60.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sum {
    /// Each attribute with its factor. The first is the total, whose factor is 1.
    pub terms: Vec<(usize, f64)>,
    pub constant: f64,
    /// Whether a missing part counts as zero. Otherwise the sum says nothing of its row.
    pub skips_missing: bool,
    tolerance: f64,
}

impl Sum {
    /// By how much `cells` exceed the constant, unless that is within rounding or unknown.
    #[inline(always)]
    pub fn excess(&self, cell: impl Fn(usize) -> f64) -> Option<f64> {
        let (mut sum, mut size) = (-self.constant, self.constant.abs());
        for (nth, &(attribute, factor)) in self.terms.iter().enumerate() {
            let cell = cell(attribute);
            if cell != MISSING || !self.skips_missing || nth == 0 {
                (sum, size) = (sum + factor * cell, size + (factor * cell).abs());
            }
        }
        (sum.abs() > self.tolerance * size).then_some(sum)
    }

    pub(super) fn find(variables: &[Variable], columns: &[Option<Column>]) -> Vec<Self> {
        let varies = |&at: &usize| !variables[at].is_nominal && variables[at].values.len() > 1;
        let numbers = Vec::from_iter((0..variables.len()).filter(varies));
        let rows = variables.first().map_or(0, |first| first.cells.len());
        // With no more rows than columns, any column is a linear function of the others.
        let blocks = numbers.chunks(REACH.min(rows / 2).max(1));
        let found = parallel::map(blocks, numbers.len() * rows * 8, |block| {
            let (mut proposals, mut waiting) = (Vec::new(), block.to_vec());
            for _ in 0..MOST_GROUPS {
                let group = complete_columns(block, &mut waiting, variables);
                let new = Vec::from_iter(
                    propose(group, columns).into_iter().filter(|terms| !proposals.contains(terms)),
                );
                proposals.extend(new);
                if waiting.is_empty() {
                    break;
                }
            }
            Vec::from_iter(
                proposals.into_iter().filter_map(|terms| Self::checked(terms, variables, columns)),
            )
        });
        found.concat()
    }

    /// The sum of these terms, if it holds in every row and not by accident.
    fn checked(
        terms: Vec<(usize, f64)>,
        variables: &[Variable],
        columns: &[Option<Column>],
    ) -> Option<Self> {
        let bits =
            terms.iter().filter_map(|&(at, _)| columns[at].as_ref()).map(Column::bits).min()?;
        let (total, count) = (terms[0].0, variables[terms[0].0].cells.len());
        let is_complete =
            |&row: &usize| terms.iter().all(|&(at, _)| variables[at].cells[row] != MISSING);
        let rows = Vec::from_iter((0..count).filter(is_complete));
        let mut sum = Self {
            terms,
            constant: 0.0,
            skips_missing: false,
            tolerance: 0.5f64.powi(bits as i32 - 1).max(LEAST_TOLERANCE),
        };
        let first = *rows.first()?;
        let constant = sum.excess(|at| variables[at].cells[first]).unwrap_or(0.0);
        let holds = |sum: &Self| {
            rows.iter().all(|&row| sum.excess(|at| variables[at].cells[row]).is_none())
        };
        // The roundest constant that fits is free of the first row's rounding error.
        [2, 5, 11, 16].into_iter().find(|&digits| {
            sum.constant = to_digits(constant, digits);
            holds(&sum)
        })?;
        let skipping = Self { skips_missing: true, ..sum.clone() };
        let is_whole = |row: usize| skipping.excess(|at| variables[at].cells[row]).is_none();
        let has_blank_parts = variables[total].present() > rows.len();
        sum.skips_missing = has_blank_parts && (0..count).all(is_whole);
        let breaks_with_another_total = |&&row: &&usize| {
            let other = rows[(Seed(0).child(row as u64).0 % rows.len() as u64) as usize];
            sum.excess(|at| variables[at].cells[if at == total { other } else { row }]).is_some()
        };
        (rows.iter().filter(breaks_with_another_total).count() as f64 >= EVIDENCE).then_some(sum)
    }
}

/// A column's deviations from its mean, as a vector of length 1, and the length that they had.
struct Deviations {
    attribute: usize,
    unit: Vec<f64>,
    length: f64,
}

/// The terms of each linear relation among some columns whose factors are all round.
///
/// This is a Cholesky factorisation of their correlations that sets dependent columns aside. The
/// columns go by rising spread, so a total comes after its parts. Those with no precision go last,
/// as they are the likeliest to have been computed.
fn propose(mut columns: Vec<Deviations>, rules: &[Option<Column>]) -> Vec<Vec<(usize, f64)>> {
    let is_exact =
        |column: &Deviations| rules[column.attribute].as_ref().is_some_and(|of| of.grid.is_some());
    columns.sort_by(|a, b| is_exact(b).cmp(&is_exact(a)).then(a.length.total_cmp(&b.length)));
    let (mut basis, mut factor) = (Vec::<&Deviations>::new(), Vec::<Vec<f64>>::new());
    let mut proposals = Vec::new();
    for column in &columns {
        let mut row = Vec::with_capacity(basis.len() + 1);
        for (earlier, lower) in basis.iter().zip(&factor) {
            let (known, pivot) = lower.split_at(row.len());
            row.push((dot(&column.unit, &earlier.unit) - dot(known, &row)) / pivot[0]);
        }
        let unexplained = 1.0 - dot(&row, &row);
        if unexplained > UNEXPLAINED {
            row.push(unexplained.sqrt());
            basis.push(column);
            factor.push(row);
            continue;
        }
        let mut terms = vec![Some((column.attribute, 1.0))];
        for (at, lower) in factor.iter().enumerate().rev() {
            let weight = row[at] / lower[at];
            row[..at].iter_mut().zip(lower).for_each(|(rest, lower)| *rest -= weight * lower);
            let fitted = -weight * column.length / basis[at].length;
            if (fitted.abs() - 1.0).abs() < 0.05 && weight.abs() < 0.01 {
                // A part that is tiny beside the total has a less exact weight.
                terms.push(Some((basis[at].attribute, fitted.signum())));
            } else if weight.abs() > WEIGHT_ERROR / 10.0 {
                terms.push(round_factor(fitted).map(|factor| (basis[at].attribute, factor)));
            }
        }
        if let Some(mut terms) =
            terms.into_iter().collect::<Option<Vec<_>>>().filter(|terms| terms.len() > 1)
        {
            terms[1..].sort_by_key(|&(attribute, _)| attribute);
            proposals.push(terms);
        }
    }
    proposals
}

/// The number near `fitted` that has, or whose reciprocal has, at most three significant digits.
fn round_factor(fitted: f64) -> Option<f64> {
    let candidates = (0..3)
        .flat_map(|digits| [to_digits(fitted, digits), 1.0 / to_digits(1.0 / fitted, digits)]);
    candidates.into_iter().find(|factor| (factor / fitted - 1.0).abs() < WEIGHT_ERROR)
}

/// Rounds to this many digits after the first.
fn to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.digits$e}").parse().unwrap_or(value)
}

/// The attributes that vary, in rows where none is missing. Any is left out if too few rows would
/// remain. Those that are `waiting` go first, and stop waiting if they are taken.
fn complete_columns(
    attributes: &[usize],
    waiting: &mut Vec<usize>,
    variables: &[Variable],
) -> Vec<Deviations> {
    let mut attributes = attributes.to_vec();
    attributes.sort_by_key(|at| (!waiting.contains(at), variables[*at].missing));
    let (mut rows, enough) =
        (Vec::from_iter(0..variables[attributes[0]].cells.len()), 2 * attributes.len());
    attributes.retain(|&at| {
        let present = || rows.iter().copied().filter(|&row| variables[at].cells[row] != MISSING);
        let is_kept = variables[at].missing == 0 || present().count() >= enough + EVIDENCE as usize;
        if is_kept && variables[at].missing > 0 {
            rows = present().collect();
        }
        is_kept
    });
    waiting.retain(|at| {
        !attributes.contains(at) && variables[*at].present() >= enough + EVIDENCE as usize
    });
    let rows = Vec::from_iter(rows.iter().step_by(rows.len().div_ceil(PROPOSING_ROWS).max(1)));
    let deviations = |attribute: usize| {
        let Variable { cells, values, .. } = &variables[attribute];
        // Scaling first keeps the squares within range.
        let (low, width) = (values[0], values[values.len() - 1] - values[0]);
        let mut unit = Vec::from_iter(rows.iter().map(|&&row| (cells[row] - low) / width));
        let (first, mean) = (*unit.first()?, unit.iter().sum::<f64>() / rows.len() as f64);
        unit.iter().any(|&value| value != first).then_some(())?;
        unit.iter_mut().for_each(|value| *value -= mean);
        let length = dot(&unit, &unit).sqrt();
        unit.iter_mut().for_each(|value| *value /= length);
        Some(Deviations { attribute, unit, length: length * width })
    };
    attributes.into_iter().filter_map(deviations).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_columns(a, b, b, b, |a, b, _, _| a * b)
}
