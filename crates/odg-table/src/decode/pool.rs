//! Turns drawn points into valid rows, with the help of the rows that they were drawn from.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, UInt32Array};
use arrow_select::{interleave::interleave, take::take};
use odg_core::{Matrix, Seed};
use odg_encode::{Feature, Features};

use crate::typing::Quantity;
use crate::{Chunk, Result, Typing};

/// The rows of a [`Pool`] that one point was drawn from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lineage {
    pub parent: u32,
    /// The parent again, if there is no partner of the same class.
    pub partner: u32,
    /// Seeds the random rounding of the row's cells.
    pub seed: Seed,
}

/// The input rows that new or moved rows are made from.
#[derive(Debug)]
pub(crate) struct Pool {
    pub batch: RecordBatch,
    pub features: Features,
    matrix: Vec<f64>,
    /// Whether a new row may take its levels from its partner.
    partners_donate: bool,
}

impl Pool {
    pub fn new(typing: &Typing, batch: RecordBatch, partners_donate: bool) -> Result<Self> {
        let features = typing.features(&Chunk::new(batch.clone(), 0))?;
        let donates =
            |(_, column): (_, &crate::Column)| column.kind.is_nominal() || column.missing > 0;
        let partners_donate = partners_donate && typing.feature_columns().any(donates);
        let matrix =
            if partners_donate { typing.encoder().encode(&features, None)? } else { Vec::new() };
        Ok(Self { batch, features, matrix, partners_donate })
    }

    /// The columns of the decoded `points`. A text column of plain floats may be returned as
    /// numbers; [`Typing::spelled`] turns those into text.
    pub fn columns(
        &self,
        typing: &Typing,
        lineages: &[Lineage],
        points: Matrix<'_, f64>,
    ) -> Result<Vec<ArrayRef>> {
        let parents = UInt32Array::from_iter_values(lineages.iter().map(|lineage| lineage.parent));
        let donors = match self.partners_donate {
            true => self.donors(typing, lineages, points),
            false => parents.clone(),
        };
        let mut features = self.features.columns().iter().zip(typing.encoder().spans());
        let mut arrays = Vec::new();
        for (position, (column, array)) in
            typing.columns().iter().zip(self.batch.columns()).enumerate()
        {
            let feature = column.kind.is_feature().then(|| features.next()).flatten();
            arrays.push(match (feature, &column.quantity) {
                (Some(_), ..) if column.kind.is_nominal() => take(array, &donors, None)?,
                (Some((Feature::Number(known), span)), Some(quantity)) => {
                    let drawn = points.iter().map(|point| point[span.start]);
                    let cells =
                        Cells { array, known, quantity, position, gaps: column.missing > 0 };
                    cells.draw(lineages, donors.values(), drawn)?
                }
                _ => take(array, &parents, None)?,
            });
        }
        Ok(arrays)
    }

    /// For each point, whichever of its parent and partner is nearer over the nominal columns. The
    /// other columns break ties.
    fn donors(
        &self,
        typing: &Typing,
        lineages: &[Lineage],
        points: Matrix<'_, f64>,
    ) -> UInt32Array {
        let encoder = typing.encoder();
        let spans = typing.feature_columns().zip(encoder.spans());
        let (nominal, others): (Vec<_>, Vec<_>) =
            spans.partition(|((_, column), _)| column.kind.is_nominal());
        let [nominal, others] = [nominal, others]
            .map(|spans| Vec::from_iter(spans.into_iter().map(|(_, span)| span.clone())));
        let widths = Vec::from_iter(encoder.ranges().widths());
        let row = |row: u32| &self.matrix[row as usize * widths.len()..][..widths.len()];
        let donor = |(lineage, point): (&Lineage, &[f64])| {
            let (parent, partner) = (row(lineage.parent), row(lineage.partner));
            let lean = |spans: &[Range<usize>]| -> f64 {
                let differing =
                    spans.iter().cloned().flatten().filter(|&at| parent[at] != partner[at]);
                let gap = |at: usize, from: &[f64]| ((point[at] - from[at]) / widths[at]).powi(2);
                differing.map(|at| gap(at, parent) - gap(at, partner)).sum()
            };
            let lean =
                Some(lean(&nominal)).filter(|&lean| lean != 0.0).unwrap_or_else(|| lean(&others));
            if lean > 0.0 { lineage.partner } else { lineage.parent }
        };
        UInt32Array::from_iter_values(lineages.iter().zip(points.iter()).map(donor))
    }
}

/// One numeric, boolean or date column of a pool.
struct Cells<'a> {
    array: &'a ArrayRef,
    known: &'a [f64],
    quantity: &'a Quantity,
    position: usize,
    gaps: bool,
}

impl Cells<'_> {
    fn draw(
        &self,
        lineages: &[Lineage],
        donors: &[u32],
        drawn: impl Iterator<Item = f64>,
    ) -> Result<ArrayRef> {
        let round = self.quantity.rounder();
        let known = |row: u32| self.known[row as usize];
        // In `rounded`, NaN means that the cell is copied from the row in `sources`.
        let (mut sources, mut rounded) = (donors.to_vec(), Vec::from_iter(drawn));
        for ((source, value), lineage) in sources.iter_mut().zip(&mut rounded).zip(lineages) {
            // A value drawn from an imputed cell is meaningless, so copy the donor's cell instead.
            if self.gaps && (known(lineage.parent).is_nan() || known(lineage.partner).is_nan()) {
                *value = f64::NAN;
            } else if *value == known(lineage.parent) {
                (*source, *value) = (lineage.parent, f64::NAN);
            } else {
                let chance = Seed(lineage.seed.0.wrapping_add(self.position as u64));
                (*source, *value) = (lineage.parent, round(*value, chance));
            }
        }
        let data_type = self.array.data_type();
        if !self.quantity.imitates() && !rounded.iter().any(|value| value.is_nan()) {
            return match self.quantity.is_plain_float() {
                true => Ok(Arc::new(Float64Array::from(rounded))),
                false => self.quantity.cells(rounded, data_type, None),
            };
        }
        let copies = take(self.array, &UInt32Array::from(sources), None)?;
        let picks = Vec::from_iter(
            rounded.iter().enumerate().map(|(row, value)| (usize::from(value.is_nan()), row)),
        );
        let fresh = self.quantity.cells(rounded, data_type, Some(&copies))?;
        Ok(interleave(&[&fresh, &copies], &picks)?)
    }
}
