//! Printing that does not panic on a closed pipe.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::path::Path;

use crate::output::is_stdout;

/// Prints a result on standard output, with one line end.
pub fn out(text: impl Display) -> anyhow::Result<()> {
    Ok(writeln!(stdout(), "{}", text.to_string().trim_end())?)
}

/// Prints on standard error. A failure is ignored, as there is nowhere left to report it.
pub fn remark(text: impl Display) {
    writeln!(stderr(), "{}", text.to_string().trim_end()).ok();
}

/// Prints a summary on standard output, unless the `output` went there.
pub fn beside(output: Option<&Path>, text: impl Display) -> anyhow::Result<()> {
    if !output.is_some_and(is_stdout) {
        return out(text);
    }
    remark(text);
    Ok(())
}

/// Lines up rows of cells. Columns in `numeric` are aligned to the right.
pub fn grid(rows: &[Vec<String>], numeric: &[usize]) -> String {
    let rows = Vec::from_iter(
        rows.iter().map(|row| Vec::from_iter(row.iter().map(|cell| printable(cell)))),
    );
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max()
    };
    let widths = Vec::from_iter((0..).map_while(width));
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if numeric.contains(&column) {
                format!("{cell:>width$}  ")
            } else {
                format!("{cell:width$}  ")
            }
        });
        String::from_iter(cells).trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Makes a cell safe to print: no terminal control characters, and a limited length.
pub fn printable(cell: &str) -> String {
    const LONGEST: usize = 100;
    let harmless = |c: char| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
    let shown = cell.chars().take(LONGEST).map(harmless);
    shown.chain(cell.chars().nth(LONGEST).map(|_| '…')).collect()
}

/// One line for each note.
pub fn notes(notes: impl IntoIterator<Item = impl Display>) -> String {
    notes.into_iter().map(|note| format!("note: {note}\n")).collect()
}
