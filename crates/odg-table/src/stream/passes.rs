use std::sync::Arc;

use odg::stream::{CandidateScan, ClassStatistics};
use odg::{Footprint, Matrix, Method};

use super::source::Source;
use super::{Execution, Minority, Search};
use crate::{Chunk, Error, Result, Typing, pipeline};

/// The minority's memory use, as a multiple of its matrix. It is also held as features and in the
/// index and, if the method looks at the majority, together with its majority neighbours.
const COPIES_ALONE: u64 = 6;
const COPIES_WITH_MAJORITY: u64 = 10;

/// A method that can run in passes, and the table to run it on.
#[derive(Debug, Clone)]
pub struct Passes {
    typing: Arc<Typing>,
    method: Method,
    max_bytes: usize,
    grows: Vec<bool>,
}

impl Passes {
    /// Refuses a method that needs the whole majority, and a minority too large for `memory` bytes.
    pub fn new(typing: Typing, method: Method, memory: u64) -> Result<Self> {
        let sizes = typing.class_sizes();
        method.resampler().check_streamable_on(&sizes, method.target())?;
        let grows = Vec::from_iter(method.additions(&sizes).into_iter().map(|rows| rows > 0));
        let minority: usize =
            sizes.iter().zip(&grows).filter_map(|(size, &grows)| grows.then_some(size)).sum();
        let is_alone = method.resampler().footprint() == Footprint::NOTHING;
        let copies = if is_alone { COPIES_ALONE } else { COPIES_WITH_MAJORITY };
        let bytes = minority as u64 * typing.matrix_row_bytes() * copies
            + typing.minority_cell_bytes(minority);
        if bytes > memory {
            return Err(Error::Unsupported(format!(
                "the classes to oversample must fit in memory: their {minority} rows need about {}, and {} may be used",
                size(bytes),
                size(memory),
            )));
        }
        let max_bytes = (memory / copies).try_into().unwrap_or(usize::MAX);
        Ok(Self { typing: typing.into(), method, max_bytes, grows })
    }

    /// The minority rows of one chunk.
    pub fn minority(&self, chunk: &Chunk) -> Result<Minority> {
        let classes = self.typing.classes_of(chunk)?;
        Minority::of(&self.typing, chunk, classes, |_, class| self.grows[class as usize])
    }

    /// Starts the third pass, the search for majority rows near the `minority` of all chunks.
    pub fn search(&self, minority: Minority) -> Result<Search> {
        let Self { typing, method, max_bytes, .. } = self;
        let ((decoder, members), encoder) =
            (minority.into_decoder(typing, method.seed())?, typing.encoder());
        let values = encoder.encode(decoder.features(), None)?;
        let rows = Matrix::new(&values, encoder.width())?;
        let statistics = ClassStatistics::new(method.resampler(), encoder.width(), *max_bytes)?
            .with_minority(rows, &members, typing.class_sizes(), encoder.ranges())?
            .with_names(&typing.class_names())
            .with_attributes(encoder.attributes(decoder.features(), Some(&[]))?);
        drop(values);
        let scan =
            CandidateScan::new(statistics, method.resampler().clone(), method.target().clone())?;
        Ok(Search { typing: typing.clone(), scan, decoder: decoder.into(), seed: method.seed() })
    }

    /// Runs the second and third pass on this machine.
    pub(crate) fn run(&self, source: &impl Source) -> Result<Execution> {
        let (typing, control) = (&self.typing, self.method.control());
        let grows = |_, class: u32| self.grows[class as usize];
        let search = self.search(Minority::gather(typing, source, control, grows)?)?;
        let mut candidates = search.scan.start();
        if search.scan.needs_pass() {
            let read = |chunk: Chunk| {
                let features = source.features(typing, &chunk)?;
                Ok((chunk.start, features, source.classes_of(typing, &chunk)?))
            };
            let chunks = source.chunks(typing, "searching", control)?;
            pipeline::run(chunks, read, |(start, features, classes)| {
                search.add_features(&mut candidates, start, &features, &classes)
            })?;
        }
        search.execute(candidates)
    }
}

fn size(bytes: u64) -> String {
    let (unit, name) = if bytes < 1_000_000 { (1e3, "kB") } else { (1e6, "MB") };
    format!("{:.1} {name}", bytes as f64 / unit)
}
