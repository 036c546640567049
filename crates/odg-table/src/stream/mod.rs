//! Resampling a table that does not fit in memory, in passes over its chunks.
//!
//! | Pass | For each chunk | Merged into |
//! |---|---|---|
//! | 1 | [`Profiler::profile`] | a [`Profile`], from which the [`Typing`] follows |
//! | 2 | [`Passes::minority`] | the [`Minority`], with the sample that rules are learnt from |
//! | 3 | [`Search::add`], if its scan needs the pass | the [`Candidates`]: majority rows near it |
//! | 4 | [`Execution::edit`]; then [`Execution::draw`] for each block | the output |
//!
//! The merged states do not depend on how the rows are cut or on the order of merging, and
//! [`to_bytes`] lets them travel between machines. [`typing`] and [`resample`] run the passes over
//! a file. The output is that of [`Labelled::resample`](crate::Labelled::resample).

mod execution;
mod minority;
mod passes;
mod search;
pub(crate) mod source;

use flate2::Crc;
use odg::Method;
pub use odg::stream::Candidates;
use odg_core::Control;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::execution::Execution;
pub use self::minority::Minority;
pub use self::passes::Passes;
pub use self::search::Search;
use crate::{
    Error, Options, Output, Profile, Profiler, Reader, Report, Result, RuleList, Typing, pipeline,
};

/// The first pass: types the columns and counts the classes.
pub fn typing(reader: Reader, options: &Options, control: &Control) -> Result<Typing> {
    let (profiler, mut profile) = (Profiler::new(reader.header(), options)?, Profile::default());
    let chunks = reader.watched("typing", control);
    pipeline::run(chunks, |chunk| profiler.profile(&chunk), |part| profile.merge(part))?;
    profiler.typing(&profile)
}

/// The other passes, for each of which `open` reads the table anew. The rows that are held stay
/// within about `memory` bytes.
pub fn resample(
    open: impl Fn() -> Result<Reader> + Sync,
    typing: Typing,
    method: &Method,
    memory: u64,
    output: Output<'_>,
) -> Result<Report> {
    Passes::new(typing, method.clone(), memory)?.run(&open)?.write(&open, method.control(), output)
}

/// The rules of a table, in a pass of its own.
pub fn rules(
    open: impl Fn() -> Result<Reader> + Sync,
    typing: &Typing,
    control: &Control,
) -> Result<RuleList> {
    RuleList::of(typing, &open, control)
}

/// Serialises a [`Profile`], [`Minority`] or [`Candidates`] for the same release of this crate.
pub fn to_bytes(state: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = postcard::to_allocvec(state).map_err(unreadable)?;
    bytes.extend(checksum(&bytes));
    Ok(bytes)
}

/// The state that [`to_bytes`] wrote. Damaged bytes are an error.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match bytes.split_last_chunk() {
        Some((state, sum)) if *sum == checksum(state) => {
            postcard::from_bytes(state).map_err(unreadable)
        }
        _ => Err(unreadable("its bytes are damaged")),
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("a partial result could not be passed on: {cause}"))
}
