//! Reads files as chunks of rows. The format is detected from the contents, not from the name.

mod arff;
mod blocks;
mod layout;
mod parquet;
mod preamble;
mod records;
mod retype;
mod sample;
mod text;
mod top;
mod version;
mod workbook;

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

pub use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use odg_core::Control;

use self::blocks::Input;
pub use self::layout::ReadOptions;
use self::parquet::{ParquetChunks, Storage};
use self::text::TextChunks;
use crate::{Chunk, Error, Header, Result, Table};

const PARQUET: &[u8] = b"PAR1";
const GZIP: &[u8] = b"\x1f\x8b";
const ZIP: &[u8] = b"PK\x03\x04";
const UNSUPPORTED: [(&[u8], &str); 4] = [
    (b"\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"ARROW1", "an Arrow or Feather file"),
];

enum Chunks {
    Text(Box<TextChunks>),
    Parquet(ParquetChunks),
}

/// An open file, as an iterator over chunks of its rows. It holds only a few at a time.
pub struct Reader {
    header: Header,
    chunks: Chunks,
    rows: u64,
    /// The file's path, to check after reading that the file has not changed.
    path: Option<PathBuf>,
}

impl Reader {
    /// Opens a file, or a folder of Parquet files. If it changes while it is read, that is an error.
    pub fn open(path: &Path, options: ReadOptions) -> Result<Self> {
        let version = version::of(path)?;
        let reader = Self::open_any(path, options)?;
        Ok(Self { header: Header { version, ..reader.header }, path: Some(path.into()), ..reader })
    }

    fn open_any(path: &Path, options: ReadOptions) -> Result<Self> {
        if path.is_dir() {
            return Self::parquet(
                parquet::files_in(path)?.into_iter().map(Storage::File).collect(),
            );
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Self::new(file, options);
        }
        match peek(file)? {
            (magic, _) if magic.starts_with(PARQUET) => {
                Self::parquet(vec![Storage::File(path.into())])
            }
            (magic, input) if magic.starts_with(GZIP) => Self::new(input, options),
            (magic, input) => Self::plain(&magic, input, metadata.len(), options),
        }
    }

    /// Reads from a stream, such as standard input.
    pub fn new(input: impl Read + Send + 'static, options: ReadOptions) -> Result<Self> {
        match peek(input)? {
            (magic, input) if magic.starts_with(GZIP) => {
                let (magic, input) = peek(MultiGzDecoder::new(input))?;
                Self::plain(&magic, input, 0, options)
            }
            (magic, input) => Self::plain(&magic, input, 0, options),
        }
    }

    fn plain(magic: &[u8], mut input: Input, size: u64, options: ReadOptions) -> Result<Self> {
        if let Some((_, what)) = UNSUPPORTED.iter().find(|(start, _)| magic.starts_with(start)) {
            return Err(Error::Unsupported(format!(
                "the file is {what}; save it as CSV or Parquet"
            )));
        }
        if !magic.starts_with(PARQUET) && !magic.starts_with(ZIP) {
            return Self::text(input, size, options);
        }
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes)?;
        if magic.starts_with(PARQUET) {
            return Self::parquet(vec![Storage::Memory(bytes.into())]);
        }
        let (text, sheet) = workbook::to_text(bytes)?;
        let (size, options) =
            (text.len() as u64, ReadOptions { separator: Some(b','), encoding: None, ..options });
        let mut reader = Self::text(Box::new(Cursor::new(text)), size, options)?;
        if let Some(layout) = &mut reader.header.layout {
            layout.sheet = Some(sheet);
        }
        Ok(reader)
    }

    fn text(input: Input, size: u64, options: ReadOptions) -> Result<Self> {
        let (header, chunks) = TextChunks::open(input, size, options)?;
        Ok(Self { header, chunks: Chunks::Text(Box::new(chunks)), rows: 0, path: None })
    }

    fn parquet(files: Vec<Storage>) -> Result<Self> {
        let (header, chunks) = ParquetChunks::open(files)?;
        Ok(Self { header, chunks: Chunks::Parquet(chunks), rows: 0, path: None })
    }

    /// The columns, and the layout of a text file.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Fails unless the table is unchanged since an earlier reading returned `header`.
    pub fn again(self, header: &Header) -> Result<Self> {
        if self.header == *header { Ok(self) } else { Err(Error::Changed) }
    }

    /// The number of rows: exact for Parquet, an estimate for a text file, and unknown for a
    /// stream or a compressed file.
    pub fn expected_rows(&self) -> Option<u64> {
        match &self.chunks {
            Chunks::Text(chunks) => chunks.expected_rows(),
            Chunks::Parquet(chunks) => Some(chunks.rows()),
        }
    }

    /// The chunks, with their progress reported as `stage`.
    pub(crate) fn watched(
        self,
        stage: &'static str,
        control: &Control,
    ) -> impl Iterator<Item = Result<Chunk>> + Send {
        let advance = control.stage(stage, self.expected_rows().unwrap_or(0) as usize);
        self.map(move |chunk| chunk.and_then(|chunk| Ok(advance(chunk.rows()).map(|()| chunk)?)))
    }

    /// Passes the chunks to `gather`. Returns `None` if they and their features would take more
    /// than `memory` bytes.
    pub(crate) fn gather_within<T>(
        self,
        memory: u64,
        control: &Control,
        gather: impl FnOnce(&mut (dyn Iterator<Item = Result<Chunk>> + Send)) -> Result<T>,
    ) -> Result<Option<T>> {
        let (expected, mut bytes, mut fits) = (self.expected_rows().unwrap_or(0), 0, true);
        let gathered = gather(&mut self.watched("reading", control).take_while(|chunk| {
            if let Ok(chunk) = chunk {
                bytes += chunk.bytes_with_features();
                let growth = (expected as f64 / chunk.end().max(1) as f64).max(1.0);
                fits = bytes as f64 * growth <= memory as f64;
            }
            fits
        }))?;
        Ok(fits.then_some(gathered))
    }

    /// Reads all the rows, unless they and their features would take more than `memory` bytes.
    pub fn into_table_within(self, memory: u64, control: &Control) -> Result<Option<Table>> {
        let header = self.header.clone();
        let chunks = self.gather_within(memory, control, |chunks| chunks.collect())?;
        chunks.map(|chunks| Table::from_chunks(header, chunks)).transpose()
    }

    /// Reads all the rows.
    pub fn into_table(self, control: &Control) -> Result<Table> {
        let header = self.header.clone();
        Table::from_chunks(header, self.watched("reading", control).collect::<Result<_>>()?)
    }
}

impl Table {
    /// Reads a file in any supported format, or a folder of Parquet files.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Reader::open(path.as_ref(), ReadOptions::default())?.into_table(&Control::default())
    }

    /// Reads the contents of a file in any supported format.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Reader::new(Cursor::new(bytes.into()), ReadOptions::default())?
            .into_table(&Control::default())
    }
}

impl Iterator for Reader {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        let chunk = match &mut self.chunks {
            Chunks::Text(chunks) => chunks.next(),
            Chunks::Parquet(chunks) => chunks.next().transpose(),
        };
        if !matches!(chunk, Some(Ok(_)))
            && let Some(path) = self.path.take()
            && version::of(&path).ok() != Some(self.header.version)
        {
            return Some(Err(Error::Changed));
        }
        Some(chunk?.map(|mut chunk| {
            chunk.start = self.rows;
            self.rows = chunk.end();
            chunk
        }))
    }
}

/// The first bytes of a stream, and the whole stream.
fn peek(mut input: impl Read + Send + 'static) -> Result<(Vec<u8>, Input)> {
    let mut magic = Vec::new();
    input.by_ref().take(8).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(input))))
}
