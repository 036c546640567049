//! Batches to Parquet, with the columns shared out among the threads.

use std::io::Write;
use std::panic::resume_unwind;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves,
};
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use crate::{Result, pipeline};

/// One row group is held in memory until it is whole, and the one before until it is written.
const ROW_GROUP_BYTES: usize = 32 << 20;
const MIN_ROW_GROUP_ROWS: usize = 1 << 12;

/// Writes the batches that `fill` gives to its argument.
pub(super) fn write(
    sink: impl Write + Send,
    schema: SchemaRef,
    fill: impl FnOnce(&mut Encoder) -> Result<()>,
) -> Result<()> {
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    // Drawn floats hardly repeat, so building a dictionary of them is wasted time.
    for field in schema.fields().iter().filter(|field| field.data_type().is_floating()) {
        properties = properties.set_column_dictionary_enabled(field.name().as_str().into(), false);
    }
    let (mut file, factory) =
        ArrowWriter::try_new(sink, schema, Some(properties.build()))?.into_serialized_writer()?;
    let (finished, groups) = sync_channel(0);
    thread::scope(|scope| -> Result<()> {
        // The others go on encoding while this thread waits for the disk.
        let storing = thread::Builder::new().spawn_scoped(scope, || {
            groups.into_iter().try_for_each(|columns| store(&mut file, columns))
        })?;
        let mut encoder = Encoder { factory, finished, groups: 0, columns: Vec::new(), rows: 0 };
        let filled = fill(&mut encoder).and_then(|()| encoder.end_row_group());
        drop(encoder);
        storing.join().unwrap_or_else(|panic| resume_unwind(panic)).and(filled)
    })?;
    file.close()?;
    Ok(())
}

fn store(
    file: &mut SerializedFileWriter<impl Write + Send>,
    columns: Vec<ArrowColumnChunk>,
) -> Result<()> {
    let mut group = file.next_row_group()?;
    columns.into_iter().try_for_each(|column| column.append_to_row_group(&mut group))?;
    group.close()?;
    Ok(())
}

pub(super) struct Encoder {
    factory: ArrowRowGroupWriterFactory,
    /// Takes whole row groups, of which there have been `groups`.
    finished: SyncSender<Vec<ArrowColumnChunk>>,
    groups: usize,
    /// The writers of the open row group, and its rows so far.
    columns: Vec<ArrowColumnWriter>,
    rows: usize,
}

impl Encoder {
    pub fn add(&mut self, batch: &RecordBatch) -> Result<()> {
        if batch.num_rows() == 0 {
            return Ok(());
        }
        if self.columns.is_empty() {
            self.columns = self.factory.create_column_writers(self.groups)?;
        }
        let mut leaves = Vec::new();
        for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
            leaves.extend(compute_leaves(field, array)?);
        }
        pipeline::map(self.columns.iter_mut().zip(&leaves), |(column, leaf)| {
            Ok(column.write(leaf)?)
        })?;
        self.rows += batch.num_rows();
        let bytes: usize = self.columns.iter().map(ArrowColumnWriter::memory_size).sum();
        if bytes >= ROW_GROUP_BYTES && self.rows >= MIN_ROW_GROUP_ROWS {
            self.end_row_group()?;
        }
        Ok(())
    }

    fn end_row_group(&mut self) -> Result<()> {
        if self.rows == 0 {
            return Ok(());
        }
        let columns = pipeline::map(self.columns.drain(..), |column| Ok(column.close()?))?;
        (self.groups, self.rows) = (self.groups + 1, 0);
        // The other end only hangs up with an error of its own, which is then the one reported.
        self.finished.send(columns).map_err(|_| odg_core::Error::Cancelled.into())
    }
}
