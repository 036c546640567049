//! The rows that new ones are made from, with their cells.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::{reader::StreamReader, writer::StreamWriter};
use arrow_schema::ArrowError;
use arrow_select::concat::concat_batches;
use odg_core::Control;
use odg_rules::{Rules, Sample};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::source::Source;
use crate::{Chunk, Error, Result, Typing, pipeline};

/// The class sizes, the minority rows and the sample for rules of some chunks. The default is that
/// of no chunk.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Minority {
    sizes: Vec<usize>,
    parts: Vec<Part>,
    pub(super) sample: Sample,
    /// Once they are learnt, these take the place of the sample.
    rules: Option<Rules>,
}

/// The minority rows of one chunk: the position and class of each, and their cells.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Part {
    members: Vec<(u64, u32)>,
    #[serde(serialize_with = "write_cells", deserialize_with = "read_cells")]
    cells: RecordBatch,
}

impl Minority {
    /// Counts the classes of `chunk`, and keeps the rows whose number and class are wanted.
    pub(crate) fn of(
        typing: &Typing,
        chunk: &Chunk,
        classes: &[u32],
        is_wanted: impl Fn(u64, u32) -> bool,
    ) -> Result<Self> {
        let mut found = Self { sizes: vec![0; typing.classes().len()], ..Self::default() };
        classes.iter().for_each(|&class| found.sizes[class as usize] += 1);
        let members = (chunk.start..)
            .zip(classes.iter().copied())
            .filter(|&(row, class)| is_wanted(row, class));
        let members = Vec::from_iter(members);
        if !members.is_empty() {
            let rows =
                chunk.take_rows(members.iter().map(|(row, _)| (row - chunk.start) as u32))?;
            let columns = rows.columns().iter().cloned().map(detach).collect();
            let cells = RecordBatch::try_new(typing.header().schema.clone(), columns)?;
            found.parts.push(Part { members, cells });
        }
        Ok(found)
    }

    /// Merges what `of` finds in each chunk of a table, given the classes of its rows.
    pub(crate) fn gather(
        typing: &Typing,
        source: &impl Source,
        control: &Control,
        of: impl Fn(&Chunk, &[u32]) -> Result<Self> + Sync,
    ) -> Result<Self> {
        let mut all = Self::default();
        let of = |chunk| of(&chunk, &source.classes_of(typing, &chunk)?);
        pipeline::run(source.chunks(typing, "counting", control)?, of, |part| {
            all.merge(part);
            Ok(())
        })?;
        Ok(all)
    }

    /// Merges in the minority rows and class sizes of other chunks.
    pub fn merge(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.sample.merge(other.sample);
        self.rules = self.rules.take().or(other.rules);
        self.sizes.resize(self.sizes.len().max(other.sizes.len()), 0);
        self.sizes.iter_mut().zip(other.sizes).for_each(|(size, more)| *size += more);
    }

    /// Learns the rules and drops the sample, if all chunks are in.
    pub(super) fn condense(&mut self, typing: &Typing) -> Result<()> {
        if self.rules.is_none() && self.sizes == typing.class_sizes() {
            self.rules = Some(typing.rules_of(&std::mem::take(&mut self.sample))?);
        }
        Ok(())
    }

    /// Once all chunks are in: the rules.
    pub(super) fn take_rules(&mut self, typing: &Typing) -> Result<Rules> {
        self.condense(typing)?;
        self.rules.take().ok_or(Error::Changed)
    }

    /// Once all chunks are in: the cells of the rows, and the number and class of each.
    pub(crate) fn into_rows(mut self, typing: &Typing) -> Result<(RecordBatch, Vec<(u64, u32)>)> {
        if self.sizes != typing.class_sizes() {
            return Err(Error::Changed);
        }
        self.parts.sort_by_key(|part| part.members.first().copied());
        let cells = self.parts.iter().map(|part| &part.cells);
        let cells = concat_batches(&typing.header().schema, cells)?;
        let members = Vec::from_iter(self.parts.into_iter().flat_map(|part| part.members));
        Ok((cells, members))
    }
}

/// Compacts a view array, which would otherwise keep all its chunk's text in memory.
fn detach(array: ArrayRef) -> ArrayRef {
    match (array.as_string_view_opt(), array.as_binary_view_opt()) {
        (Some(views), _) => Arc::new(views.gc()),
        (_, Some(views)) => Arc::new(views.gc()),
        _ => array,
    }
}

fn write_cells<S: Serializer>(cells: &RecordBatch, serializer: S) -> Result<S::Ok, S::Error> {
    let write = || {
        let mut writer = StreamWriter::try_new(Vec::new(), cells.schema_ref())?;
        writer.write(cells)?;
        writer.into_inner()
    };
    write().map_err(serde::ser::Error::custom)?.serialize(serializer)
}

fn read_cells<'de, D: Deserializer<'de>>(deserializer: D) -> Result<RecordBatch, D::Error> {
    let bytes = Vec::<u8>::deserialize(deserializer)?;
    let read = || {
        StreamReader::try_new(&bytes[..], None)?
            .next()
            .ok_or(ArrowError::IpcError("no rows".into()))?
    };
    read().map_err(serde::de::Error::custom)
}
