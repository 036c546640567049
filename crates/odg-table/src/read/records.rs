//! Splits delimited text into rows of cells.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3, memrchr2};
use wide::u8x32;

use crate::cell::words::{DASHES, trim};
use crate::{Error, Result};

/// The separator that stands for any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';

pub(super) type Cells<'a> = Vec<Cow<'a, str>>;

/// How cells are separated and quoted.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dialect {
    pub separator: u8,
}

enum Quote {
    ClosedAt(usize),
    /// Other text follows the closing quote, so the quotes are part of the cell.
    Literal,
    Open,
}

impl Dialect {
    fn is_padding(self, byte: u8) -> bool {
        byte == b' ' || (byte == b'\t' && self.separator != b'\t')
    }

    fn ends_cell(self, byte: u8) -> bool {
        byte == self.separator || is_line_end(byte) || (byte == b'\t' && self.separator == BLANKS)
    }

    #[inline(always)]
    fn skip_padding(self, bytes: &[u8], mut at: usize) -> usize {
        while bytes.get(at).is_some_and(|&byte| self.is_padding(byte)) {
            at += 1;
        }
        at
    }

    /// The length of an unquoted cell. Most end too soon to repay a call to `memchr`.
    #[inline(always)]
    fn cell_length(self, rest: &[u8]) -> Option<usize> {
        let ends = rest.first_chunk().map_or(0, |&start| {
            let is = |byte| u8x32::from_array(start).simd_eq(u8x32::splat(byte));
            (is(self.separator) | is(b'\n') | is(b'\r')).to_bitmask()
        });
        match ends {
            0 => memchr3(self.separator, b'\n', b'\r', rest),
            _ => Some(ends.trailing_zeros() as usize),
        }
    }

    fn quote(self, bytes: &[u8], open: usize) -> Quote {
        let mut at = open + 1;
        while let Some(found) = bytes.get(at..).and_then(|rest| memchr(b'"', rest)) {
            at += found;
            if bytes.get(at + 1) == Some(&b'"') {
                at += 2;
                continue;
            }
            let ends = |at| bytes.get(at).is_none_or(|&byte| self.ends_cell(byte));
            let closes = ends(at + 1) || ends(self.skip_padding(bytes, at + 1));
            return match (closes, memchr2(b'\n', b'\r', &bytes[open..at]).is_some()) {
                (true, _) => Quote::ClosedAt(at),
                (false, false) => Quote::Literal,
                _ => Quote::Open,
            };
        }
        Quote::Open
    }

    /// The length of the whole rows at the start of `bytes`, if there are any.
    pub fn whole_rows(self, bytes: &[u8]) -> Option<usize> {
        let bytes = &bytes[..whole_lines(bytes)?];
        let (mut at, mut end) = (0, None);
        while let Some(open) = memchr(b'"', &bytes[at..]) {
            let open = at + open;
            end = memrchr2(b'\n', b'\r', &bytes[at..open]).map(|last| at + last + 1).or(end);
            let mut before = bytes[..open].iter().rev();
            let before = before.find(|&&byte| self.ends_cell(byte) || !self.is_padding(byte));
            at = match before
                .is_none_or(|&byte| self.ends_cell(byte))
                .then(|| self.quote(bytes, open))
            {
                Some(Quote::ClosedAt(close)) => close + 1,
                Some(Quote::Open) => return end,
                Some(Quote::Literal) | None => open + 1,
            };
        }
        Some(bytes.len())
    }
}

/// Whether a row is blank, or a horizontal rule such as the one below a report's header. One or two
/// dashes may be a value, so a rule needs at least three in some cell.
fn is_decoration(cells: &[Cow<'_, str>]) -> bool {
    let is_stroke = |c| matches!(c, '=' | '_') || DASHES.contains(&c);
    let is_line = |cell: &str| {
        cell.chars().all(|c| is_stroke(c) || matches!(c, '+' | ':' | '|' | ' '))
            && cell.contains(is_stroke)
    };
    let filled = || cells.iter().map(|cell| trim(cell)).filter(|cell| !cell.is_empty());
    let longest = || filled().map(|cell| cell.matches(is_stroke).count()).max();
    filled().all(is_line) && longest().is_none_or(|strokes| strokes > 2)
}

fn unescape(quoted: &str) -> Cow<'_, str> {
    if quoted.contains('"') { quoted.replace("\"\"", "\"").into() } else { quoted.into() }
}

/// The length of the whole lines at the start of `bytes`, if there are any.
pub(super) fn whole_lines(bytes: &[u8]) -> Option<usize> {
    // A final CR may be half of a CRLF.
    Some(memrchr2(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes))? + 1)
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// The number of line ends, each an LF, a CRLF or a CR.
pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    let lone = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', bytes).count() + lone.count()) as u64
}

/// Where a row starts.
#[derive(Debug, Clone, Copy)]
pub(super) struct Position {
    pub offset: usize,
    pub line: u64,
}

/// A cursor over the rows of a text.
pub(super) struct Records<'a> {
    text: &'a str,
    dialect: Dialect,
    next: Position,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, line: u64, dialect: Dialect) -> Self {
        Self { text, dialect, next: Position { offset: 0, line } }
    }

    pub fn position(&self) -> Position {
        self.next
    }

    /// Reads the next row into `cells`, skipping blank rows and rules, and returns its position.
    pub fn read(&mut self, cells: &mut Cells<'a>) -> Result<Option<Position>> {
        let bytes = self.text.as_bytes();
        while self.next.offset < bytes.len() {
            let start = self.next;
            cells.clear();
            let end = self.cells(cells)?;
            self.next.offset =
                bytes.len().min(end + 1 + usize::from(bytes[end..].starts_with(b"\r\n")));
            self.next.line += 1;
            if !is_decoration(cells) {
                return Ok(Some(start));
            }
        }
        Ok(None)
    }

    /// Reads one row, and returns the offset of its line end.
    fn cells(&mut self, cells: &mut Cells<'a>) -> Result<usize> {
        let (text, bytes, dialect) = (self.text, self.text.as_bytes(), self.dialect);
        let blanks = dialect.separator == BLANKS;
        let mut at = self.next.offset;
        loop {
            let first = dialect.skip_padding(bytes, at);
            let quote = match bytes.get(first) {
                Some(b'"') => dialect.quote(bytes, first),
                None | Some(b'\n' | b'\r') if blanks => return Ok(first),
                _ => Quote::Literal,
            };
            let end = match quote {
                Quote::ClosedAt(close) => {
                    self.next.line += count_lines(&bytes[first..close]);
                    cells.push(unescape(&text[first + 1..close]));
                    if blanks { close + 1 } else { dialect.skip_padding(bytes, close + 1) }
                }
                Quote::Open => {
                    let problem =
                        "a quote opens here and is not closed at the end of a cell".into();
                    return Err(Error::Syntax { line: self.next.line, problem });
                }
                Quote::Literal => {
                    let rest = &bytes[first..];
                    let length = if blanks {
                        rest.iter().position(|&byte| dialect.ends_cell(byte))
                    } else {
                        dialect.cell_length(rest)
                    };
                    let end = first + length.unwrap_or(rest.len());
                    cells.push(
                        if blanks { text[first..end].trim_end() } else { &text[at..end] }.into(),
                    );
                    end
                }
            };
            if bytes.get(end).is_none_or(|&byte| is_line_end(byte)) {
                return Ok(end);
            }
            at = end + 1;
        }
    }
}
