//! Arrow tables that cross to and from Python.

use std::ffi::CStr;
use std::sync::Arc;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::{Field, Schema, SchemaRef};
use arrow_select::concat::concat;
use odg_table::Chunk;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};

use crate::cells::Cells;
use crate::error::value_error;

const STREAM: &CStr = c"arrow_array_stream";

/// The rows of a table.
#[pyclass(frozen, module = "odg._core")]
pub(crate) struct Batches {
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
}

impl Batches {
    /// The batches, the first of which starts at row `start` of its table.
    pub fn chunks(&self, start: u64) -> impl Iterator<Item = Chunk> {
        self.batches.iter().scan(start, |next, batch| {
            let start = std::mem::replace(next, *next + batch.num_rows() as u64);
            Some(Chunk::new(batch.clone(), start))
        })
    }
}

#[pymethods]
impl Batches {
    /// Views anything that has the Arrow C stream interface, without a copy.
    #[new]
    fn new(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        let capsule = source.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
        let stream = capsule.pointer_checked(Some(STREAM))?.cast().as_ptr();
        // SAFETY: by the interface, a capsule of this name holds a stream for its receiver to take.
        #[allow(unsafe_code, reason = "tables cross without a copy")]
        let reader = unsafe { RecordBatchStreamReader::from_raw(stream) }.map_err(value_error)?;
        let schema = reader.schema();
        Ok(Self { schema, batches: reader.collect::<Result<_, _>>().map_err(value_error)? })
    }

    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        #[allow(unused_variables, reason = "the interface lets a producer keep its own types")]
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let batches = self.batches.clone().into_iter().map(Ok);
        let reader = RecordBatchIterator::new(batches, self.schema.clone());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), STREAM)
    }

    /// Copies columns out of numpy arrays.
    #[staticmethod]
    fn of_columns(names: Vec<String>, columns: Vec<Cells<'_>>) -> PyResult<Self> {
        let arrays = columns.iter().map(Cells::to_arrow).collect::<PyResult<Vec<_>>>()?;
        let fields = names.iter().zip(&arrays);
        let fields = fields.map(|(name, array)| Field::new(name, array.data_type().clone(), true));
        let schema = Arc::new(Schema::new(Vec::from_iter(fields)));
        let batch = RecordBatch::try_new(schema.clone(), arrays).map_err(value_error)?;
        Ok(Self { schema, batches: vec![batch] })
    }

    /// Copies one column into numpy arrays.
    fn column<'py>(&self, py: Python<'py>, position: usize) -> PyResult<Bound<'py, PyDict>> {
        let parts = self.batches.iter().filter_map(|batch| batch.columns().get(position));
        let whole = concat(&Vec::from_iter(parts.map(AsRef::as_ref))).map_err(value_error)?;
        Cells::from_arrow(py, &whole)?.into_dict()
    }
}
