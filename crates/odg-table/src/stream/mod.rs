//! Resampling a table that does not fit in memory, in passes over its chunks.
//!
//! | Pass | For each chunk | Merged into |
//! |---|---|---|
//! | 1 | [`Profiler::profile`] | a [`Profile`], from which the [`Typing`] follows |
//! | 2 | [`Job::census`] | a [`Census`], which holds the minority |
//! | 3 | [`Search::add`], if [`Search::needs_pass`] | a [`Candidates`] of the majority near it |
//! | 4 | [`Execution::edit`]; then [`Execution::draw`] for each block | the output |
//!
//! The merged states do not depend on how the rows are cut or on the order of merging, and
//! [`to_bytes`] lets them travel between machines. [`typing`] and [`resample`] run the passes over
//! a file. The output is that of [`Labelled::resample`](crate::Labelled::resample).

mod census;
mod execution;
mod held;
mod passes;
mod search;

pub use odg::stream::Candidates;
use odg_core::Control;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::census::{Census, Job};
pub use self::execution::Execution;
pub use self::search::Search;
use crate::{
    Error, Method, Options, Output, Profile, Profiler, Reader, Report, Result, Typing, pipeline,
};

/// The first pass: types the columns and counts the classes.
pub fn typing(reader: Reader, options: &Options, control: &Control) -> Result<Typing> {
    let (profiler, mut profile) = (Profiler::new(reader.header(), options)?, Profile::default());
    pipeline::run(
        reader.watched("typing", control),
        |chunk| profiler.profile(&chunk),
        |part| profile.merge(part),
    )?;
    profiler.typing(&profile)
}

/// The other passes, for each of which `open` reads the table anew. The rows that are held stay
/// within about `memory` bytes.
pub fn resample(
    open: impl Fn() -> Result<Reader> + Sync,
    typing: Typing,
    method: Method,
    memory: u64,
    output: Output<'_>,
) -> Result<Report> {
    passes::run(&open, Job::new(typing, method, memory)?, output)
}

/// A [`Profile`], [`Census`] or [`Candidates`] as bytes, for the same release of this crate to read.
pub fn to_bytes(state: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_allocvec(state).map_err(unreadable)
}

/// The state that [`to_bytes`] wrote.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(unreadable)
}

fn unreadable(error: postcard::Error) -> Error {
    Error::Unsupported(format!("a partial result could not be passed on: {error}"))
}
