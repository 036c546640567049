//! The pass that gathers the rows of the classes that grow.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, UInt32Array};
use arrow_ipc::{reader::StreamReader, writer::StreamWriter};
use arrow_schema::ArrowError;
use arrow_select::{concat::concat_batches, take::take};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Encoded, Search};
use crate::resample::{nursery::Nursery, pool::Pool};
use crate::{Chunk, Error, Levels, Method, Plan, Result};

/// The share of the memory that the minority's matrix may take. It is also held as cells, as
/// features and in the index, next to its neighbours from the majority.
const MINORITY_SHARE: u64 = 12;

/// A method that can run in chunks, and the table to run it on.
#[derive(Debug, Clone)]
pub struct Job {
    plan: Plan,
    method: Method,
    max_bytes: usize,
    grows: Vec<bool>,
}

/// The class sizes and the minority rows of some chunks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Census {
    matrix: odg::stream::Census<f64>,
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
    pub fn merge(&mut self, other: Self) -> Result<()> {
        self.parts.extend(other.parts);
        Ok(self.matrix.merge(&other.matrix)?)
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
    pub fn new(plan: Plan, method: Method, memory: u64) -> Result<Self> {
        method.check_streamable()?;
        let sizes = plan.class_sizes();
        let grows = Vec::from_iter(method.additions(&sizes).into_iter().map(|rows| rows > 0));
        let minority: usize =
            sizes.iter().zip(&grows).filter_map(|(size, &grows)| grows.then_some(size)).sum();
        let bytes = minority as u64 * (8 * plan.encoder().width() as u64 + 12);
        if bytes > memory / MINORITY_SHARE {
            return Err(Error::Unsupported(format!(
                "the classes to oversample must fit in memory: their {minority} rows need about {}, and {} may be used",
                size(bytes * MINORITY_SHARE),
                size(memory),
            )));
        }
        Ok(Self {
            plan,
            method,
            max_bytes: (memory / MINORITY_SHARE).try_into().unwrap_or(usize::MAX),
            grows,
        })
    }

    /// The census of no chunk.
    pub fn empty_census(&self) -> Result<Census> {
        let encoder = self.plan.encoder();
        let matrix =
            odg::stream::Census::new(&self.method.resampler, encoder.width(), self.max_bytes)?
                .skipping(
                    (0..).zip(&self.grows).filter_map(|(class, &grows)| (!grows).then_some(class)),
                );
        Ok(Census { matrix: matrix.with_ranges(encoder.ranges())?, parts: Vec::new() })
    }

    /// The census of one chunk.
    pub fn census(&self, chunk: &Chunk) -> Result<Census> {
        let (mut census, encoded) = (self.empty_census()?, Encoded::new(&self.plan, chunk)?);
        census.matrix.add(&encoded.view()?)?;
        let members =
            (chunk.start..).zip(encoded.classes).filter(|&(_, class)| self.grows[class as usize]);
        let members = Vec::from_iter(members);
        if !members.is_empty() {
            let rows = UInt32Array::from_iter_values(
                members.iter().map(|(row, _)| (row - chunk.start) as u32),
            );
            let columns =
                chunk.batch.columns().iter().map(|column| Ok(detach(take(column, &rows, None)?)));
            let cells = RecordBatch::try_new(
                self.plan.header().schema.clone(),
                columns.collect::<Result<_>>()?,
            )?;
            census.parts.push(Part { members, cells });
        }
        Ok(census)
    }

    /// Goes on to the search for the majority near the minority, given the census of all chunks.
    pub fn search(self, Census { matrix, mut parts }: Census) -> Result<Search> {
        let (seed, Self { plan, method, .. }) = (self.method.seed(), self);
        if matrix.sizes() != plan.class_sizes() {
            return Err(Error::Changed);
        }
        parts.sort_by_key(|part| part.members.first().copied());
        let cells = concat_batches(&plan.header().schema, parts.iter().map(|part| &part.cells))?;
        let members = parts.into_iter().flat_map(|part| part.members);
        let nursery = Nursery::new(Pool::new(&plan, cells, true)?, members, seed);
        let survey = odg::stream::Survey::new(
            matrix.with_names(&plan.class_names()),
            method.resampler,
            method.target,
        )?;
        Ok(Search { plan, survey, nursery, seed })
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
