//! The first rows of delimited text, cut by the separator that suits them best.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::records::{BLANKS, Cells, Dialect, Position, Records};
use crate::Error;
use crate::cell::words::trim;

const SAMPLE_ROWS: usize = 200;
/// The comma is last, so it loses ties: files with other separators may have commas in numbers.
const SEPARATORS: [u8; 4] = *b"\t;|,";

pub(super) struct Row<'a> {
    pub start: Position,
    pub end: Position,
    pub cells: Cells<'a>,
}

impl Row<'_> {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| trim(cell))
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !trim(cell).is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !trim(cell).is_empty()).map_or(0, |last| last + 1)
    }
}

pub(super) struct Sample<'a> {
    pub dialect: Dialect,
    pub rows: Vec<Row<'a>>,
    /// The most common number of cells, and how many rows have it.
    pub width: usize,
    agreeing: usize,
    pub failure: Option<Error>,
}

impl<'a> Sample<'a> {
    pub fn new(head: &'a str, separator: Option<u8>) -> Self {
        let cut = |separator| Self::cut(head, Dialect { separator });
        let best = || {
            let samples = SEPARATORS.into_iter().map(cut).filter(|sample| sample.width > 1);
            samples.min_by_key(|sample| Reverse(sample.agreeing)).unwrap_or_else(|| cut(BLANKS))
        };
        separator.map_or_else(best, cut)
    }

    fn cut(head: &'a str, dialect: Dialect) -> Self {
        let (mut records, mut rows, mut failure) =
            (Records::new(head, 1, dialect), Vec::new(), None);
        while rows.len() < SAMPLE_ROWS {
            let mut cells = Vec::new();
            match records.read(&mut cells) {
                Ok(Some(start)) => rows.push(Row { start, end: records.position(), cells }),
                other => {
                    failure = other.err();
                    break;
                }
            }
        }
        let mut counts = BTreeMap::new();
        for row in rows.iter().filter(|row| !row.cell(0).starts_with('#')) {
            *counts.entry(row.cells.len()).or_insert(0) += 1;
        }
        let (width, agreeing) =
            counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or((0, 0));
        Self { dialect, rows, width, agreeing, failure }
    }

    /// The columns from the first that holds anything to the last that the usual row fills.
    pub fn span(&self) -> Range<usize> {
        let start = |row: &Row<'_>| (0..row.cells.len()).find(|&at| !row.cell(at).is_empty());
        let start = self.rows[self.rows.len() / 2..].iter().filter_map(start).min().unwrap_or(0);
        start..self.median(Row::reach).max(start + 2).min(self.width.max(start + 1))
    }

    pub fn median(&self, measure: impl Fn(&Row<'a>) -> usize) -> usize {
        let mut all = Vec::from_iter(self.rows.iter().map(measure));
        all.sort_unstable();
        all.get(all.len() / 2).copied().unwrap_or(0)
    }
}
