//! Turns valid rows of the matrix into cells, copying those that an input row already has.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, Float64Array, RecordBatch, UInt32Array};
use arrow_select::{interleave::interleave, take::take};
use foldhash::HashMap;
use odg_core::{Error as CoreError, Matrix};
use odg_encode::{Feature, Features};

use crate::typing::Quantity;
use crate::{Chunk, Result, Typing};

/// Up to one cell in this many is few.
const FEW_COPIES: usize = 8;

/// The rows of a [`Pool`] that one row was drawn from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Parents {
    pub parent: u32,
    /// The parent again, if there is no partner of the same class.
    pub partner: u32,
}

/// The input rows that new or moved rows are made from.
#[derive(Debug)]
pub(crate) struct Pool {
    batch: RecordBatch,
    pub features: Features,
    /// The encoded rows, if some feature is a category.
    matrix: Vec<f64>,
    /// For each category, the first row with each encoding. Few methods need it.
    examples: Vec<OnceLock<HashMap<Vec<u8>, u32>>>,
}

impl Pool {
    pub fn new(typing: &Typing, batch: RecordBatch) -> Result<Self> {
        let features = typing.features(&Chunk::new(batch.clone(), 0))?;
        let has_categories = typing.feature_columns().any(|(_, column)| column.kind.is_nominal());
        let matrix =
            if has_categories { typing.encoder().encode(&features, None)? } else { Vec::new() };
        let examples = features.columns().iter().map(|_| OnceLock::new()).collect();
        Ok(Self { batch, features, matrix, examples })
    }

    /// The columns of the decoded `points`. A text column of plain floats may be returned as
    /// numbers; [`Typing::spelled`] turns those into text.
    pub fn columns(
        &self,
        typing: &Typing,
        parents: &[Parents],
        points: Matrix<'_, f64>,
    ) -> Result<Vec<ArrayRef>> {
        let (encoder, mut arrays) = (typing.encoder(), vec![None; self.batch.num_columns()]);
        let positions = Vec::from_iter(typing.feature_columns().map(|(at, _)| at));
        for attribute in encoder.attributes() {
            let (span, features) = (&attribute.columns, encoder.features_of(&attribute));
            let (first, at) = (*features.start(), positions[*features.start()]);
            if attribute.is_nominal {
                let donors = self.donors(first, span, parents, points)?;
                for &at in &positions[features] {
                    arrays[at] = Some(take(self.batch.column(at), &donors, None)?);
                }
            } else if let (Feature::Number(known), Some(quantity)) =
                (&self.features.columns()[first], &typing.columns()[at].quantity)
            {
                let (array, stand_in) = (self.batch.column(at), encoder.stand_in(&attribute));
                let values = points.iter().map(|point| point[span.start]);
                arrays[at] = Some(Cells { array, known, quantity, stand_in }.of(parents, values)?);
            }
        }
        let parents = UInt32Array::from_iter_values(parents.iter().map(|of| of.parent));
        let carried =
            |(array, own): (Option<_>, _)| array.map_or_else(|| Ok(take(own, &parents, None)?), Ok);
        arrays
            .into_iter()
            .zip(self.batch.columns().iter().map(AsRef::as_ref))
            .map(carried)
            .collect()
    }

    /// For each point, a row that has its category: the parent or the partner if possible.
    fn donors(
        &self,
        feature: usize,
        span: &Range<usize>,
        parents: &[Parents],
        points: Matrix<'_, f64>,
    ) -> Result<UInt32Array> {
        let encoding = |row: u32| &self.matrix[row as usize * points.columns()..][span.clone()];
        let examples = || {
            let rows = (0..self.batch.num_rows() as u32).rev();
            rows.map(|row| (bytemuck::cast_slice(encoding(row)).to_vec(), row)).collect()
        };
        let donor = |(of, point): (&Parents, &[f64])| {
            let wanted = &point[span.clone()];
            let near = [of.parent, of.partner].into_iter().find(|&row| encoding(row) == wanted);
            let any = || {
                self.examples[feature]
                    .get_or_init(examples)
                    .get(bytemuck::cast_slice(wanted))
                    .copied()
            };
            near.or_else(any).ok_or_else(not_in_class)
        };
        Ok(parents.iter().zip(points.iter()).map(donor).collect::<Result<Vec<_>, _>>()?.into())
    }
}

fn not_in_class() -> CoreError {
    CoreError::part(
        "generator",
        "it says that it copies cells, but drew one that no row of the class has",
    )
}

/// One numeric, boolean or date column of a pool.
struct Cells<'a> {
    array: &'a ArrayRef,
    known: &'a [f64],
    quantity: &'a Quantity,
    /// The value that stands for a missing cell.
    stand_in: Option<f64>,
}

impl Cells<'_> {
    fn of(&self, parents: &[Parents], values: impl Iterator<Item = f64>) -> Result<ArrayRef> {
        let (in_steps, known) = (self.quantity.in_steps(), |row: u32| self.known[row as usize]);
        let first_missing =
            LazyCell::new(|| (0..self.known.len() as u32).find(|&row| known(row).is_nan()));
        // In `rounded`, NaN means that the cell is copied from the row in `sources`.
        let (mut sources, mut rounded, mut copied) =
            (vec![0; parents.len()], Vec::from_iter(values), Vec::new());
        for (row, &Parents { parent, partner }) in parents.iter().enumerate() {
            let value = rounded[row];
            let source = match [parent, partner].into_iter().find(|&row| known(row) == value) {
                None if Some(value) == self.stand_in => {
                    let near = [parent, partner].into_iter().find(|&row| known(row).is_nan());
                    Some(near.or_else(|| *first_missing).ok_or_else(not_in_class)?)
                }
                same => same,
            };
            (sources[row], rounded[row]) =
                source.map_or((parent, in_steps(value)), |source| (source, f64::NAN));
            if rounded[row].is_nan() {
                copied.push(row);
            }
        }
        // Mixing copies in costs more than printing a few cells again.
        if let Some(texts) = self.array.as_string_opt::<i32>()
            && copied.len() <= parents.len() / FEW_COPIES
            && copied
                .iter()
                .map(|&row| sources[row])
                .all(|row| self.quantity.prints_as(known(row), texts.value(row as usize)))
        {
            copied.drain(..).for_each(|row| rounded[row] = known(sources[row]));
        }
        let data_type = self.array.data_type();
        if !self.quantity.imitates() && copied.is_empty() {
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
