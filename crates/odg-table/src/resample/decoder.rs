//! New rows: from drawn points and their provenance to valid cells.

use arrow_array::{ArrayRef, Int64Array, StringArray};
use arrow_cast::{CastOptions, cast, cast_with_options};
use foldhash::HashMap;
use odg_core::{Error as CoreError, Matrix, Seed};

use super::pool::{Lineage, Pool};
use crate::cell::text::is_text;
use crate::declared::Purpose;
use crate::piece::{Cells, Piece};
use crate::{Provenance, Result, Typing};

/// The input rows that new ones may take cells from.
#[derive(Debug)]
pub(crate) struct RowDecoder {
    pool: Pool,
    /// For an input row, its position in the pool and its class.
    members: HashMap<u64, (u32, u32)>,
    seed: Seed,
}

impl RowDecoder {
    /// `members` are the pool's rows: the position of each in the input, and its class.
    pub fn new(pool: Pool, members: impl Iterator<Item = (u64, u32)>, seed: Seed) -> Self {
        let members = members.zip(0..).map(|((row, class), position)| (row, (position, class)));
        Self { pool, members: members.collect(), seed: seed.named("new cells") }
    }

    /// The new rows from number `first` on. Without `points` each is a copy of its parent.
    pub fn rows(
        &self,
        typing: &Typing,
        first: u64,
        provenance: Vec<Provenance>,
        points: Option<Matrix<'_, f64>>,
    ) -> Result<Piece> {
        let lineage = |(number, row): (u64, &Provenance)| {
            let unknown =
                || CoreError::NoSuchRow { row: row.parent as usize, rows: typing.rows() as usize };
            let &(parent, _) = self.members.get(&row.parent).ok_or_else(unknown)?;
            let partner = row.partner.and_then(|partner| self.members.get(&partner));
            let partner = partner
                .filter(|(_, class)| *class == row.class)
                .map_or(parent, |partner| partner.0);
            Ok(Lineage { parent, partner, seed: self.seed.child(number) })
        };
        let lineages = (first..).zip(&provenance).map(lineage).collect::<Result<Vec<_>>>()?;
        let mut columns = self.pool.columns(typing, &lineages, points)?;
        respell_label(typing, &mut columns, &provenance)?;
        number_on(typing, &mut columns, first)?;
        Ok(Piece { cells: Cells::Columns(columns), provenance })
    }
}

/// A parent's `yes ` must not multiply where the class is usually spelled `Yes`.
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

/// Rows that shared a label would be joined and dropped together, so new ones count on from the
/// highest.
fn number_on(typing: &Typing, columns: &mut [ArrayRef], first: u64) -> Result<()> {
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
