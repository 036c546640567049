//! Parquet files to chunks. Threads share out the columns, not the row groups, which can be huge.

use std::collections::VecDeque;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use bytes::Bytes;
use odg_core::parallel;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::file::reader::ChunkReader;

use crate::chunk::rows_per_chunk;
use crate::{Chunk, Error, Header, Result, pipeline};

pub(super) enum Storage {
    File(PathBuf),
    Memory(Bytes),
}

impl Storage {
    /// The files of a folder by name, without markers such as `_SUCCESS` and `.crc` files.
    pub fn folder(folder: &Path) -> Result<Vec<Self>> {
        let mut paths = Vec::new();
        for entry in folder.read_dir()? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(['_', '.']) {
                continue;
            }
            if entry.path().is_dir() {
                return Err(Error::Unsupported(format!(
                    "{:?} is a folder within the folder; a partitioned data set is not supported",
                    entry.file_name()
                )));
            }
            paths.push(entry.path());
        }
        paths.sort();
        Ok(paths.into_iter().map(Self::File).collect())
    }

    fn name(&self) -> String {
        match self {
            Self::File(path) => format!("{:?}", path.file_name().unwrap_or_default()),
            Self::Memory(_) => "the input".into(),
        }
    }

    fn metadata(&self) -> Result<ArrowReaderMetadata> {
        let metadata = match self {
            Self::File(path) => ArrowReaderMetadata::load(&File::open(path)?, Default::default()),
            Self::Memory(bytes) => ArrowReaderMetadata::load(bytes, Default::default()),
        };
        metadata.map_err(|error| {
            Error::Unsupported(format!("{} is not a whole Parquet file ({error})", self.name()))
        })
    }

    /// A reader for each thread's share of the columns.
    fn readers(&self) -> Result<Vec<ParquetRecordBatchReader>> {
        fn build(
            input: impl ChunkReader + 'static,
            metadata: &ArrowReaderMetadata,
            columns: std::ops::Range<usize>,
        ) -> Result<ParquetRecordBatchReader> {
            Ok(ParquetRecordBatchReaderBuilder::new_with_metadata(input, metadata.clone())
                .with_projection(ProjectionMask::roots(metadata.parquet_schema(), columns))
                .with_batch_size(rows_per_chunk(metadata.schema().fields().len()))
                .build()?)
        }
        let metadata = self.metadata()?;
        let width = metadata.schema().fields().len();
        // Clones of a file share one position, so each reader opens its own.
        let reader = |columns| match self {
            Self::File(path) => build(File::open(path)?, &metadata, columns),
            Self::Memory(bytes) => build(bytes.clone(), &metadata, columns),
        };
        parallel::blocks(width, width.div_ceil(pipeline::wave())).map(reader).collect()
    }
}

pub(super) struct ParquetChunks {
    schema: SchemaRef,
    files: VecDeque<Storage>,
    readers: Vec<ParquetRecordBatchReader>,
    rows: u64,
}

impl ParquetChunks {
    pub fn open(files: Vec<Storage>) -> Result<(Header, Self)> {
        let first = files.first().ok_or(Error::Unsupported("the folder has no files".into()))?;
        let (mut schema, mut rows) = (Schema::clone(first.metadata()?.schema()), 0u64);
        for file in &files {
            let metadata = file.metadata()?;
            let pairs = || schema.fields().iter().zip(metadata.schema().fields());
            if schema.fields().len() != metadata.schema().fields().len()
                || pairs().any(|(a, b)| a.name() != b.name() || a.data_type() != b.data_type())
            {
                let (file, first) = (file.name(), first.name());
                return Err(Error::Unsupported(format!(
                    "{file} has other columns or types than {first}"
                )));
            }
            let nullable = pairs()
                .map(|(a, b)| (**a).clone().with_nullable(a.is_nullable() || b.is_nullable()));
            schema.fields = nullable.collect();
            rows =
                rows.saturating_add(metadata.metadata().file_metadata().num_rows().max(0) as u64);
        }
        let schema = Arc::new(schema);
        Ok((
            Header::new(schema.clone())?,
            Self { schema, files: files.into(), readers: Vec::new(), rows },
        ))
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn next(&mut self) -> Result<Option<Chunk>> {
        loop {
            let parts =
                pipeline::map(&mut self.readers, |reader| Ok(reader.next().transpose()?))?;
            let columns =
                Vec::from_iter(parts.iter().flatten().flat_map(|part| part.columns()).cloned());
            if !columns.is_empty() {
                return Ok(Some(Chunk::new(
                    RecordBatch::try_new(self.schema.clone(), columns)?,
                    0,
                )));
            }
            let Some(file) = self.files.pop_front() else { return Ok(None) };
            self.readers = file.readers()?;
        }
    }
}
