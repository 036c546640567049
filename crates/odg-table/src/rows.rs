use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use arrow_schema::{Field, Schema};
use odg::Origin;
use odg_core::param::Choice;

use crate::cell::text::Spellings;
use crate::cell::words::is_any;
use crate::profiler::{PROVENANCE, name};
use crate::{Error, Result, Table};

/// Where a row of the output comes from. Rows are positions in the input, counting from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Provenance {
    /// How it came about.
    pub origin: Origin,
    /// The number of its class.
    pub class: u32,
    /// The row itself or, for a new one, the row that it was drawn from.
    pub parent: u64,
    /// The row that a new one was drawn towards.
    pub partner: Option<u64>,
}

impl Provenance {
    /// The columns `_origin`, `_parent` and `_partner`.
    pub(crate) fn columns(rows: &[Self]) -> [ArrayRef; 3] {
        let partner = |row: &Self| row.partner.map(|partner| partner as i64);
        [
            Arc::new(StringArray::from_iter_values(rows.iter().map(|row| row.origin.name()))),
            Arc::new(Int64Array::from_iter_values(rows.iter().map(|row| row.parent as i64))),
            Arc::new(Int64Array::from_iter(rows.iter().map(partner))),
        ]
    }
}

/// Consecutive rows of the output.
#[derive(Debug, Clone)]
pub struct Rows {
    /// The cells, in the input's columns and types.
    pub batch: RecordBatch,
    /// Where each row comes from.
    pub provenance: Vec<Provenance>,
}

impl Rows {
    /// The cells, followed by the columns `_origin`, `_parent` and `_partner`.
    pub fn with_provenance(&self) -> Result<RecordBatch> {
        let schema = self.batch.schema();
        if let Some(field) = schema.fields().iter().find(|field| PROVENANCE.contains(&name(field)))
        {
            let problem = "is in the input already, so provenance cannot be added".into();
            return Err(Error::Column { column: field.name().clone(), problem });
        }
        let added = Provenance::columns(&self.provenance);
        let field = |(name, array): (&&str, &ArrayRef)| {
            Arc::new(Field::new(*name, array.data_type().clone(), true))
        };
        let fields =
            schema.fields().iter().cloned().chain(PROVENANCE.iter().zip(&added).map(field));
        let schema = Schema::new_with_metadata(Vec::from_iter(fields), schema.metadata().clone());
        Ok(RecordBatch::try_new(Arc::new(schema), [self.batch.columns(), &added].concat())?)
    }
}

impl Table {
    /// Refuses a table whose `_origin` column shows made-up rows, as no model can be tested on it.
    pub fn check_original(&self) -> Result<()> {
        let mut fields = self.header().schema.fields().iter();
        let Some(column) = fields.position(|field| name(field) == PROVENANCE[0]) else {
            return Ok(());
        };
        let (made_up, mut rows) = ([Origin::Synthetic.name(), Origin::Moved.name()], 0);
        for chunk in self.chunks() {
            let cells = Spellings::of(&chunk.column(column))?.map(|cell| is_any(cell, &made_up));
            rows += cells.into_iter().map(u64::from).sum::<u64>();
        }
        if rows > 0 { Err(Error::Resampled { rows }) } else { Ok(()) }
    }
}
