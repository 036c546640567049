//! The columns of a text file in the types that a typed format should store them in.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema, TimeUnit};

use super::{Column, Plan, Quantity};
use crate::Result;
use crate::cell::moment::MICROS_PER_DAY;
use crate::cell::text::{strings, trimmed};
use crate::cell::{Notation, typed};

impl Plan {
    /// The rows of a text file with typed columns. Those of any other table are typed already.
    pub(crate) fn typed(&self, batch: RecordBatch) -> Result<RecordBatch> {
        if self.header.layout.is_none() {
            return Ok(batch);
        }
        let arrays =
            self.columns.iter().zip(batch.columns()).map(|(column, array)| convert(column, array));
        let arrays = arrays.collect::<Result<Vec<_>>>()?;
        let field = |(column, array): (&Column, &ArrayRef)| {
            Field::new(&column.name, array.data_type().clone(), true)
        };
        let fields = Vec::from_iter(self.columns.iter().zip(&arrays).map(field));
        Ok(RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)?)
    }
}

fn convert(column: &Column, array: &ArrayRef) -> Result<ArrayRef> {
    let Some((quantity, data_type)) =
        column.quantity.as_ref().and_then(|q| Some((q, stored_type(q)?)))
    else {
        let texts = strings(array)?;
        return Ok(Arc::new(StringArray::from_iter(
            trimmed(&texts).map(|cell| (!cell.is_empty()).then_some(cell)),
        )));
    };
    let per_tick = if data_type == DataType::Date32 { MICROS_PER_DAY as f64 } else { 1.0 };
    let ticks =
        quantity.ticks(array)?.into_iter().map(|tick| (!tick.is_nan()).then_some(tick / per_tick));
    typed::from_ticks(Float64Array::from_iter(ticks), &data_type)
}

fn stored_type(quantity: &Quantity) -> Option<DataType> {
    let spelling = quantity.spelling.as_ref()?;
    let is_yes_or_no = |word: &String| matches!(word.len(), 2 | 3);
    Some(match spelling.notation {
        Notation::Number(_) if quantity.step.is_some() && !spelling.pointed => DataType::Int64,
        Notation::Number(_) => DataType::Float64,
        Notation::Boolean if spelling.words.iter().any(is_yes_or_no) => return None,
        Notation::Boolean => DataType::Boolean,
        Notation::Moment(_) if spelling.style.not_timestamp => return None,
        Notation::Moment(_) if quantity.step == Some(MICROS_PER_DAY) => DataType::Date32,
        Notation::Moment(_) => DataType::Timestamp(TimeUnit::Microsecond, None),
    })
}
