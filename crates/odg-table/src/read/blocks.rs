//! Cuts a text stream into blocks of whole rows, which threads can parse independently.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memmem;

use super::records::{Position, count_lines};
use crate::limits::MAX_ROW_BYTES;
use crate::{Error, Result};

const BLOCK_BYTES: usize = 1 << 20;
const HEAD_BYTES: usize = 4 << 20;
/// Wide tables get larger blocks, as each column of a block has a cost of its own.
const BLOCK_BYTES_PER_COLUMN: usize = 2 << 10;
/// The layout is detected from at least this many lines.
const HEAD_LINES: u64 = 8;

pub(super) type Input = Box<dyn Read + Send>;

pub(super) struct Block {
    bytes: Vec<u8>,
    encoding: Option<&'static Encoding>,
    pub line: u64,
    pub line_ends: u64,
}

impl Block {
    pub fn into_text(self) -> Result<String> {
        check_decoded(&self.bytes, self.line, self.encoding)?;
        String::from_utf8(self.bytes).map_err(|error| {
            not_text(&error.as_bytes()[..error.utf8_error().valid_up_to()], self.line, UTF_8)
        })
    }
}

/// The error for invalid text that follows the bytes `before`.
fn not_text(before: &[u8], first_line: u64, encoding: &'static Encoding) -> Error {
    Error::NotText { line: first_line + count_lines(before), encoding: encoding.name() }
}

/// Fails on a replacement character, which the decoder emits for bytes invalid in the `encoding`.
fn check_decoded(bytes: &[u8], first_line: u64, encoding: Option<&'static Encoding>) -> Result<()> {
    match encoding
        .and_then(|encoding| Some((memmem::find(bytes, "\u{fffd}".as_bytes())?, encoding)))
    {
        Some((at, encoding)) => Err(not_text(&bytes[..at], first_line, encoding)),
        None => Ok(()),
    }
}

pub(super) struct Blocks {
    input: Input,
    /// The encoding that the user named. `None` means UTF-8, or whatever a byte-order mark says.
    encoding: Option<&'static Encoding>,
    pending: Vec<u8>,
    line: u64,
    ended: bool,
}

impl Blocks {
    pub fn new(input: Input, encoding: Option<&'static Encoding>) -> Self {
        let encoding = encoding.filter(|&encoding| encoding != UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
        Self {
            input: Box::new(decoder.build(input)),
            encoding,
            pending: Vec::new(),
            line: 1,
            ended: false,
        }
    }

    /// Reads until `size` bytes are pending or the input ends.
    fn fill(&mut self, size: usize) -> Result<()> {
        let wanted = size.saturating_sub(self.pending.len());
        if !self.ended {
            self.pending.reserve_exact(wanted);
            self.ended =
                self.input.by_ref().take(wanted as u64).read_to_end(&mut self.pending)? < wanted;
        }
        Ok(())
    }

    /// Peeks at the first lines, and reads more of them until `enough` accepts the text.
    pub fn head(&mut self, enough: impl Fn(&str) -> bool) -> Result<&str> {
        self.fill(HEAD_BYTES)?;
        while !self.ended
            && self.pending.len() < MAX_ROW_BYTES
            && (count_lines(&self.pending) < HEAD_LINES || !enough(self.pending_lines()?))
        {
            self.fill(2 * self.pending.len())?;
        }
        self.pending_lines()
    }

    fn pending_lines(&self) -> Result<&str> {
        let last_line_end = memchr::memrchr2(b'\n', b'\r', &self.pending);
        let end = if self.ended { Some(self.pending.len()) } else { last_line_end };
        let head = &self.pending[..end.ok_or(Error::RowTooLong { line: 1 })?];
        check_decoded(head, 1, self.encoding)?;
        str::from_utf8(head).map_err(|error| not_text(&head[..error.valid_up_to()], 1, UTF_8))
    }

    /// Drops the part of the head that comes before the rows.
    pub fn skip_to(&mut self, start: Position) {
        self.pending.drain(..start.offset);
        self.line = start.line;
    }

    pub fn next(
        &mut self,
        whole_rows: impl Fn(&[u8]) -> Option<usize>,
        columns: usize,
    ) -> Result<Option<Block>> {
        let mut size = (columns * BLOCK_BYTES_PER_COLUMN).clamp(BLOCK_BYTES, 16 * BLOCK_BYTES);
        let end = loop {
            self.fill(size)?;
            let next = &self.pending[..size.min(self.pending.len())];
            let is_last = self.ended && next.len() == self.pending.len();
            match if is_last { Some(next.len()) } else { whole_rows(next) } {
                Some(0) => return Ok(None),
                Some(end) => break end,
                None if size >= MAX_ROW_BYTES => {
                    (self.ended, self.pending) = (true, Vec::new());
                    return Err(Error::RowTooLong { line: self.line });
                }
                None => size = MAX_ROW_BYTES.min(2 * size),
            }
        };
        let rest = self.pending.split_off(end);
        let mut bytes = std::mem::replace(&mut self.pending, rest);
        bytes.shrink_to_fit();
        let block = Block {
            encoding: self.encoding,
            line: self.line,
            line_ends: count_lines(&bytes),
            bytes,
        };
        self.line += block.line_ends;
        Ok(Some(block))
    }
}
