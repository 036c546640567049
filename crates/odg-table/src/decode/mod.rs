//! From points in the matrix back to rows of valid cells.

pub(crate) mod edit;
mod pool;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray, UInt32Array};
use arrow_cast::{CastOptions, cast, cast_with_options};
use arrow_select::take::take;
use foldhash::HashMap;
use odg::Origin;
use odg::stream::{Drawn, Plan};
use odg_core::{Error as CoreError, Matrix, Seed};
use odg_encode::Features;

use self::pool::{Lineage, Pool};
use crate::cell::text::is_text;
use crate::declared::Purpose;
use crate::piece::{Cells, Piece};
use crate::{Provenance, Result, Typing};

/// Decodes drawn points into cells, using the input rows that they were drawn from.
#[derive(Debug)]
pub(crate) struct RowDecoder {
    pool: Pool,
    /// For an input row, its position in the pool and its class.
    members: HashMap<u64, (u32, u32)>,
    seed: Seed,
}

impl RowDecoder {
    /// `members` has the position in the input and the class of each row of `cells`.
    pub fn new(
        typing: &Typing,
        cells: RecordBatch,
        members: &[(u64, u32)],
        seed: Seed,
    ) -> Result<Self> {
        let members = members.iter().zip(0..).map(|(&(row, class), at)| (row, (at, class)));
        let pool = Pool::new(typing, cells, true)?;
        Ok(Self { pool, members: members.collect(), seed: seed.named("new cells") })
    }

    pub fn features(&self) -> &Features {
        &self.pool.features
    }

    /// A decoder in which each parent's cells are replaced by those of its donors in `plan`.
    pub fn with_donations(&self, typing: &Typing, plan: &Plan<f64>) -> Result<Self> {
        let (encoder, batch) = (typing.encoder(), &self.pool.batch);
        let attributes = encoder.attributes(self.features(), Some(&[]))?;
        let mut donors = vec![None; attributes.len()];
        for donation in plan.patch().donations() {
            let unknown =
                || CoreError::part("generator", "it donated an attribute that is not there");
            let donors = donors.get_mut(donation.attribute as usize).ok_or_else(unknown)?;
            let donors = donors.get_or_insert_with(|| Vec::from_iter(0..batch.num_rows() as u32));
            if let Some(&(parent, _)) = self.members.get(&plan.number(donation.parent)) {
                donors[parent as usize] = self.position(typing, plan.number(donation.donor))?;
            }
        }
        let donors = Vec::from_iter(donors.into_iter().map(|rows| rows.map(UInt32Array::from)));
        let mut columns = batch.columns().to_vec();
        for ((at, _), span) in typing.feature_columns().zip(encoder.spans()) {
            let attribute = attributes.partition_point(|other| other.columns.end <= span.start);
            if let Some(donors) = &donors[attribute] {
                columns[at] = take(&columns[at], donors, None)?;
            }
        }
        let pool = Pool::new(typing, RecordBatch::try_new(batch.schema(), columns)?, false)?;
        Ok(Self { pool, members: self.members.clone(), seed: self.seed })
    }

    fn position(&self, typing: &Typing, row: u64) -> Result<u32> {
        let unknown = || CoreError::NoSuchRow { row: row as usize, rows: typing.rows() as usize };
        Ok(self.members.get(&row).ok_or_else(unknown)?.0)
    }

    /// The cells of the new rows from number `first` on.
    pub fn decode(&self, typing: &Typing, first: u64, drawn: Drawn<'_, f64>) -> Result<Piece> {
        let provenance = Vec::from_iter(drawn.rows.iter().map(|row| Provenance {
            origin: Origin::Synthetic,
            class: row.class,
            parent: row.parent,
            partner: row.partner,
        }));
        let points = Matrix::new(&drawn.values, typing.encoder().width())?;
        let lineage = |(number, row): (u64, &Provenance)| {
            let parent = self.position(typing, row.parent)?;
            let partner = row.partner.and_then(|partner| self.members.get(&partner));
            let partner = partner.filter(|of| of.1 == row.class).map_or(parent, |of| of.0);
            Ok(Lineage { parent, partner, seed: self.seed.child(number) })
        };
        let lineages = (first..).zip(&provenance).map(lineage).collect::<Result<Vec<_>>>()?;
        let mut columns = self.pool.columns(typing, &lineages, points)?;
        respell_label(typing, &mut columns, &provenance)?;
        renumber(typing, &mut columns, first)?;
        Ok(Piece { cells: Cells::Columns(columns), provenance })
    }
}

/// Gives new rows their class's usual spelling, such as `Yes`, even if the parent has `yes `.
fn respell_label(
    typing: &Typing,
    columns: &mut [ArrayRef],
    provenance: &[Provenance],
) -> Result<()> {
    let has_variants = typing.classes().iter().any(|class| !class.variants.is_empty());
    let label = typing.label().map(|label| &mut columns[label.column]);
    if let Some(label) = label.filter(|label| has_variants && is_text(label.data_type())) {
        let names = provenance.iter().map(|row| &typing.classes()[row.class as usize].spelling);
        *label = cast(&StringArray::from_iter_values(names), label.data_type())?;
    }
    Ok(())
}

/// Gives new rows fresh index labels, counting on from the highest. Rows that shared an index label
/// would be joined and dropped together.
fn renumber(typing: &Typing, columns: &mut [ArrayRef], first: u64) -> Result<()> {
    for ((array, column), declared) in
        columns.iter_mut().zip(typing.columns()).zip(&typing.header().declarations)
    {
        if let (Purpose::RowLabels, Some(labels)) = (declared.purpose, &column.quantity) {
            let next = (labels.range().1 as i64 + 1).saturating_add_unsigned(first);
            let fresh = Int64Array::from_iter_values((next..).take(array.len()));
            let exactly = CastOptions { safe: false, ..CastOptions::default() };
            *array = cast_with_options(&fresh, array.data_type(), &exactly)?;
        }
    }
    Ok(())
}
