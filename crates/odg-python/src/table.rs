//! Resampling tables of typed columns.

use arrow_array::{BooleanArray, RecordBatch};
use arrow_select::filter::filter_record_batch;
use numpy::PyReadonlyArray1;
use odg_table::{Column, Origin, Report, Result, Rows, Table, Typing};
use pyo3::prelude::*;
use serde::Serialize;

use crate::batches::Batches;
use crate::history::History;
use crate::request::{Reading, Request};
use crate::threads;

/// The report, and how each column was read.
#[derive(Serialize)]
pub(crate) struct TableReport<'a> {
    #[serde(flatten)]
    report: &'a Report,
    columns: &'a [Column],
}

impl<'a> TableReport<'a> {
    pub fn new(report: &'a Report, typing: &'a Typing) -> Self {
        Self { report, columns: typing.columns() }
    }
}

/// The whole output, or its moved and new rows alone, and its history.
#[pyfunction]
pub(crate) fn resample_table(
    request: Request,
    rows: &Batches,
    classes: PyReadonlyArray1<'_, u32>,
    reading: Reading,
    whole: bool,
) -> PyResult<(Batches, History)> {
    let (py, classes) = (classes.py(), classes.as_slice()?);
    threads::run(py, request.threads, |control| -> Result<_> {
        let method = request.method(control)?;
        let (table, options) =
            (Table::new(rows.schema.clone(), rows.batches.clone())?, reading.options(&rows.schema));
        let data =
            table.with_classes(classes.to_vec(), request.names.clone(), &options, control)?;
        let result = data.resample(&method)?;
        let history = History::of_table(&result, &TableReport::new(&result.report, data.typing()));
        let keep = |rows: Rows| if whole { Ok(rows.batch) } else { changed(&rows) };
        let batches = result.rows.into_iter().map(keep).collect::<Result<_>>()?;
        Ok((Batches { schema: rows.schema.clone(), batches }, history))
    })
}

/// Each text as a number in a column's `notation`, or NaN.
#[pyfunction]
pub(crate) fn read_cells(texts: Vec<String>, notation: &str) -> Vec<f64> {
    texts.iter().map(|text| odg_table::read_cell(text, notation).unwrap_or(f64::NAN)).collect()
}

fn changed(rows: &Rows) -> Result<RecordBatch> {
    let is_changed = rows.provenance.iter().map(|row| row.origin != Origin::Original);
    Ok(filter_record_batch(&rows.batch, &BooleanArray::from(Vec::from_iter(is_changed)))?)
}
