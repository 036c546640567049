use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limits::{MAX_COLUMNS, MAX_ROW_BYTES};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where a row is, in the terms in which a user would look for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Place {
    /// A line of a text file, counting from 1.
    Line(u64),
    /// A row of any other table, counting from 0.
    Row(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

/// A cell that an error message cites. Cells sort by their place in the table.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CellRef {
    /// Its row.
    pub place: Place,
    /// The start of its text.
    pub text: String,
}

impl CellRef {
    pub(crate) fn new(place: Place, text: &str) -> Self {
        Self { place, text: text.chars().take(60).collect() }
    }

    pub(crate) fn keep_first(this: &mut Option<Self>, other: Option<Self>) {
        *this = this.take().into_iter().chain(other).min();
    }
}

impl fmt::Display for CellRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} has {:?}", self.place, self.text)
    }
}

/// Why a table could not be read, resampled or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Resample(#[from] odg_core::Error),
    #[error(transparent)]
    Arrow(#[from] arrow_schema::ArrowError),
    #[error(transparent)]
    Parquet(parquet::errors::ParquetError),
    #[error("{0}")]
    Unsupported(String),
    #[error("the table changed while it was being read")]
    Changed,
    #[error("the table has no rows")]
    Empty,
    #[error("line {line} is not {encoding} text; name the file's encoding, or save it as UTF-8")]
    NotText { line: u64, encoding: &'static str },
    #[error("line {line}: {problem}")]
    Syntax { line: u64, problem: String },
    #[error("line {line}: expected {expected} cells but found {found}, in {start:?}")]
    Ragged { line: u64, expected: usize, found: usize, start: String },
    #[error("the row at line {line} is longer than the limit of {} MB; is a quote left open?", MAX_ROW_BYTES >> 20)]
    RowTooLong { line: u64 },
    #[error(
        "the first row may be a header or data: its cells read like data, but no other row has \
         the class {label:?}; say whether the file has a header"
    )]
    DoubtfulHeader { label: String },
    #[error(
        "line {line} repeats the header; delete it or, if both are data, say that the file has no header"
    )]
    RepeatedHeader { line: u64 },
    #[error("{0} columns are more than the limit of {MAX_COLUMNS}")]
    TooManyColumns(usize),
    #[error("there is no column {name:?}; {hint}")]
    NoSuchColumn { name: String, hint: String },
    #[error("column {column:?} {problem}")]
    Column { column: String, problem: String },
    #[error(
        "column {column:?} holds {expected}, but {cell}; correct or empty that cell, \
         or make the column categorical or ignored"
    )]
    Stray { column: String, expected: &'static str, cell: CellRef },
    #[error("in column {column:?}, {cell}, which is infinite or too large; correct or empty it")]
    Infinite { column: String, cell: CellRef },
    #[error(
        "the label column {column:?} has no class in {count} of its rows ({cell}); \
         fill in or delete those rows, or name another label"
    )]
    MissingLabel { column: String, count: u64, cell: CellRef },
    #[error(
        "the label column {column:?} looks continuous, not like classes: it has {values} different \
         values in {rows} rows; name the column that holds the classes{}",
        probably(likely)
    )]
    ContinuousLabel { column: String, values: String, rows: u64, likely: Option<String> },
    #[error(
        "column {column:?} may not be the label: {doubt}; name the column that holds the classes{}",
        probably(likely)
    )]
    DoubtfulLabel { column: String, doubt: String, likely: Option<String> },
    #[error(
        "the label column {column:?} has one class, as {class:?} and {other:?} count as spellings of \
         the same; to tell them apart, make the column categorical"
    )]
    OneSpelling { column: String, class: String, other: String },
    #[error(
        "{place} holds only dashes, and no other row has such a class; delete it, or make the label \
         column {column:?} categorical"
    )]
    Dashes { column: String, place: Place },
    #[error(
        "no column is left to measure distances by: all are empty, ignored or identifiers; \
         text that holds amounts must be named as numeric"
    )]
    NoFeatures,
    #[error(
        "{rows} rows are synthetic or moved, by the column \"_origin\"; a model that is tested on \
         them, or on their parents, seems better than it is, so use the table as it was before"
    )]
    Resampled { rows: u64 },
}

impl Error {
    /// The error for a row with the wrong number of cells. `text` starts with that row.
    pub(crate) fn ragged(line: u64, expected: usize, found: usize, text: &str) -> Self {
        let start = text.chars().take_while(|c| !matches!(c, '\n' | '\r')).take(40).collect();
        Self::Ragged { line, expected, found, start }
    }
}

fn probably(likely: &Option<String>) -> String {
    likely.as_ref().map_or(String::new(), |name| format!(", probably {name:?}"))
}

impl From<parquet::errors::ParquetError> for Error {
    /// Keeps a full disk or a closed pipe recognisable as what it is.
    fn from(error: parquet::errors::ParquetError) -> Self {
        use parquet::errors::ParquetError::External;
        match error {
            External(inner) => inner
                .downcast()
                .map_or_else(|other| Self::Parquet(External(other)), |io| Self::Io(*io)),
            other => Self::Parquet(other),
        }
    }
}
