//! Arrow's numeric and temporal types as `f64` ticks: the stored number, whatever its unit.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, Float64Array, Int64Array, make_array};
use arrow_cast::cast;
use arrow_schema::{DataType, TimeUnit};

use crate::Result;

/// Whether values of this type are quantities.
pub(crate) fn is_quantity(data_type: &DataType) -> bool {
    data_type.is_numeric() || is_time(data_type) || *data_type == DataType::Boolean
}

pub(crate) fn is_time(data_type: &DataType) -> bool {
    data_type.is_temporal() && !matches!(data_type, DataType::Interval(_))
}

/// The ticks in one unit of distance, which is a day for dates and times.
pub(crate) fn ticks_per_unit(data_type: &DataType) -> f64 {
    use DataType::*;
    match data_type {
        Decimal32(_, scale) | Decimal64(_, scale) | Decimal128(_, scale) | Decimal256(_, scale) => {
            10f64.powi((*scale).into())
        }
        Date64 => 864e5,
        Timestamp(unit, _) | Time32(unit) | Time64(unit) | Duration(unit) => match unit {
            TimeUnit::Second => 864e2,
            TimeUnit::Millisecond => 864e5,
            TimeUnit::Microsecond => 864e8,
            TimeUnit::Nanosecond => 864e11,
        },
        _ => 1.0,
    }
}

/// The type with the same bits and no unit.
fn storage(data_type: &DataType) -> DataType {
    use DataType::*;
    match *data_type {
        Date32 | Time32(_) => Int32,
        Date64 | Time64(_) | Timestamp(..) | Duration(_) => Int64,
        Decimal32(precision, _) => Decimal32(precision, 0),
        Decimal64(precision, _) => Decimal64(precision, 0),
        Decimal128(precision, _) => Decimal128(precision, 0),
        Decimal256(precision, _) => Decimal256(precision, 0),
        _ => data_type.clone(),
    }
}

/// The same bits as another type.
pub(crate) fn relabel(array: &ArrayRef, data_type: DataType) -> Result<ArrayRef> {
    if *array.data_type() == data_type {
        return Ok(array.clone());
    }
    Ok(make_array(array.to_data().into_builder().data_type(data_type).build()?))
}

/// The ticks of each cell; NaN for a null.
pub(crate) fn ticks(array: &ArrayRef) -> Result<Vec<f64>> {
    let floats = cast(&relabel(array, storage(array.data_type()))?, &DataType::Float64)?;
    let floats = floats.as_primitive::<Float64Type>();
    Ok(match floats.null_count() {
        0 => floats.values().to_vec(),
        _ => floats.iter().map(|value| value.unwrap_or(f64::NAN)).collect(),
    })
}

/// The exact ticks of dates or times, which in nanoseconds are too large for an `f64`.
pub(crate) fn exact_ticks(array: &ArrayRef) -> Result<Int64Array> {
    Ok(cast(&relabel(array, storage(array.data_type()))?, &DataType::Int64)?.as_primitive().clone())
}

/// The cells with these ticks.
pub(crate) fn from_ticks(ticks: Float64Array, data_type: &DataType) -> Result<ArrayRef> {
    relabel(&cast(&ticks, &storage(data_type))?, data_type.clone())
}

/// The cells with `counts` times `step` ticks, multiplied exactly.
pub(crate) fn from_steps(counts: &[f64], step: i64, data_type: &DataType) -> Result<ArrayRef> {
    let ticks = counts.iter().map(|&count| (count as i64).saturating_mul(step));
    let ticks: ArrayRef = Arc::new(Int64Array::from_iter_values(ticks));
    relabel(&cast(&ticks, &storage(data_type))?, data_type.clone())
}
