//! A stream of text to blocks of whole rows, which threads can then parse apart.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Input;
use super::records::{Dialect, Position, count_lines};
use crate::limits::MAX_ROW_BYTES;
use crate::{Error, Result};

const BLOCK_BYTES: usize = 2 << 20;
/// Wide tables get larger blocks, as each column of a block has a cost of its own.
const BLOCK_BYTES_PER_COLUMN: usize = 2 << 10;
/// The layout is judged by at least this many lines.
const HEAD_LINES: u64 = 8;

pub(super) struct Block {
    bytes: Vec<u8>,
    pub line: u64,
}

impl Block {
    pub fn text(&self) -> Result<&str> {
        decode(&self.bytes, self.line)
    }
}

fn decode(bytes: &[u8], first_line: u64) -> Result<&str> {
    str::from_utf8(bytes).map_err(|error| Error::NotText {
        line: first_line + count_lines(&bytes[..error.valid_up_to()]),
    })
}

pub(super) struct Blocks {
    input: Input,
    pending: Vec<u8>,
    line: u64,
    ended: bool,
}

impl Blocks {
    pub fn new(input: Input) -> Self {
        let input =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Self { input: Box::new(input), pending: Vec::new(), line: 1, ended: false }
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

    /// The first lines, which stay pending.
    pub fn head(&mut self) -> Result<&str> {
        self.fill(2 * BLOCK_BYTES)?;
        while !self.ended
            && self.pending.len() < MAX_ROW_BYTES
            && count_lines(&self.pending) < HEAD_LINES
        {
            self.fill(2 * self.pending.len())?;
        }
        let last_line_end = memchr::memrchr2(b'\n', b'\r', &self.pending);
        let end = if self.ended { Some(self.pending.len()) } else { last_line_end };
        decode(&self.pending[..end.ok_or(Error::RowTooLong { line: 1 })?], 1)
    }

    /// Drops the part of the head that comes before the rows.
    pub fn skip_to(&mut self, start: Position) {
        self.pending.drain(..start.offset);
        self.line = start.line;
    }

    pub fn next(&mut self, dialect: Dialect, columns: usize) -> Result<Option<Block>> {
        let mut size = (columns * BLOCK_BYTES_PER_COLUMN).clamp(BLOCK_BYTES, MAX_ROW_BYTES);
        let end = loop {
            self.fill(size)?;
            match if self.ended {
                Some(self.pending.len())
            } else {
                dialect.whole_rows(&self.pending)
            } {
                Some(0) => return Ok(None),
                Some(end) => break end,
                None if size >= MAX_ROW_BYTES => {
                    (self.ended, self.pending) = (true, Vec::new());
                    return Err(Error::RowTooLong { line: self.line });
                }
                None => size *= 2,
            }
        };
        let rest = self.pending.split_off(end);
        let block = Block { bytes: std::mem::replace(&mut self.pending, rest), line: self.line };
        self.line += count_lines(&block.bytes);
        Ok(Some(block))
    }
}
