//! Runs the passes after the first on this machine.

use std::borrow::Cow;

use odg_core::Control;
use odg_encode::Features;

use super::{Census, Job};
use crate::{Chunk, Error, Output, Reader, Report, Result, Typing, pipeline};

/// A table that can be gone through several times.
pub(crate) trait Source: Sync {
    /// The chunks, with their progress reported as `stage`.
    fn chunks(
        &self,
        typing: &Typing,
        stage: &'static str,
        control: &Control,
    ) -> Result<impl Iterator<Item = Result<Chunk>> + Send>;

    fn classes_of(&self, typing: &Typing, chunk: &Chunk) -> Result<Vec<u32>> {
        typing.classes_of(chunk)
    }

    fn features(&self, typing: &Typing, chunk: &Chunk) -> Result<Cow<'_, Features>> {
        typing.features(chunk).map(Cow::Owned)
    }
}

impl<Open: Fn() -> Result<Reader> + Sync> Source for Open {
    fn chunks(
        &self,
        typing: &Typing,
        stage: &'static str,
        control: &Control,
    ) -> Result<impl Iterator<Item = Result<Chunk>> + Send> {
        let reader = self()?.again(typing)?;
        // A stream has no version to compare, but it has a length.
        let (mut chunks, mut read, rows) = (reader.watched(stage, control), 0, typing.rows());
        Ok(std::iter::from_fn(move || match chunks.next() {
            Some(Ok(chunk)) if chunk.end() <= rows => {
                read = chunk.end();
                Some(Ok(chunk))
            }
            Some(Err(error)) => Some(Err(error)),
            None if read == rows => None,
            _ => Some(Err(Error::Changed)),
        }))
    }
}

/// The rows that make one piece of the output.
enum Span {
    Chunk(Chunk),
    Block(usize),
}

pub(crate) fn run(source: &impl Source, job: Job, output: Output<'_>) -> Result<Report> {
    let (control, mut census) = (job.method.control().clone(), Census::default());
    let count = |chunk| job.census_of(&chunk, source.classes_of(&job.typing, &chunk)?);
    pipeline::run(source.chunks(&job.typing, "counting", &control)?, count, |part| {
        census.merge(part);
        Ok(())
    })?;

    let search = job.search(census)?;
    let (typing, mut candidates) = (search.typing(), search.start());
    if search.needs_pass() {
        let read = |chunk: Chunk| {
            Ok((chunk.start, source.features(typing, &chunk)?, source.classes_of(typing, &chunk)?))
        };
        pipeline::run(
            source.chunks(typing, "searching", &control)?,
            read,
            |(start, features, classes)| {
                search.add_features(&mut candidates, start, &features, &classes)
            },
        )?;
    }

    search.execute(candidates, |execution| {
        let chunks =
            source.chunks(typing, "writing", &control)?.map(|chunk| chunk.map(Span::Chunk));
        let advance = control.stage("drawing", execution.blocks());
        let blocks =
            (0..execution.blocks()).map(|block| Ok(advance(1).map(|()| Span::Block(block))?));
        output.write(typing, chunks.chain(blocks), |span| match span {
            Span::Chunk(chunk) => execution.edited(&chunk, &source.classes_of(typing, &chunk)?),
            Span::Block(block) => execution.drawn(block),
        })?;
        execution.report()
    })?
}
