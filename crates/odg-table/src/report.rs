use std::fmt;

use serde::Serialize;

use crate::Typing;

/// The line with which every output says what it is about.
pub fn describe(rows: u64, label: &str) -> String {
    format!("{rows} rows, label {label:?}")
}

/// What a run did to a table.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Report {
    /// The name of the label column, if the table holds one.
    pub label: Option<String>,
    /// The number of rows that were read.
    pub rows: u64,
    /// The class sizes, and what the method chose and fell back on.
    #[serde(flatten)]
    pub run: odg::Report,
    /// The moved rows that end inside a sphere of another class. `push` leaves none.
    pub put_back: usize,
    /// See [`Typing::remarks`](crate::Typing::remarks).
    pub remarks: Vec<String>,
}

impl Report {
    pub(crate) fn new(typing: &Typing, run: odg::Report, put_back: usize) -> Self {
        let label = typing.label_name().map(Into::into);
        Self { label, rows: typing.rows(), run, put_back, remarks: typing.remarks() }
    }
}

/// The label, a table of the classes, and notes.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = &self.label {
            writeln!(f, "{}", describe(self.rows, label))?;
        }
        self.run.fmt(f)?;
        if self.put_back > 0 {
            write!(f, "\nnote: {} of the moved rows end inside a sphere", self.put_back)?;
        }
        self.remarks.iter().try_for_each(|remark| write!(f, "\nnote: {remark}"))
    }
}
