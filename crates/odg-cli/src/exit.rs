//! From an outcome to a message and an exit code.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind};
use std::process::ExitCode;

use odg_table::Error;

use crate::print;

const FAILURE: u8 = 1;
const USAGE: u8 = 2;
/// What a shell reports for a program that was ended by SIGPIPE.
const CLOSED_PIPE: u8 = 141;

/// A fault in the command line rather than in the data.
#[derive(Debug)]
pub struct Usage(String);

impl Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Usage {}

/// An error that exits with the code for bad usage.
pub fn usage(message: impl Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

pub fn code(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let table = error.downcast_ref::<Error>();
    let io =
        if let Some(Error::Io(io)) = table { Some(io) } else { error.downcast_ref::<io::Error>() };
    if io.is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) {
        return CLOSED_PIPE.into();
    }
    let hint = table.and_then(hint).map_or(String::new(), |hint| format!("\nhint: {hint}"));
    print::remark(format_args!("error: {error:#}{hint}"));
    let misuse = error.is::<Usage>() || matches!(table, Some(Error::NoSuchColumn { .. }));
    if misuse { USAGE } else { FAILURE }.into()
}

/// Ends the process with an error, from any thread.
pub fn now(message: impl Display) -> ! {
    print::remark(format_args!("error: {message}"));
    std::process::exit(FAILURE.into())
}

/// A hint that names the command-line flags which would resolve `error`.
fn hint(error: &Error) -> Option<String> {
    let or_any = |likely: &Option<String>| likely.as_deref().map_or("COL".into(), quoted);
    Some(match error {
        Error::Stray { column, .. } => format!("--categorical {0} or --ignore {0}", quoted(column)),
        Error::ContinuousLabel { column, likely, .. } => format!(
            "--label {} or, if these really are classes, --categorical {}",
            or_any(likely),
            quoted(column)
        ),
        Error::DoubtfulLabel { column, likely, .. } => format!(
            "--label {} or, if it is the label after all, --label {}",
            or_any(likely),
            quoted(column)
        ),
        Error::NotText { .. } => "--encoding NAME, such as --encoding windows-1252".into(),
        Error::MissingLabel { column, cell, .. } if !cell.text.is_empty() => {
            format!("if {:?} is a class, add --categorical {}", cell.text, quoted(column))
        }
        Error::MissingLabel { .. } => "--label COL names the label".into(),
        Error::DoubtfulHeader { .. } => "--header yes or --header no".into(),
        Error::RepeatedHeader { .. } => "--header no".into(),
        Error::OneSpelling { column, .. } | Error::Dashes { column, .. } => format!("--categorical {}", quoted(column)),
        Error::NoFeatures => "--separator and --header set how a text file is read, and --categorical or --numeric makes an identifier a feature".into(),
        _ => return None,
    })
}

/// Quotes a column's name for a shell, which would run a `$(…)` inside double quotes.
fn quoted(name: &str) -> String {
    match name.contains(['$', '`', '!']) {
        true => format!("'{}'", print::printable(name).replace('\'', r"'\''")),
        false => format!("{name:?}"),
    }
}
