//! The passes over a table that is spread over machines. Each pass reads chunks, merges the states
//! of other machines, and then creates the next pass.

use odg::Control;
use odg_table::stream::{Candidates, Minority, Passes, Search, from_bytes, to_bytes};
use odg_table::{Header, Profile, Profiler, Result};
use pyo3::prelude::*;

use crate::batches::Batches;
use crate::error::value_error;
use crate::execution::Execution;
use crate::request::{Reading, Request, namer};
use crate::threads;

enum Stage {
    Profile(Profiler, Profile),
    Minority(Box<Passes>, Minority),
    Search(Box<Search>, Candidates<f64>),
}

/// One pass, and what it has taken in so far.
#[pyclass(module = "odg._core")]
pub(crate) struct Pass {
    stage: Stage,
    threads: usize,
    control: Control,
}

#[pymethods]
impl Pass {
    /// The first pass over a table with the columns of `like`, the last of which is the label.
    #[new]
    fn new(
        like: &Batches,
        reading: Reading,
        guesses_label: bool,
        threads: usize,
    ) -> PyResult<Self> {
        let mut options = reading.options(&like.schema);
        let label = namer(&like.schema)(like.schema.fields().len().saturating_sub(1));
        // As in memory, each distinct text is a class, however it is spelled.
        let is_text = like.schema.fields().last().is_some_and(|last| last.data_type().is_string());
        if is_text || !guesses_label {
            options.categorical.push(label.clone());
        }
        options.label = (!guesses_label).then_some(label);
        let header = Header::new(like.schema.clone()).map_err(value_error)?;
        let profiler = Profiler::new(&header, &options).map_err(value_error)?;
        let stage = Stage::Profile(profiler, Profile::default());
        Ok(Self { stage, threads, control: Control::default() })
    }

    /// Takes in `rows`, the first of which is row `start` of the table.
    fn add(&mut self, py: Python<'_>, rows: &Batches, start: u64) -> PyResult<()> {
        threads::run_under(py, self.threads, &self.control, || {
            rows.chunks(start).try_for_each(|chunk| match &mut self.stage {
                Stage::Profile(profiler, profile) => profile.merge(profiler.profile(&chunk)?),
                Stage::Minority(passes, minority) => {
                    passes.minority(&chunk).map(|part| minority.merge(part))
                }
                Stage::Search(search, candidates) => search.add(candidates, &chunk),
            })
        })
    }

    /// Takes in the `state` of the same pass over other rows.
    fn merge(&mut self, py: Python<'_>, state: &[u8]) -> PyResult<()> {
        threads::run_under(py, self.threads, &self.control, || match &mut self.stage {
            Stage::Profile(_, profile) => profile.merge(from_bytes(state)?),
            Stage::Minority(_, minority) => from_bytes(state).map(|other| minority.merge(other)),
            Stage::Search(search, candidates) => {
                Ok(search.scan().merge(candidates, &from_bytes(state)?)?)
            }
        })
    }

    fn state(&mut self, py: Python<'_>) -> PyResult<Vec<u8>> {
        threads::run_under(py, self.threads, &self.control, || match &mut self.stage {
            Stage::Profile(_, profile) => to_bytes(profile),
            Stage::Minority(passes, minority) => {
                passes.condense(minority)?;
                to_bytes(minority)
            }
            Stage::Search(search, candidates) => {
                search.scan().prune(candidates)?;
                to_bytes(candidates)
            }
        })
    }

    /// Whether there is anything for this pass to find.
    #[getter]
    fn is_needed(&self) -> bool {
        !matches!(&self.stage, Stage::Search(search, _) if !search.scan().needs_pass())
    }

    /// After the first pass, the name and size of each class.
    fn classes(&self) -> PyResult<Vec<(String, u64)>> {
        let Stage::Profile(profiler, profile) = &self.stage else { return Err(out_of_turn()) };
        let typing = profiler.typing(profile).map_err(value_error)?;
        Ok(typing.classes().iter().map(|class| (class.name.clone(), class.rows)).collect())
    }

    /// After the first pass, the one that gathers a minority of at most `memory` bytes.
    fn minority(&self, request: Request, memory: u64) -> PyResult<Self> {
        let Stage::Profile(profiler, profile) = &self.stage else { return Err(out_of_turn()) };
        let next = || -> Result<_> {
            let method = request.method(&self.control)?;
            let passes = Passes::new(profiler.typing(profile)?, method, memory)?;
            Ok(self.followed_by(Stage::Minority(Box::new(passes), Minority::default())))
        };
        next().map_err(value_error)
    }

    /// After the second pass, the one that gathers the majority rows near the minority.
    fn search(&self, py: Python<'_>) -> PyResult<Self> {
        let Stage::Minority(passes, minority) = &self.stage else { return Err(out_of_turn()) };
        let search = threads::run_under(py, self.threads, &self.control, || {
            passes.search(minority.clone())
        })?;
        let candidates = search.scan().start();
        Ok(self.followed_by(Stage::Search(Box::new(search), candidates)))
    }

    /// After the third pass, runs the method.
    fn execute(&self, py: Python<'_>) -> PyResult<Execution> {
        let Stage::Search(search, candidates) = &self.stage else { return Err(out_of_turn()) };
        let execute = || search.execute(candidates.clone());
        let execution = threads::run_under(py, self.threads, &self.control, execute)?;
        Ok(Execution { execution, threads: self.threads })
    }
}

impl Pass {
    fn followed_by(&self, stage: Stage) -> Self {
        Self { stage, threads: self.threads, control: self.control.clone() }
    }
}

/// Says why the request's method cannot run in passes, if it cannot.
#[pyfunction]
pub(crate) fn check_streamable(request: Request) -> PyResult<()> {
    let method = request.method(&Control::default()).map_err(value_error)?;
    method.resampler().check_streamable().map_err(value_error)
}

fn out_of_turn() -> PyErr {
    value_error("the passes must run in their order")
}
