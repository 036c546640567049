//! Finds the separator, the header and the first row of delimited text.

use encoding_rs::Encoding;

use super::preamble::Preamble;
use super::records::Dialect;
use super::sample::{Row, Sample};
use super::top::Top;
use crate::cell::number;
use crate::cell::words::trim;
use crate::declared::Declaration;
use crate::table::check_width;
use crate::{Error, Layout, Result};

/// Overrides of what would be detected in a text file.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ReadOptions {
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The ASCII character between cells. A space stands for any run of spaces and tabs.
    pub separator: Option<u8>,
    /// The encoding of a file with no byte-order mark; UTF-8 by default.
    pub encoding: Option<&'static Encoding>,
}

pub(super) fn detect(head: &str, options: ReadOptions) -> Result<(Preamble, Dialect)> {
    if options.separator.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
        return Err(Error::Unsupported(
            "the separator must be ASCII, and no quote or line end".into(),
        ));
    }
    let other = is_json(head).then_some("JSON");
    if let Some(format) =
        other.or((options.separator.is_none() && is_libsvm(head)).then_some("LIBSVM text"))
    {
        return Err(Error::Unsupported(format!("the file is {format}; save it as CSV or Parquet")));
    }
    let sample = Sample::new(head, options.separator);
    if sample.width == 0 {
        return Err(sample.failure.unwrap_or(Error::Empty));
    }
    check_width(sample.width)?;
    let (first, named) = Top::new(&sample).first_row();
    let (top, named) = (&sample.rows[first], options.header.unwrap_or(named));
    // A separator at the end of every line makes no column.
    let table = sample.rows[first..].iter().filter(|row| row.cells.len() == top.cells.len());
    let width = table.map(Row::reach).max().unwrap_or(0);
    let name = |column: usize| {
        if named { top.cells[column].to_string() } else { format!("column_{}", column + 1) }
    };
    let body = &sample.rows[first + usize::from(named)..];
    let declaration = |column| Declaration {
        seems_empty: body.iter().all(|row| row.cell(column).is_empty()),
        ..Declaration::default()
    };
    let guessed = !named && options.header.is_none();
    let layout = Layout {
        maybe_names: top.cells.iter().filter(|_| guessed).map(|cell| trim(cell).into()).collect(),
        separator: sample.dialect.separator,
        named,
        title_ends: sample.rows[..first].last().map(|row| row.start.line),
        sheet: None,
    };
    let (names, declarations) = (0..width).map(|at| (name(at), declaration(at))).unzip();
    let first_row = if named { top.end } else { top.start };
    Ok((Preamble { names, declarations, layout, first_row }, sample.dialect))
}

fn is_json(head: &str) -> bool {
    let inner = head.trim_start().strip_prefix(['{', '[']);
    inner.is_some_and(|rest| rest.trim_start().starts_with(['{', '"']))
}

/// Whether the first lines are like `+1 3:0.5 12:1`: a class, and then values by rising position.
fn is_libsvm(head: &str) -> bool {
    let pairs = |line: &str| {
        let mut words = line.split_whitespace().filter(|word| !word.starts_with("qid:"));
        words.next()?.split(',').try_for_each(|class| number::plain(class).map(drop))?;
        let position = |word: &str| {
            let (position, value) = word.split_once(':')?;
            number::plain(value).and(position.parse::<u32>().ok())
        };
        let positions = words.map(position).collect::<Option<Vec<_>>>()?;
        // Times of day look the same, but always have two digits after the colon.
        let values =
            line.split(':').skip(1).map(|rest| rest.split_whitespace().next().unwrap_or(""));
        let unlike_times = values.filter(|value| value.len() != 2).count();
        positions.is_sorted_by(|a, b| a < b).then_some(unlike_times)
    };
    let lines = head.lines().filter_map(|line| line.split('#').next());
    let lines = lines.filter(|line| !line.trim().is_empty()).take(20);
    lines.map(pairs).sum::<Option<usize>>().is_some_and(|pairs| pairs > 0)
}
