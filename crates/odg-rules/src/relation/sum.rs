use odg_core::{EVIDENCE, Seed, parallel, sum_columns};

use super::REACH;
use crate::column::Column;
use crate::layout::MISSING;
use crate::variable::Variable;

/// Sums are proposed from at most this many rows, and then checked on all.
const PROPOSING_ROWS: usize = 2048;
/// A column is a linear function of others if they leave less than this share of its variance.
const UNEXPLAINED: f64 = 1e-9;
/// The relative error of a sum of `f64`s that were saved with 15 digits.
const LEAST_TOLERANCE: f64 = 1e-13;

/// Some numbers, each added or subtracted, always give the same result.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sum {
    /// Each attribute with its sign. The first is the total, whose sign is 1.
    pub terms: Vec<(usize, f64)>,
    pub constant: f64,
    tolerance: f64,
}

impl Sum {
    /// By how much `cells` exceed the constant, unless that is within rounding or one is missing.
    #[inline(always)]
    pub fn excess(&self, cell: impl Fn(usize) -> f64) -> Option<f64> {
        let (mut sum, mut size) = (-self.constant, self.constant.abs());
        for &(attribute, sign) in &self.terms {
            (sum, size) = (sum + sign * cell(attribute), size + cell(attribute).abs());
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
            let sum = |terms| Self::checked(terms, variables, columns);
            Vec::from_iter(propose(block, variables).into_iter().filter_map(sum))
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
            tolerance: 0.5f64.powi(bits as i32 - 1).max(LEAST_TOLERANCE),
        };
        let first = *rows.first()?;
        let constant = sum.excess(|at| variables[at].cells[first]).unwrap_or(0.0);
        let holds = |sum: &Self| {
            rows.iter().all(|&row| sum.excess(|at| variables[at].cells[row]).is_none())
        };
        // The roundest constant that fits is free of the first row's rounding error.
        [2, 5, 11, 16].into_iter().find(|&digits| {
            sum.constant = format!("{constant:.digits$e}").parse().unwrap_or(constant);
            holds(&sum)
        })?;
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

/// The terms of each linear relation among `attributes` whose coefficients are all 1 or -1.
///
/// This is a Cholesky factorisation of their correlations that sets dependent columns aside. The
/// columns go by rising spread, so a total comes after its parts.
fn propose(attributes: &[usize], variables: &[Variable]) -> Vec<Vec<(usize, f64)>> {
    let mut columns = complete_columns(attributes, variables);
    columns.sort_by(|a, b| a.length.total_cmp(&b.length));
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
        let mut terms = vec![(column.attribute, 1.0)];
        for (at, lower) in factor.iter().enumerate().rev() {
            let weight = row[at] / lower[at];
            row[..at].iter_mut().zip(lower).for_each(|(rest, lower)| *rest -= weight * lower);
            terms.push((basis[at].attribute, -(weight * column.length / basis[at].length).round()));
        }
        terms.retain(|&(_, sign)| sign != 0.0);
        terms[1..].sort_by_key(|&(attribute, _)| attribute);
        proposals.extend(
            (terms.len() > 1 && terms.iter().all(|term| term.1.abs() == 1.0)).then_some(terms),
        );
    }
    proposals
}

/// The attributes that vary, in rows where none is missing. Those with most gaps are left out if
/// too few rows would remain.
fn complete_columns(attributes: &[usize], variables: &[Variable]) -> Vec<Deviations> {
    let mut attributes = attributes.to_vec();
    attributes.sort_by_key(|&at| variables[at].missing);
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
