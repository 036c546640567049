use std::sync::Arc;

use odg::stream::{CandidateScan, ClassStatistics};
use odg::{Footprint, Matrix, Method, RowId};
use odg_rules::Sampling;

use super::source::{Picked, Source, picked};
use super::{Execution, Minority, Search};
use crate::decode::RowDecoder;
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
    /// `None` if no rules are needed.
    sampling: Option<Sampling>,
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
        let sampling = typing.sampling().filter(|_| minority > 0);
        Ok(Self { typing: typing.into(), method, max_bytes, grows, sampling })
    }

    /// The minority rows of one chunk, and its part of the sample that rules are learnt from.
    pub fn minority(&self, chunk: &Chunk) -> Result<Minority> {
        let typing = &self.typing;
        self.minority_of(chunk, &typing.classes_of(chunk)?, |rows| picked(typing, chunk, rows))
    }

    fn minority_of<'a>(
        &self,
        chunk: &Chunk,
        classes: &[u32],
        features: impl FnOnce(Vec<RowId>) -> Result<Picked<'a>>,
    ) -> Result<Minority> {
        let mut found =
            Minority::of(&self.typing, chunk, classes, |_, class| self.grows[class as usize])?;
        if let Some(sampling) = &self.sampling {
            found.sample = self.typing.sample(sampling, chunk, classes, features)?;
        }
        Ok(found)
    }

    /// If `minority` is that of all chunks, replaces its sample by the rules, which are far smaller.
    /// Call it before sending the minority elsewhere.
    pub fn condense(&self, minority: &mut Minority) -> Result<()> {
        minority.condense(&self.typing)
    }

    /// Starts the third pass, the search for majority rows near the `minority` of all chunks.
    pub fn search(&self, mut minority: Minority) -> Result<Search> {
        let Self { typing, method, max_bytes, .. } = self;
        let domain = minority.take_rules(typing)?.into_domain();
        let ((cells, members), encoder) = (minority.into_rows(typing)?, typing.encoder());
        let decoder = RowDecoder::new(typing, cells, &members)?;
        let values = encoder.encode(decoder.features(), None)?;
        let rows = Matrix::new(&values, encoder.width())?;
        let statistics = ClassStatistics::new(method.resampler(), encoder.width(), *max_bytes)?
            .with_minority(rows, &members, typing.class_sizes(), encoder.ranges())?
            .with_names(&typing.class_names());
        drop(values);
        let scan =
            CandidateScan::new(statistics, method.resampler().clone(), method.target().clone())?;
        Ok(Search {
            typing: typing.clone(),
            scan: scan.with_domain(domain)?,
            decoder: decoder.into(),
        })
    }

    /// Runs the second and third pass on this machine.
    pub(crate) fn run(&self, source: &impl Source) -> Result<Execution> {
        let (typing, control) = (&self.typing, self.method.control());
        let search =
            self.search(Minority::gather(typing, source, control, |chunk, classes| {
                self.minority_of(chunk, classes, |rows| source.features_of(typing, chunk, rows))
            })?)?;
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
