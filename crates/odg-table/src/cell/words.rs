//! Cells as words: padding, spellings of "missing" and of booleans, and when two are the same.

use std::borrow::Cow;

use odg_core::Seed;
use unicode_normalization::UnicodeNormalization;

use super::number::{self, Mark};
use super::{EXACT, is_whole};

/// Spellings of "missing" that no class would have as its name.
const ABSENT: [&str; 20] = [
    "", "?", "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "<null>", "<na>", "\\n", "#n/a",
    "#null!", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "missing",
];
/// Spellings that mean "missing" in a feature, but can be a class, as in `+` and `-`.
const DOUBTFUL: [&str; 7] = ["none", "nil", "-", "--", ".", "\u{2013}", "\u{2014}"];

pub(crate) const DASHES: [char; 3] = ['-', '\u{2013}', '\u{2014}'];

/// Whether a trimmed cell is nothing but dashes.
pub(crate) fn is_dash(cell: &str) -> bool {
    !cell.is_empty() && cell.trim_start_matches(DASHES).is_empty()
}

#[inline(always)]
pub(crate) fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        [only] if only.is_ascii_graphic() => cell,
        _ => trim_padded(cell),
    }
}

#[inline(never)]
fn trim_padded(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'))
}

pub(crate) fn is_any(cell: &str, spellings: &[&str]) -> bool {
    spellings.iter().any(|spelling| cell.eq_ignore_ascii_case(spelling))
}

/// Whether a trimmed label names no class.
fn is_absent(cell: &str) -> bool {
    is_any(cell, &ABSENT)
}

/// Whether a trimmed feature has no value.
pub(crate) fn is_missing(cell: &str) -> bool {
    is_absent(cell) || is_any(cell, &DOUBTFUL)
}

pub(crate) fn boolean(cell: &str) -> Option<bool> {
    let value = is_any(cell, &["true", "yes"]);
    (value || is_any(cell, &["false", "no"])).then_some(value)
}

/// Whether a number starts with a zero that only a code would have, as in `01234`.
#[inline(always)]
pub(crate) fn is_zero_padded(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', next, ..] if next.is_ascii_digit())
}

/// Normalises a trimmed cell: removes letter case, Unicode variants and a final full stop.
pub(crate) fn fold(cell: &str) -> Cow<'_, str> {
    let cell = cell.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(cell);
    if !cell.is_ascii() {
        cell.nfkc().flat_map(char::to_lowercase).collect()
    } else if cell.bytes().any(|byte| byte.is_ascii_uppercase()) {
        cell.to_ascii_lowercase().into()
    } else {
        cell.into()
    }
}

/// The value of a trimmed cell that is a number, unless that would confuse two codes.
pub(crate) fn plain_number(cell: &str) -> Option<f64> {
    let (value, _) =
        number::parse(cell, Mark::Point).or_else(|| number::parse(cell, Mark::Comma))?;
    (value.abs() < EXACT && !is_zero_padded(cell)).then_some(value + 0.0)
}

/// A hash that spellings of the same level share. It is the same on every machine.
pub(crate) fn level_key(cell: &str) -> u64 {
    match plain_number(cell).filter(|&value| is_whole(value)) {
        Some(value) => whole_key(value),
        None => text_key(&fold(cell)),
    }
}

fn text_key(text: &str) -> u64 {
    let fnv = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Seed(1).child(text.bytes().fold(0xcbf2_9ce4_8422_2325, fnv)).0
}

/// The [`level_key`] of a whole number.
#[inline(always)]
pub(crate) fn whole_key(value: f64) -> u64 {
    Seed(0).child(value as i64 as u64).0
}

/// Which cells of a column have no value, besides the empty ones.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Gaps {
    /// Any of the words that people write for it.
    #[default]
    Words,
    /// The marks of ARFF and KEEL.
    Marks,
    /// No others: the source has nulls, so `NA` is a value.
    Empty,
}

impl Gaps {
    /// Whether a trimmed feature has no value.
    pub fn is_missing(self, cell: &str) -> bool {
        match self {
            Self::Words => is_missing(cell),
            Self::Marks => matches!(cell, "" | "?" | "<null>"),
            Self::Empty => cell.is_empty(),
        }
    }

    /// Whether a trimmed label names no class.
    pub fn is_absent(self, cell: &str) -> bool {
        if self == Self::Words { is_absent(cell) } else { self.is_missing(cell) }
    }
}

/// How the cells of a column are read as levels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct LevelRules {
    pub gaps: Gaps,
    /// Whether every spelling is a level of its own.
    pub exact: bool,
}

impl LevelRules {
    /// The hash of a trimmed cell's level, unless it is missing.
    pub fn key(self, cell: &str) -> Option<u64> {
        // Exact spelling changes only these bits, so levels sort and encode as in a text file.
        const SPELLING: u64 = 0xf_ffff << 16;
        let spelling = || if self.exact { text_key(cell).rotate_left(32) & SPELLING } else { 0 };
        (!self.gaps.is_missing(cell)).then(|| level_key(cell) ^ spelling())
    }
}
