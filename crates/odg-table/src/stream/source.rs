use std::borrow::Cow;

use odg_core::{Control, RowId};
use odg_encode::Features;

use crate::{Chunk, Error, Labelled, Reader, Result, Typing};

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

    /// The features of some `rows` of `chunk` and perhaps of others, and where those rows are.
    fn features_of(&self, typing: &Typing, chunk: &Chunk, rows: Vec<RowId>) -> Result<Picked<'_>> {
        picked(typing, chunk, rows)
    }
}

pub(crate) type Picked<'a> = (Cow<'a, Features>, Vec<RowId>);

/// Reads the features of `rows` alone.
pub(crate) fn picked<'a>(typing: &Typing, chunk: &Chunk, rows: Vec<RowId>) -> Result<Picked<'a>> {
    let positions = Vec::from_iter(0..rows.len() as RowId);
    Ok((Cow::Owned(typing.features(&Chunk::new(chunk.take_rows(rows)?, 0))?), positions))
}

impl<Open: Fn() -> Result<Reader> + Sync> Source for Open {
    fn chunks(
        &self,
        typing: &Typing,
        stage: &'static str,
        control: &Control,
    ) -> Result<impl Iterator<Item = Result<Chunk>> + Send> {
        let reader = self()?.again(typing.header())?;
        // A stream has no version to compare, so detect a change by its number of rows.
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

impl Source for Labelled {
    fn chunks(
        &self,
        _: &Typing,
        stage: &'static str,
        control: &Control,
    ) -> Result<impl Iterator<Item = Result<Chunk>> + Send> {
        Ok(self.table().watched(stage, control))
    }

    fn classes_of(&self, _: &Typing, chunk: &Chunk) -> Result<Vec<u32>> {
        Ok(self.classes_in(chunk).to_vec())
    }

    fn features(&self, _: &Typing, chunk: &Chunk) -> Result<Cow<'_, Features>> {
        Ok(Cow::Borrowed(self.features_in(chunk)))
    }

    fn features_of(&self, _: &Typing, chunk: &Chunk, rows: Vec<RowId>) -> Result<Picked<'_>> {
        Ok((Cow::Borrowed(self.features_in(chunk)), rows))
    }
}
