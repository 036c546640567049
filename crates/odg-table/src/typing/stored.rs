//! Converts output columns to the types that a caller or a typed file format expects.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};

use super::{Column, Quantity, Typing};
use crate::Result;
use crate::cell::moment::MICROS_PER_DAY;
use crate::cell::text::{strings, trimmed};
use crate::cell::words::Gaps;
use crate::cell::{Notation, typed};

impl Typing {
    /// The rows in the input's types: floats that belong in a text column are formatted as text.
    pub(crate) fn spelled(&self, arrays: Vec<ArrayRef>) -> Result<RecordBatch> {
        let schema = &self.header.schema;
        let spell =
            |((column, field), array): ((&Column, &FieldRef), ArrayRef)| match &column.quantity {
                Some(quantity) if quantity.is_plain_float() && array.data_type().is_floating() => {
                    quantity.cells(typed::ticks(&array)?, field.data_type(), None)
                }
                _ => Ok(array),
            };
        let arrays = self.columns.iter().zip(schema.fields()).zip(arrays).map(spell);
        Ok(RecordBatch::try_new(schema.clone(), arrays.collect::<Result<_>>()?)?)
    }

    /// The rows of a text file with typed columns. Those of any other table are typed already.
    pub(crate) fn typed(&self, arrays: Vec<ArrayRef>) -> Result<RecordBatch> {
        if self.header.layout.is_none() {
            return self.spelled(arrays);
        }
        let arrays = self.columns.iter().zip(&arrays).map(|(column, array)| convert(column, array));
        let arrays = arrays.collect::<Result<Vec<_>>>()?;
        let field = |(column, array): (&Column, &ArrayRef)| {
            Field::new(&column.name, array.data_type().clone(), true)
        };
        let fields = Vec::from_iter(self.columns.iter().zip(&arrays).map(field));
        Ok(RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)?)
    }
}

fn convert(column: &Column, array: &ArrayRef) -> Result<ArrayRef> {
    if array.data_type().is_floating() {
        return Ok(array.clone());
    }
    let Some((quantity, data_type)) =
        column.quantity.as_ref().and_then(|q| Some((q, stored_type(q)?)))
    else {
        // A word such as `none` may be a level after all, so only what is surely missing is null.
        let gaps = if column.rules.gaps == Gaps::Marks { Gaps::Marks } else { Gaps::Empty };
        let texts = strings(array)?;
        return Ok(Arc::new(StringArray::from_iter(
            trimmed(&texts).map(|cell| (!gaps.is_missing(cell)).then_some(cell)),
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
        _ if spelling.style.not_timestamp => return None,
        _ if quantity.step == Some(MICROS_PER_DAY) => DataType::Date32,
        _ => DataType::Timestamp(TimeUnit::Microsecond, None),
    })
}
