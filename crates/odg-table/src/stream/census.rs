//! The pass that gathers the rows of the classes that grow.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::{reader::StreamReader, writer::StreamWriter};
use arrow_schema::ArrowError;
use arrow_select::concat::concat_batches;
use odg::{Footprint, Matrix};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Search;
use crate::resample::{decoder::RowDecoder, pool::Pool};
use crate::{Chunk, Error, Levels, Method, Result, Typing};

/// How many times its matrix the minority takes. It is also held as features and in the index and,
/// if the method looks at the majority, next to its neighbours from there.
const COPIES_ALONE: u64 = 6;
const COPIES_WITH_MAJORITY: u64 = 10;

/// A method that can run in chunks, and the table to run it on.
#[derive(Debug, Clone)]
pub struct Job {
    pub(super) typing: Typing,
    pub(super) method: Method,
    max_bytes: usize,
    grows: Vec<bool>,
}

/// The class sizes and the minority rows of some chunks. The default is that of no chunk.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Census {
    sizes: Vec<usize>,
    parts: Vec<Part>,
}

/// The minority rows of one chunk: the position and class of each, and their cells.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Part {
    members: Vec<(u64, u32)>,
    #[serde(serialize_with = "write_cells", deserialize_with = "read_cells")]
    cells: RecordBatch,
}

impl Census {
    /// Takes in the census of other chunks.
    pub fn merge(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.sizes.resize(self.sizes.len().max(other.sizes.len()), 0);
        self.sizes.iter_mut().zip(other.sizes).for_each(|(size, more)| *size += more);
    }
}

impl Method {
    /// Says why the method cannot run on a table that is larger than memory, if it cannot.
    pub fn check_streamable(&self) -> Result<()> {
        if self.levels != Levels::Nearest {
            return Err(Error::Unsupported(
                "SMOTE-NC and SMOTE-N cannot run on data larger than memory; SMOTE can".into(),
            ));
        }
        Ok(self.resampler.check_streamable()?)
    }
}

fn size(bytes: u64) -> String {
    let (unit, name) = if bytes < 1_000_000 { (1e3, "kB") } else { (1e6, "MB") };
    format!("{:.1} {name}", bytes as f64 / unit)
}

impl Job {
    /// Refuses a method that needs the whole majority, and a minority too large for `memory` bytes.
    pub fn new(typing: Typing, method: Method, memory: u64) -> Result<Self> {
        method.check_streamable()?;
        let sizes = typing.class_sizes();
        method.resampler.check_streamable_on(&sizes, &method.target)?;
        let grows = Vec::from_iter(method.additions(&sizes).into_iter().map(|rows| rows > 0));
        let minority: usize =
            sizes.iter().zip(&grows).filter_map(|(size, &grows)| grows.then_some(size)).sum();
        let is_alone = method.resampler.footprint() == Footprint::NOTHING;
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
        Ok(Self { typing, method, max_bytes, grows })
    }

    /// The census of one chunk.
    pub fn census(&self, chunk: &Chunk) -> Result<Census> {
        self.census_of(chunk, self.typing.classes_of(chunk)?)
    }

    pub(super) fn census_of(&self, chunk: &Chunk, classes: Vec<u32>) -> Result<Census> {
        let mut census = Census { sizes: vec![0; self.grows.len()], parts: Vec::new() };

        classes.iter().for_each(|&class| census.sizes[class as usize] += 1);
        let members = (chunk.start..).zip(classes).filter(|&(_, class)| self.grows[class as usize]);
        let members = Vec::from_iter(members);
        if !members.is_empty() {
            let rows =
                chunk.take_rows(members.iter().map(|(row, _)| (row - chunk.start) as u32))?;
            let columns = rows.columns().iter().cloned().map(detach).collect();
            let cells = RecordBatch::try_new(self.typing.header().schema.clone(), columns)?;
            census.parts.push(Part { members, cells });
        }
        Ok(census)
    }

    /// Goes on to the search for the majority near the minority, given the census of all chunks.
    pub fn search(self, Census { sizes, mut parts }: Census) -> Result<Search> {
        let (seed, Self { typing, method, max_bytes, .. }) = (self.method.seed(), self);
        if sizes != typing.class_sizes() {
            return Err(Error::Changed);
        }
        parts.sort_by_key(|part| part.members.first().copied());
        let cells = concat_batches(&typing.header().schema, parts.iter().map(|part| &part.cells))?;
        let members = Vec::from_iter(parts.into_iter().flat_map(|part| part.members));
        let (pool, encoder) = (Pool::new(&typing, cells, true)?, typing.encoder());
        let values = encoder.encode(&pool.features, None)?;
        let census =
            odg::stream::ClassStatistics::new(&method.resampler, encoder.width(), max_bytes)?
                .with_minority(
                    Matrix::new(&values, encoder.width())?,
                    &members,
                    sizes,
                    encoder.ranges(),
                )?
                .with_names(&typing.class_names());
        drop(values);
        let decoder = RowDecoder::new(pool, members.into_iter(), seed);
        let scan = odg::stream::CandidateScan::new(census, method.resampler, method.target)?;
        Ok(Search { typing, scan, decoder, seed })
    }
}

/// Views would keep all of their chunk's text in memory.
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
