//! Finds the separator, the header and the first row of delimited text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::ReadOptions;
use super::records::{BLANKS, Cells, Dialect, Position, Records};
use super::text::Preamble;
use crate::cell::number::{self, Mark};
use crate::cell::words::{is_missing, trim};
use crate::cell::{is_quantity, is_whole};
use crate::table::check_width;
use crate::{Error, Layout, Result, names};

const SAMPLE_ROWS: usize = 200;
/// The comma comes last, because it also turns up inside the numbers of the others' files.
const SEPARATORS: [u8; 4] = *b"\t;|,";

struct Row<'a> {
    start: Position,
    end: Position,
    cells: Cells<'a>,
}

impl Row<'_> {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| trim(cell))
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !trim(cell).is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !trim(cell).is_empty()).map_or(0, |last| last + 1)
    }
}

/// The first rows of a file, as one separator cuts them.
struct Sample<'a> {
    dialect: Dialect,
    rows: Vec<Row<'a>>,
    /// The most common number of cells, and how many rows have it.
    width: usize,
    agreeing: usize,
    failure: Option<Error>,
}

impl<'a> Sample<'a> {
    fn new(head: &'a str, separator: u8) -> Self {
        let dialect = Dialect { separator, arff: false };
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

    fn best(head: &'a str) -> Self {
        let samples = SEPARATORS.into_iter().map(|separator| Self::new(head, separator));
        let best =
            samples.filter(|sample| sample.width > 1).min_by_key(|sample| Reverse(sample.agreeing));
        best.unwrap_or_else(|| Self::new(head, BLANKS))
    }

    /// Whether each column holds mostly numbers, dates or booleans.
    fn quantities(&self) -> Vec<bool> {
        let body = &self.rows[self.rows.len() / 2..];
        let is_quantities = |column| {
            let cells = body.iter().map(|row| row.cell(column)).filter(|cell| !is_missing(cell));
            cells.map(|cell| if is_quantity(cell) { 1 } else { -1 }).sum::<i32>() > 0
        };
        (0..self.width).map(is_quantities).collect()
    }

    fn recurs(&self, row: usize, column: usize) -> bool {
        let cell = self.rows[row].cell(column);
        self.rows[row + 1..].iter().any(|other| other.cell(column) == cell)
    }

    /// The rows below `row`, without its copies if they are few enough to be repeated headers.
    fn witnesses(&self, row: usize) -> Vec<&Row<'a>> {
        let below = &self.rows[row + 1..];
        let others =
            Vec::from_iter(below.iter().filter(|other| other.cells != self.rows[row].cells));
        if 10 * others.len() > 9 * below.len() { others } else { below.iter().collect() }
    }

    /// Whether a row holds a date or a number, or stands apart from the next, as a title would.
    fn is_like_title(&self, row: usize) -> bool {
        let this = &self.rows[row];
        self.rows.get(row + 1).is_some_and(|next| next.start.line > this.end.line)
            || this.cells.iter().any(|cell| is_quantity(trim(cell)))
    }

    /// Whether a row reads like the rows below it.
    fn is_data(&self, row: usize, quantities: &[bool]) -> bool {
        let cell = |column| self.rows[row].cell(column);
        let present = (0..self.width).filter(|&column| !is_missing(cell(column)));
        let (typed, words): (Vec<_>, Vec<_>) = present.partition(|&column| quantities[column]);
        let names_label = |column| names::is_label(cell(column)) && !self.recurs(row, column);
        if names_label(0) || names_label(self.width - 1) {
            return false;
        }
        let (fitting, judged) = if typed.is_empty() {
            let others = self.witnesses(row);
            let recurs = |column| others.iter().any(|other| other.cell(column) == cell(column));
            (words.iter().filter(|&&column| recurs(column)).count(), words.len())
        } else {
            (typed.iter().filter(|&&column| is_quantity(cell(column))).count(), typed.len())
        };
        // Columns are seldom called `?` or `32.84`, so those outweigh one word, such as a rare class.
        let is_value = |column: usize| {
            let fraction = number::parse(cell(column), Mark::Point).is_some_and(|n| !is_whole(n.0));
            quantities[column] && (fraction || cell(column) == "?")
        };
        let fits = 2 * fitting > judged || (judged - fitting == 1 && (0..self.width).any(is_value));
        fits && 2 * self.rows[row].cells.len() > self.width
    }

    /// Whether a row names its columns by rising numbers, such as positions or years.
    fn is_numbered_header(&self, row: usize) -> bool {
        let value =
            |row: &Row<'_>, column| number::parse(row.cell(column), Mark::Point).map(|n| n.0);
        let rises = |row: &Row<'_>| {
            let numbers = (0..self.width).filter_map(|column| value(row, column));
            numbers.is_sorted_by(|a, b| a < b)
        };
        let (this, below) = (&self.rows[row], &self.rows[row + 1..]);
        let is_position = |column| value(this, column) == Some(column as f64);
        let is_name = |column| {
            let cell = this.cell(column);
            let repeats =
                || (row + 1..self.rows.len().min(row + 5)).any(|row| self.recurs(row, column));
            !is_missing(cell) && !is_quantity(cell) && !self.recurs(row, column) && repeats()
        };
        let numbers = Vec::from_iter((0..self.width).filter_map(|column| value(this, column)));
        let even = numbers.windows(3).all(|three| three[1] - three[0] == three[2] - three[1]);
        // A few numbers rise by chance.
        let series = 2 * numbers.len() >= self.width && numbers.len() > if even { 2 } else { 5 };
        let usual = 2 * below.iter().filter(|row| rises(row)).count() > below.len();
        let counts = self.width > 2 && (0..self.width).all(is_position);
        series && rises(this) && !usual && (counts || (0..self.width).any(is_name))
    }

    /// The first row of the table, and whether it is a header.
    fn first_row(&self) -> (usize, bool) {
        let quantities = self.quantities();
        let data = (0..self.rows.len()).find(|&row| self.is_data(row, &quantities));
        let above = self.rows[..data.unwrap_or(self.rows.len())].iter().enumerate();
        let is_comment =
            |row: &Row<'_>| row.cell(0).starts_with('#') && row.cells.len() != self.width;
        let header = above
            .filter(|(_, row)| 2 * row.filled() > self.width && !is_comment(row))
            .min_by_key(|&(at, row)| {
                (
                    row.cells.len() != self.width,
                    Reverse(row.filled() + usize::from(row.cell(0).is_empty())),
                    quantities.contains(&true) && self.is_like_title(at),
                )
            });
        match (header, data) {
            (Some((row, _)), _) => (row, true),
            (None, Some(row)) if self.is_numbered_header(row) => (row, true),
            // A row with many gaps is still a row: only a title or a comment is left out.
            (None, Some(row)) => {
                let is_row = |row: &Row<'_>| row.cells.len() == self.width && row.reach() > 1;
                (self.rows[..row].iter().position(is_row).unwrap_or(row), false)
            }
            (None, None) => (0, true),
        }
    }
}

pub(super) fn detect(head: &str, options: ReadOptions) -> Result<Preamble> {
    if options.separator.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
        return Err(Error::Unsupported(
            "the separator must be ASCII, and no quote or line end".into(),
        ));
    }
    if head
        .trim_start()
        .strip_prefix(['{', '['])
        .is_some_and(|rest| rest.trim_start().starts_with(['{', '"']))
    {
        return Err(Error::Unsupported("the file is JSON; save it as CSV or Parquet".into()));
    }
    let sample =
        options.separator.map_or_else(|| Sample::best(head), |byte| Sample::new(head, byte));
    if sample.width == 0 {
        return Err(sample.failure.unwrap_or(Error::Empty));
    }
    check_width(sample.width)?;
    let (first, named) = sample.first_row();
    let (top, named) = (&sample.rows[first], options.header.unwrap_or(named));
    // A separator at the end of every line makes no column.
    let table = sample.rows[first..].iter().filter(|row| row.cells.len() == top.cells.len());
    let width = table.map(Row::reach).max().unwrap_or(0);
    let name = |column: usize| {
        if named { top.cells[column].to_string() } else { format!("column_{}", column + 1) }
    };
    let guessed = !named && options.header.is_none();
    let layout = Layout {
        maybe_names: top.cells.iter().filter(|_| guessed).map(|cell| trim(cell).into()).collect(),
        separator: sample.dialect.separator,
        named,
        title_ends: sample.rows[..first].last().map(|row| row.start.line),
        nominal: Vec::new(),
        output: None,
    };
    let first_row = if named { top.end } else { top.start };
    Ok(Preamble {
        names: (0..width).map(name).collect(),
        layout,
        dialect: sample.dialect,
        first_row,
    })
}
