//! The last pass over a table that is spread over machines.

use odg_table::{Result, Rows, stream};
use pyo3::prelude::*;

use crate::batches::Batches;
use crate::error::value_error;
use crate::table::TableReport;
use crate::threads;

/// Gives any piece of the output.
#[pyclass(frozen, module = "odg._core")]
pub(crate) struct Execution {
    pub execution: stream::Execution,
    pub threads: usize,
}

#[pymethods]
impl Execution {
    /// What becomes of `rows`, the first of which is row `start` of the table.
    fn edit(&self, py: Python<'_>, rows: &Batches, start: u64) -> PyResult<Batches> {
        self.rows(py, || rows.chunks(start).map(|chunk| self.execution.edit(&chunk)).collect())
    }

    /// The number of blocks of new rows.
    fn blocks(&self) -> usize {
        self.execution.blocks()
    }

    fn draw(&self, py: Python<'_>, block: usize) -> PyResult<Batches> {
        self.rows(py, || Ok(vec![self.execution.draw(block)?]))
    }

    /// The report as JSON, and a sentence for each fallback.
    fn report(&self, py: Python<'_>) -> PyResult<(String, Vec<String>)> {
        let report = threads::run(py, self.threads, |_| self.execution.report())?;
        let json = serde_json::to_string(&TableReport::new(&report, self.execution.typing()));
        Ok((json.map_err(value_error)?, report.run.warnings()))
    }
}

impl Execution {
    fn rows(
        &self,
        py: Python<'_>,
        make: impl FnOnce() -> Result<Vec<Rows>> + Send,
    ) -> PyResult<Batches> {
        let rows = threads::run(py, self.threads, |_| make())?;
        let schema = self.execution.typing().header().schema.clone();
        Ok(Batches { schema, batches: rows.into_iter().map(|rows| rows.batch).collect() })
    }
}
