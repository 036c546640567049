//! The last pass over a table that is spread over machines.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use odg::Control;
use odg_table::stream::{self, Candidates, Search};
use odg_table::{Result, Rows};
use pyo3::prelude::*;

use crate::batches::Batches;
use crate::error::value_error;
use crate::stream::chunks;
use crate::table::TableReport;
use crate::threads;

type Request = Box<dyn FnOnce(&stream::Execution<'_>) + Send>;

/// Gives any piece of the output. The library only lends the outcome of a run, so a thread holds
/// it, and answers requests until this is dropped.
#[pyclass(frozen, module = "odg._core")]
pub(crate) struct Execution {
    search: Arc<Search>,
    requests: Sender<Request>,
    control: Control,
}

#[pymethods]
impl Execution {
    /// What becomes of `rows`, the first of which is row `start` of the table.
    fn edit(&self, py: Python<'_>, rows: &Batches, start: u64) -> PyResult<Batches> {
        let chunks = Vec::from_iter(chunks(rows, start));
        self.rows(py, move |execution| chunks.iter().map(|chunk| execution.edit(chunk)).collect())
    }

    /// The number of blocks of new rows.
    fn blocks(&self, py: Python<'_>) -> PyResult<usize> {
        self.ask(py, |execution| Ok(execution.blocks()))
    }

    fn draw(&self, py: Python<'_>, block: usize) -> PyResult<Batches> {
        self.rows(py, move |execution| Ok(vec![execution.draw(block)?]))
    }

    /// The report as JSON, and a sentence for each fallback.
    fn report(&self, py: Python<'_>) -> PyResult<(String, Vec<String>)> {
        let report = self.ask(py, |execution| execution.report())?;
        let json = serde_json::to_string(&TableReport::new(&report, self.search.typing()));
        Ok((json.map_err(value_error)?, report.run.warnings()))
    }
}

impl Execution {
    pub fn start(
        py: Python<'_>,
        search: Arc<Search>,
        candidates: Candidates<f64>,
        threads: usize,
        control: Control,
    ) -> PyResult<Self> {
        let ((requests, inbox), (started, start)) = (channel::<Request>(), channel());
        let held = search.clone();
        // The thread is taken for good, so it cannot be one of a shared pool.
        odg::parallel::pool(threads).map_err(value_error)?.spawn(move || {
            let outcome = held.execute(candidates, |execution| {
                drop(started.send(Ok(())));
                inbox.iter().for_each(|request| request(execution));
            });
            drop(started.send(outcome));
        });
        let waiting = control.clone();
        py.detach(move || threads::wait(&start, &waiting))?.map_err(value_error)?;
        Ok(Self { search, requests, control })
    }

    fn ask<T: Send + 'static>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(&stream::Execution<'_>) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (sender, answer) = channel();
        let request: Request = Box::new(move |execution| drop(sender.send(question(execution))));
        self.requests.send(request).map_err(value_error)?;
        py.detach(move || threads::wait(&answer, &self.control))?.map_err(value_error)
    }

    fn rows(
        &self,
        py: Python<'_>,
        make: impl FnOnce(&stream::Execution<'_>) -> Result<Vec<Rows>> + Send + 'static,
    ) -> PyResult<Batches> {
        let batches = self.ask(py, make)?.into_iter().map(|rows| rows.batch).collect();
        Ok(Batches { schema: self.search.typing().header().schema.clone(), batches })
    }
}
