//! Batches to Parquet, with the columns shared out among the threads.

use std::io::Write;
use std::panic::resume_unwind;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;

use super::row_group::{Closed, RowGroup, store};
use crate::Result;
use crate::profiler::PROVENANCE;

/// Writes the batches that `fill` gives to its argument.
pub(super) fn write(
    sink: impl Write + Send,
    schema: SchemaRef,
    fill: impl FnOnce(&mut Encoder) -> Result<()>,
) -> Result<()> {
    let properties = WriterProperties::builder().set_key_value_metadata(Some(notes(&schema)));
    let (mut file, _) =
        ArrowWriter::try_new(sink, schema, Some(properties.build()))?.into_serialized_writer()?;
    let (finished, groups) = sync_channel(0);
    thread::scope(|scope| -> Result<()> {
        // A separate thread writes to disk, so that the others can go on encoding.
        let storing = thread::Builder::new().spawn_scoped(scope, || {
            groups.into_iter().try_for_each(|columns| store(&mut file, columns))
        })?;
        let mut encoder = Encoder { finished, first: None, group: None };
        let filled = fill(&mut encoder).and_then(|()| encoder.end_row_group());
        drop(encoder);
        storing.join().unwrap_or_else(|panic| resume_unwind(panic)).and(filled)
    })?;
    file.close()?;
    Ok(())
}

/// The input's key-value metadata, to carry over. Spark keeps its types and calendar there, and
/// would hide any column that its stored schema lacks.
fn notes(schema: &Schema) -> Vec<KeyValue> {
    let has_provenance = schema.fields().find(PROVENANCE[0]).is_some();
    let lists_columns = |key: &str| key == "org.apache.spark.sql.parquet.row.metadata";
    let notes = schema.metadata().iter().filter(|(key, _)| !(has_provenance && lists_columns(key)));
    let mut notes =
        Vec::from_iter(notes.map(|(key, value)| KeyValue::new(key.clone(), value.clone())));
    notes.sort_by(|a, b| a.key.cmp(&b.key));
    notes
}

pub(super) struct Encoder {
    /// Takes whole row groups.
    finished: SyncSender<Closed>,
    first: Option<RecordBatch>,
    group: Option<RowGroup>,
}

impl Encoder {
    pub fn add(&mut self, batch: &RecordBatch) -> Result<()> {
        if batch.num_rows() == 0 {
            return Ok(());
        }
        let first = self.first.get_or_insert_with(|| batch.clone());
        let group = self.group.take().map_or_else(|| RowGroup::new(first), Ok)?;
        if self.group.insert(group).add(batch)? { self.end_row_group() } else { Ok(()) }
    }

    fn end_row_group(&mut self) -> Result<()> {
        let Some((group, first)) = self.group.take().zip(self.first.as_ref()) else {
            return Ok(());
        };
        // The other end only hangs up with an error of its own, which is then the one reported.
        self.finished.send(group.close(first)?).map_err(|_| odg_core::Error::Cancelled.into())
    }
}
