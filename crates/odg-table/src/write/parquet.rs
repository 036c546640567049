//! Batches to Parquet, with the columns shared out among the threads.

use std::io::Write;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use crate::{Result, pipeline};

/// A row group is held in memory until it is whole.
const ROW_GROUP_BYTES: usize = 48 << 20;
const MIN_ROW_GROUP_ROWS: usize = 1 << 12;

pub(super) struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    factory: ArrowRowGroupWriterFactory,
    /// The writers of the open row group, and its rows so far.
    columns: Vec<ArrowColumnWriter>,
    rows: usize,
}

impl<W: Write + Send> ParquetWriter<W> {
    pub fn new(sink: W, schema: SchemaRef) -> Result<Self> {
        let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        // Drawn floats hardly repeat, so building a dictionary of them is wasted time.
        for field in schema.fields().iter().filter(|field| field.data_type().is_floating()) {
            properties =
                properties.set_column_dictionary_enabled(field.name().as_str().into(), false);
        }
        let (file, factory) = ArrowWriter::try_new(sink, schema, Some(properties.build()))?
            .into_serialized_writer()?;
        Ok(Self { file, factory, columns: Vec::new(), rows: 0 })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        if batch.num_rows() == 0 {
            return Ok(());
        }
        if self.columns.is_empty() {
            self.columns =
                self.factory.create_column_writers(self.file.flushed_row_groups().len())?;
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
            self.end_row_group()
        } else {
            Ok(())
        }
    }

    fn end_row_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for column in pipeline::map(self.columns.drain(..), |column| Ok(column.close()?))? {
            column.append_to_row_group(&mut group)?;
        }
        group.close()?;
        self.rows = 0;
        Ok(())
    }

    pub fn close(mut self) -> Result<()> {
        if self.rows > 0 {
            self.end_row_group()?;
        }
        self.file.close()?;
        Ok(())
    }
}
