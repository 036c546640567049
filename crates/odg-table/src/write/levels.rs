//! A column of levels as Parquet pages. pandas takes a category's levels and their order from the
//! dictionary page, which the `parquet` crate would fill in order of appearance.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use bytes::Bytes;
use foldhash::HashMap;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use crate::cell::text::{is_text, strings};
use crate::{Error, Result};

const PAGE_ROWS: usize = 1 << 16;
const NULL: u32 = u32::MAX;

pub(super) fn holds_levels(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Dictionary(_, levels) if is_text(levels))
}

/// One column of one row group.
pub(super) struct LevelWriter {
    column: ColumnDescPtr,
    codes: HashMap<String, u32>,
    /// The levels as the dictionary page has them.
    dictionary: Vec<u8>,
    /// The levels of the last batch, and the code of each.
    last: Option<(ArrayRef, Vec<u32>)>,
    rows: Vec<u32>,
}

impl LevelWriter {
    /// Starts with the levels of `first`, so that every row group lists them in the same order.
    pub fn new(column: ColumnDescPtr, first: &ArrayRef) -> Result<Self> {
        let (codes, dictionary, rows) = Default::default();
        let mut writer = Self { column, codes, dictionary, last: None, rows };
        writer.write(&first.slice(0, 0))?;
        Ok(writer)
    }

    pub fn write(&mut self, array: &ArrayRef) -> Result<()> {
        let array = array.as_any_dictionary();
        let levels = array.values();
        let codes = match self.last.take() {
            Some((last, codes)) if last.to_data().ptr_eq(&levels.to_data()) => codes,
            _ => {
                strings(levels)?.iter().map(|level| level.map_or(NULL, |l| self.code(l))).collect()
            }
        };
        let keys = if codes.is_empty() { vec![0; array.len()] } else { array.normalized_keys() };
        let code = |(row, key)| codes.get(key).copied().filter(|_| array.is_valid(row));
        self.rows.extend(keys.into_iter().enumerate().map(|cell| code(cell).unwrap_or(NULL)));
        self.last = Some((levels.clone(), codes));
        // Readers take the keys' type from the schema, and would fail on a larger code.
        let keys = array.keys().data_type();
        let bits =
            8 * keys.primitive_width().unwrap_or(4).min(4) - usize::from(keys.is_signed_integer());
        if self.codes.len() as u64 > 1 << bits {
            let problem = format!("has more levels than its {keys} keys can number");
            return Err(Error::Column { column: self.column.name().into(), problem });
        }
        Ok(())
    }

    fn code(&mut self, level: &str) -> u32 {
        let next = self.codes.len() as u32;
        *self.codes.entry(level.into()).or_insert_with(|| {
            self.dictionary.extend((level.len() as u32).to_le_bytes());
            self.dictionary.extend(level.as_bytes());
            next
        })
    }

    pub fn memory_size(&self) -> usize {
        4 * self.rows.len() + 2 * self.dictionary.len()
    }

    pub fn close(self) -> Result<(Bytes, ColumnCloseResult)> {
        let mut sink = TrackedWrite::new(Vec::new());
        let mut pages = SerializedPageWriter::new(&mut sink);
        let mut write = |bytes: &[u8], page: &dyn Fn(Bytes) -> Page| -> Result<_> {
            let packed =
                snap::raw::Encoder::new().compress_vec(bytes).map_err(std::io::Error::from)?;
            Ok(pages.write_page(CompressedPage::new(page(packed.into()), bytes.len()))?)
        };
        let (num_values, encoding) = (self.codes.len() as u32, Encoding::PLAIN);
        let dictionary = write(&self.dictionary, &|buf| Page::DictionaryPage {
            buf,
            num_values,
            encoding,
            is_sorted: false,
        })?;
        let mut unpacked = dictionary.uncompressed_size;
        for rows in self.rows.chunks(PAGE_ROWS) {
            let page = |buf| Page::DataPage {
                buf,
                num_values: rows.len() as u32,
                encoding: Encoding::RLE_DICTIONARY,
                def_level_encoding: Encoding::RLE,
                rep_level_encoding: Encoding::RLE,
                statistics: None,
            };
            unpacked += write(&self.data_page(rows), &page)?.uncompressed_size;
        }
        let (bytes, rows) = (Bytes::from(sink.into_inner()?), self.rows.len());
        let metadata = ColumnChunkMetaData::builder(self.column)
            .set_compression(Compression::SNAPPY)
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
            .set_num_values(rows as i64)
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(unpacked as i64)
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(dictionary.bytes_written as i64)
            .build()?;
        let closed = ColumnCloseResult {
            bytes_written: bytes.len() as u64,
            rows_written: rows as u64,
            metadata,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok((bytes, closed))
    }

    /// Which rows have a value, if any may lack one; the width of a code; and the codes.
    fn data_page(&self, rows: &[u32]) -> Vec<u8> {
        let mut page = Vec::new();
        if self.column.max_def_level() > 0 {
            let present =
                bit_packed(&Vec::from_iter(rows.iter().map(|&code| (code != NULL).into())), 1);
            page.extend((present.len() as u32).to_le_bytes());
            page.extend(present);
        }
        let width = self.codes.len().max(2).next_power_of_two().ilog2();
        page.push(width as u8);
        let codes = Vec::from_iter(rows.iter().copied().filter(|&code| code != NULL));
        page.extend(bit_packed(&codes, width));
        page
    }
}

/// Parquet's hybrid encoding, with bit-packed runs alone. Each has a header of one byte, which
/// counts up to 63 groups of eight values.
fn bit_packed(values: &[u32], width: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    for run in values.chunks(63 * 8) {
        bytes.push((run.len().div_ceil(8) as u8) << 1 | 1);
        let (mut pending, mut bits) = (0u64, 0);
        for &value in run.iter().chain(&[0; 7]).take(run.len().next_multiple_of(8)) {
            (pending, bits) = (pending | u64::from(value) << bits, bits + width);
            while bits >= 8 {
                bytes.push(pending as u8);
                (pending, bits) = (pending >> 8, bits - 8);
            }
        }
    }
    bytes
}
