//! Reads Parquet in chunks. Threads split the columns, not the row groups, which can be huge.

use std::collections::VecDeque;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, DataType, Schema, SchemaRef, TimeUnit};
use bytes::Bytes;
use odg_core::parallel;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::file::reader::ChunkReader;

use super::retype::{Retype, has_arrow_schema};
use crate::cell::typed::exact_ticks;
use crate::chunk::{WIDE, rows_per_chunk};
use crate::{Chunk, Error, Header, Result, pipeline};

#[derive(Clone)]
pub(super) enum Storage {
    File(PathBuf),
    Memory(Bytes),
}

/// The files of a folder by name, without markers such as `_SUCCESS` and `.crc` files.
pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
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
    Ok(paths)
}

impl Storage {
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
}

/// The decoders of a wide row group with no more rows than this would take more memory than its
/// cells. So it is read whole, a few columns at a time.
const FEW_ROWS: i64 = 1 << 14;

type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>> + Send>;

/// A file that is being read.
struct Source {
    storage: Storage,
    metadata: ArrowReaderMetadata,
    /// The row groups that are still to come, in runs that one reader can take.
    runs: VecDeque<Range<usize>>,
}

impl Source {
    fn new(storage: Storage, has_siblings: bool) -> Result<Self> {
        let metadata = storage.metadata()?;
        let (groups, mut fields) =
            (metadata.metadata().num_row_groups(), metadata.schema().fields().iter());
        // A batch from two row groups would get a new dictionary, without the levels' order.
        let has_levels = fields.any(|field| matches!(field.data_type(), DataType::Dictionary(..)));
        let one_by_one = has_levels || metadata.schema().fields().len() > WIDE;
        let runs = parallel::blocks(groups, if one_by_one { 1 } else { groups.max(1) }).collect();
        let source = Self { storage, metadata, runs };
        let retype =
            Retype { int96_as_micros: !source.has_int96_nanoseconds()?, wide_keys: has_siblings };
        Ok(Self { metadata: retype.apply(source.metadata)?, ..source })
    }

    /// Whether microseconds would lose digits of INT96 timestamps that were nanoseconds when written.
    fn has_int96_nanoseconds(&self) -> Result<bool> {
        let (leaves, fields) = (self.metadata.parquet_schema(), self.metadata.schema().fields());
        let is_nanoseconds = |&leaf: &usize| {
            let data_type =
                fields.get(leaves.get_column_root_idx(leaf)).map(|field| field.data_type());
            leaves.column(leaf).physical_type() == Type::INT96
                && matches!(data_type, Some(DataType::Timestamp(TimeUnit::Nanosecond, _)))
        };
        let columns = Vec::from_iter((0..leaves.num_columns()).filter(is_nanoseconds));
        if columns.is_empty() || !has_arrow_schema(&self.metadata) {
            return Ok(false);
        }
        let groups = 0..self.metadata.metadata().num_row_groups();
        for batch in self.reader(groups, ProjectionMask::leaves(leaves, columns), 1 << 14)? {
            for column in batch?.columns() {
                if exact_ticks(column)?.iter().flatten().any(|nanos| nanos % 1000 != 0) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn reader(
        &self,
        groups: Range<usize>,
        columns: ProjectionMask,
        rows: usize,
    ) -> Result<ParquetRecordBatchReader> {
        fn build(
            input: impl ChunkReader + 'static,
            metadata: &ArrowReaderMetadata,
            (groups, columns, rows): (Range<usize>, ProjectionMask, usize),
        ) -> Result<ParquetRecordBatchReader> {
            let builder =
                ParquetRecordBatchReaderBuilder::new_with_metadata(input, metadata.clone());
            let builder = builder.with_row_groups(groups.collect()).with_projection(columns);
            Ok(builder.with_batch_size(rows).build()?)
        }
        // Clones of a file share one position, so each reader opens its own.
        match &self.storage {
            Storage::File(path) => {
                build(File::open(path)?, &self.metadata, (groups, columns, rows))
            }
            Storage::Memory(bytes) => build(bytes.clone(), &self.metadata, (groups, columns, rows)),
        }
    }

    /// Splits the columns into ranges to read in parallel, and returns the batches of each range.
    fn shares(&self, groups: Range<usize>) -> Result<Vec<Batches>> {
        let width = self.metadata.schema().fields().len();
        let rows = rows_per_chunk(width, self.row_bytes(groups.clone())?);
        let all = &self.metadata.metadata().row_groups()[groups.clone()];
        let is_flat = width > WIDE && all.iter().all(|group| group.num_rows() <= FEW_ROWS);
        let share = if is_flat { WIDE / 4 } else { width.div_ceil(pipeline::wave()) };
        pipeline::map(parallel::blocks(width, share), |columns| {
            let columns = ProjectionMask::roots(self.metadata.parquet_schema(), columns);
            let reader = self.reader(groups.clone(), columns, rows)?;
            Ok(if is_flat {
                Box::new(Vec::from_iter(reader).into_iter()) as Batches
            } else {
                Box::new(reader)
            })
        })
    }

    /// About how many bytes a row takes once it is read, in the row group where they are longest.
    fn row_bytes(&self, groups: Range<usize>) -> Result<usize> {
        const TRIED: usize = 32;
        let (mut most, mut unmeasured) = (0, Vec::new());
        for group in &self.metadata.metadata().row_groups()[groups.clone()] {
            let mut bytes = 0i64;
            for (leaf, column) in group.columns().iter().enumerate() {
                let text = column.unencoded_byte_array_data_bytes();
                unmeasured.extend(
                    (text.is_none() && column.column_type() == Type::BYTE_ARRAY).then_some(leaf),
                );
                // The values of a list count too.
                let values = column.num_values().saturating_mul(8).max(column.uncompressed_size());
                bytes = bytes.saturating_add(values.max(text.unwrap_or(0)));
            }
            most = most.max(bytes / group.num_rows().max(1));
        }
        // Older writers do not record how long the text behind a dictionary is.
        let texts =
            ProjectionMask::leaves(self.metadata.parquet_schema(), unmeasured.iter().copied());
        let first =
            if unmeasured.is_empty() { None } else { self.reader(groups, texts, TRIED)?.next() };
        let tried = first.transpose()?.map_or(0, |rows| rows.get_array_memory_size() / TRIED);
        Ok(tried.max(most as usize))
    }
}

pub(super) struct ParquetChunks {
    schema: SchemaRef,
    files: VecDeque<Storage>,
    source: Option<Source>,
    shares: Vec<Batches>,
    rows: u64,
}

impl ParquetChunks {
    pub fn open(files: Vec<Storage>) -> Result<(Header, Self)> {
        let mut files = VecDeque::from(files);
        let first =
            files.pop_front().ok_or(Error::Unsupported("the folder has no files".into()))?;
        let first = Source::new(first, !files.is_empty())?;
        let (mut schema, mut rows) = (Schema::clone(first.metadata.schema()), 0u64);
        let mut empty = vec![true; schema.fields().len()];
        let others = files
            .iter()
            .map(|file| (file, Source::new(file.clone(), true).map(|source| source.metadata)));
        for (file, metadata) in
            [(&first.storage, Ok(first.metadata.clone()))].into_iter().chain(others)
        {
            let metadata = metadata?;
            let pairs = || schema.fields().iter().zip(metadata.schema().fields());
            if schema.fields().len() != metadata.schema().fields().len()
                || pairs().any(|(a, b)| a.name() != b.name() || a.data_type() != b.data_type())
            {
                let (file, first) = (file.name(), first.storage.name());
                return Err(Error::Unsupported(format!(
                    "{file} has other columns or types than {first}"
                )));
            }
            let nullable = pairs().map(|(a, b)| if b.is_nullable() { b } else { a }.clone());
            schema.fields = nullable.collect();
            rows =
                rows.saturating_add(metadata.metadata().file_metadata().num_rows().max(0) as u64);
            unmark_filled(&metadata, &mut empty);
        }
        let schema = Arc::new(schema);
        let mut header = Header::new(schema.clone())?;
        for (declared, empty) in header.declarations.iter_mut().zip(empty) {
            declared.seems_empty |= empty;
        }
        Ok((header, Self { schema, files, source: Some(first), shares: Vec::new(), rows }))
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn next(&mut self) -> Result<Option<Chunk>> {
        while let Some(source) = &mut self.source {
            let parts = pipeline::map(&mut self.shares, |share| Ok(share.next().transpose()?))?;
            let columns =
                Vec::from_iter(parts.iter().flatten().flat_map(|part| part.columns()).cloned());
            if !columns.is_empty() {
                let batch = RecordBatch::try_new(self.schema.clone(), columns)?;
                return Ok(Some(Chunk::new(batch, 0)));
            }
            self.shares.clear();
            match source.runs.pop_front() {
                Some(groups) => self.shares = source.shares(groups)?,
                None => {
                    self.source =
                        self.files.pop_front().map(|file| Source::new(file, true)).transpose()?
                }
            }
        }
        Ok(None)
    }
}

/// Clears `empty` for each column, unless the file's statistics show that it is all null.
fn unmark_filled(metadata: &ArrowReaderMetadata, empty: &mut [bool]) {
    for group in metadata.metadata().row_groups() {
        for (leaf, column) in group.columns().iter().enumerate() {
            let nulls = column.statistics().and_then(|statistics| statistics.null_count_opt());
            if let Some(empty) = empty.get_mut(metadata.parquet_schema().get_column_root_idx(leaf))
            {
                *empty &= nulls == Some(column.num_values() as u64);
            }
        }
    }
}
