//! Tells a title, a header and the first row of data apart.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use super::sample::{Row, Sample};
use crate::cell::number::{self, Mark};
use crate::cell::words::{is_missing, trim};
use crate::cell::{is_quantity, is_whole};
use crate::names;

/// A title may have at most this many rows with as many filled cells as a typical data row.
const FULL_TITLE_ROWS: usize = 2;

/// Whether most cells of a column are numbers or dates, and whether most of them repeat.
struct Traits {
    quantities: bool,
    recurring: bool,
}

pub(super) struct Top<'s, 'a> {
    sample: &'s Sample<'a>,
    rows: &'s [Row<'a>],
    columns: Vec<Traits>,
    /// The columns, without empty ones at either end.
    span: Range<usize>,
}

impl<'s, 'a> Top<'s, 'a> {
    pub fn new(sample: &'s Sample<'a>) -> Self {
        let rows = &sample.rows[..];
        let traits = |column| {
            let cells = |rows: &'s [Row<'a>]| {
                rows.iter().map(move |row| row.cell(column)).filter(|cell| !is_missing(cell))
            };
            let vote = |cell| if is_quantity(cell) { 1 } else { -1 };
            let mut counts = HashMap::<_, usize>::default();
            cells(rows).for_each(|cell| *counts.entry(cell).or_default() += 1);
            let recurring: usize = counts.values().filter(|&&count| count > 1).sum();
            Traits {
                quantities: cells(&rows[rows.len() / 2..]).map(vote).sum::<i32>() > 0,
                recurring: 2 * recurring >= cells(rows).count().max(1),
            }
        };
        let span = sample.span();
        Self { sample, rows, columns: (0..span.end).map(traits).collect(), span }
    }

    fn recurs(&self, row: usize, column: usize) -> bool {
        let cell = self.rows[row].cell(column);
        self.rows[row + 1..].iter().any(|other| other.cell(column) == cell)
    }

    /// The columns that satisfy `is_kind` and in which `row` has a value.
    fn present(&self, row: usize, is_kind: fn(&Traits) -> bool) -> Vec<usize> {
        let columns = (0..self.columns.len()).filter(|&column| is_kind(&self.columns[column]));
        columns.filter(|&column| !is_missing(self.rows[row].cell(column))).collect()
    }

    /// How many of a row's categorical cells also occur in the rows below. Exact copies of the row
    /// are ignored if they are few enough to be repeated headers.
    fn known_levels(&self, row: usize) -> usize {
        let (this, below) = (&self.rows[row], &self.rows[row + 1..]);
        let others = Vec::from_iter(below.iter().filter(|other| other.cells != this.cells));
        let others =
            if 10 * others.len() > 9 * below.len() { others } else { below.iter().collect() };
        let recurs =
            |&column: &usize| others.iter().any(|row| row.cell(column) == this.cell(column));
        self.present(row, |traits| traits.recurring).into_iter().filter(recurs).count()
    }

    /// Whether a row holds a date or a number, or stands apart from the next, as a title would.
    fn is_like_title(&self, row: usize) -> bool {
        let this = &self.rows[row];
        self.rows.get(row + 1).is_some_and(|next| next.start.line > this.end.line)
            || this.cells.iter().any(|cell| is_quantity(trim(cell)))
    }

    /// Whether a row reads like the rows below it.
    fn is_data(&self, row: usize) -> bool {
        let (cell, Range { start, end }) =
            (|column| self.rows[row].cell(column), self.span.clone());
        let typed = self.present(row, |traits| traits.quantities);
        let (fitting, compared) = if typed.is_empty() {
            (self.known_levels(row), self.present(row, |traits| traits.recurring).len())
        } else {
            (typed.iter().filter(|&&column| is_quantity(cell(column))).count(), typed.len())
        };
        // `?` or `32.84` is seldom a column name, so it outweighs one word, such as a rare class.
        let is_value = |column: usize| {
            let fraction = number::parse(cell(column), Mark::Point).is_some_and(|n| !is_whole(n.0));
            self.columns[column].quantities && (fraction || cell(column) == "?")
        };
        let has_value = (start..end).any(is_value);
        let names_label = |column| names::heads_label(cell(column)) && !self.recurs(row, column);
        let fits = match has_value {
            true => 2 * fitting > compared || compared - fitting == 1 || self.known_levels(row) > 0,
            false => 2 * fitting > compared && !names_label(start) && !names_label(end - 1),
        };
        fits && 2 * self.rows[row].cells.len() > end
    }

    /// Whether a row names its columns by rising numbers, such as positions or years.
    fn is_numbered_header(&self, row: usize) -> bool {
        let width = self.columns.len();
        let value =
            |row: &Row<'_>, column| number::parse(row.cell(column), Mark::Point).map(|n| n.0);
        let rises = |row: &Row<'_>| {
            (0..width).filter_map(|column| value(row, column)).is_sorted_by(|a, b| a < b)
        };
        let (this, below) = (&self.rows[row], &self.rows[row + 1..]);
        let is_position = |column| value(this, column) == Some(column as f64);
        let is_name = |column| {
            let cell = this.cell(column);
            let repeats =
                || (row + 1..self.rows.len().min(row + 5)).any(|row| self.recurs(row, column));
            !is_missing(cell) && !is_quantity(cell) && !self.recurs(row, column) && repeats()
        };
        let numbers = Vec::from_iter((0..width).filter_map(|column| value(this, column)));
        let even = numbers.windows(3).all(|three| three[1] - three[0] == three[2] - three[1]);
        // A few numbers rise by chance.
        let series = 2 * numbers.len() >= width && numbers.len() > if even { 2 } else { 5 };
        let usual = 2 * below.iter().filter(|row| rises(row)).count() > below.len();
        let counts = width > 2 && (0..width).all(is_position);
        // A frame joined from X and y in pandas has the header 0, 1, 2, ..., 0.
        let is_fraction = |row: &Row<'_>, column| value(row, column).is_some_and(|n| !is_whole(n));
        let joined = width > 3
            && (0..width - 1)
                .all(|at| is_position(at) && below.iter().any(|row| is_fraction(row, at)))
            && this.cell(width - 1) == "0";
        joined || (series && rises(this) && !usual && (counts || (0..width).any(is_name)))
    }

    /// Whether a row has as many cells as the table's, not counting empty ones at the end.
    fn is_as_wide(&self, row: &Row<'_>) -> bool {
        row.cells.len() == self.sample.width || row.reach() == self.columns.len()
    }

    /// The first row after leading notes such as `Rows,100`, if that row is clearly a header.
    fn after_notes(&self) -> Option<usize> {
        let notes = self.rows.iter().take_while(|row| row.filled() <= 2).count();
        let is_header = |&row: &usize| {
            let typed = self.present(row, |traits| traits.quantities);
            !typed.is_empty()
                && typed.iter().all(|&column| !is_quantity(self.rows[row].cell(column)))
                && self.known_levels(row) == 0
        };
        Some(notes).filter(is_header)
    }

    /// The last row at which the table can start: the first that clearly is not part of a title.
    fn latest_start(&self) -> usize {
        let (usual, mut full) = (self.sample.median(Row::filled), 0);
        let belongs = |&row: &usize| {
            let is_as_wide = self.is_as_wide(&self.rows[row]);
            full += usize::from(is_as_wide && self.rows[row].filled() >= usual);
            full > FULL_TITLE_ROWS
                || self.is_data(row)
                || (is_as_wide && self.known_levels(row) > 0)
        };
        // In a table of two columns, every row looks like a note.
        let first = if usual > 2 { self.after_notes().unwrap_or(0) } else { 0 };
        (first..self.rows.len()).find(belongs).unwrap_or(self.rows.len() - 1)
    }

    /// The first row of the table, and whether it is a header.
    pub fn first_row(&self) -> (usize, bool) {
        let last = self.latest_start();
        let is_data = self.is_data(last);
        let is_comment =
            |row: &Row<'_>| row.cell(0).starts_with('#') && row.cells.len() != self.sample.width;
        let above = self.rows[..last + usize::from(!is_data)].iter().enumerate();
        let header = above
            .filter(|(_, row)| 2 * row.filled() > self.span.len() && !is_comment(row))
            .min_by_key(|&(at, row)| {
                let named = (1..row.cells.len()).filter(|&column| !row.cell(column).is_empty());
                (
                    !self.is_as_wide(row),
                    self.known_levels(at) > 0,
                    Reverse(named.count()),
                    self.columns.iter().any(|traits| traits.quantities) && self.is_like_title(at),
                )
            });
        match header {
            Some((row, _)) => (row, true),
            None if is_data && self.is_numbered_header(last) => (last, true),
            // A row with many gaps is still a row: only a title or a comment is left out.
            None => {
                let is_row =
                    |row: &Row<'_>| row.cells.len() == self.sample.width && row.reach() > 1;
                (self.rows[..last].iter().position(is_row).unwrap_or(last), false)
            }
        }
    }
}
