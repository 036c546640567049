use std::fmt;

use serde::Serialize;

/// What a run did to a table.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Report {
    /// The class sizes, and what the method chose and fell back on.
    #[serde(flatten)]
    pub run: odg::Report,
    /// The moved rows that are back inside a sphere once their cells are valid.
    pub put_back: usize,
    /// See [`Plan::remarks`](crate::Plan::remarks).
    pub remarks: Vec<String>,
}

/// A table of the classes, followed by notes.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.run.fmt(f)?;
        if self.put_back > 0 {
            write!(
                f,
                "\nnote: making their cells valid put {} of the moved rows back inside a sphere",
                self.put_back
            )?;
        }
        self.remarks.iter().try_for_each(|remark| write!(f, "\nnote: {remark}"))
    }
}
