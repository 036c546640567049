//! From points in the matrix back to rows of cells.

pub(crate) mod edit;
mod pool;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use arrow_cast::{CastOptions, cast, cast_with_options};
use foldhash::HashMap;
use odg::Origin;
use odg::stream::Drawn;
use odg_core::{Error as CoreError, Matrix};
use odg_encode::Features;

use self::pool::{Parents, Pool};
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
}

impl RowDecoder {
    /// `members` has the position in the input and the class of each row of `cells`.
    pub fn new(typing: &Typing, cells: RecordBatch, members: &[(u64, u32)]) -> Result<Self> {
        let members = members.iter().zip(0..).map(|(&(row, class), at)| (row, (at, class)));
        Ok(Self { pool: Pool::new(typing, cells)?, members: members.collect() })
    }

    pub fn features(&self) -> &Features {
        &self.pool.features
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
        let parents = |row: &Provenance| {
            let parent = self.position(typing, row.parent)?;
            let partner = row.partner.and_then(|partner| self.members.get(&partner));
            let partner = partner.filter(|of| of.1 == row.class).map_or(parent, |of| of.0);
            Ok(Parents { parent, partner })
        };
        let parents = provenance.iter().map(parents).collect::<Result<Vec<_>>>()?;
        let mut columns = self.pool.columns(typing, &parents, points)?;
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
