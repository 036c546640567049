//! The header of Weka's ARFF files and of KEEL's, which extend them.

use super::records::{Dialect, Position, count_lines};
use super::text::Preamble;
use crate::{Error, Layout, Result};

/// The lines that are not blank or comments, each with the offset of its end.
fn statements(head: &str) -> impl Iterator<Item = (&str, usize)> {
    let lines = head.split_inclusive(['\n', '\r']).scan(0, |end, line| {
        *end += line.len();
        Some((line.trim(), *end))
    });
    lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('%'))
}

/// The first word, in lower case, and what follows it.
fn keyword(line: &str) -> (String, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (word.to_ascii_lowercase(), rest.trim_start())
}

/// A name, which may be quoted, and what follows it.
fn name(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = match text.chars().next()? {
        quote @ ('\'' | '"') => text[1..].split_once(quote)?,
        _ => {
            text.split_at(text.find(|c: char| c.is_whitespace() || c == '{').unwrap_or(text.len()))
        }
    };
    Some((name, rest.trim_start()))
}

pub(super) fn is_arff(head: &str) -> bool {
    statements(head)
        .next()
        .is_some_and(|(line, _)| matches!(&*keyword(line).0, "@relation" | "@attribute"))
}

pub(super) fn preamble(head: &str) -> Result<Preamble> {
    let mut layout = Layout {
        maybe_names: Vec::new(),
        separator: b',',
        named: true,
        title_ends: None,
        nominal: Vec::new(),
        output: None,
    };
    let mut names = Vec::new();
    let line_at = |offset| count_lines(&head.as_bytes()[..offset]) + 1;
    for (line, end) in statements(head) {
        let fail = |problem: &str| Error::Syntax {
            line: line_at(head[..end].trim_end().len()),
            problem: problem.into(),
        };
        match keyword(line) {
            (word, rest) if word == "@attribute" => {
                let (name, kind) = name(rest)
                    .filter(|(_, kind)| !kind.is_empty())
                    .ok_or_else(|| fail("an @attribute needs a name and a type"))?;
                if keyword(kind).0 == "relational" {
                    return Err(fail("relational attributes are not supported"));
                }
                layout.nominal.extend(kind.starts_with('{').then_some(names.len()));
                names.push(name.to_owned());
            }
            (word, rest) if word == "@output" || word == "@outputs" => {
                layout.output = name(rest).map(|(name, _)| name.trim_end_matches(',').to_owned());
            }
            (word, _) if word == "@data" && names.is_empty() => {
                return Err(fail("@data comes before any @attribute"));
            }
            (word, _) if word == "@data" => {
                let offset = end + usize::from(head.as_bytes()[end - 1..].starts_with(b"\r\n"));
                let first_row = Position { offset, line: line_at(offset) };
                layout.output = layout.output.filter(|output| names.contains(output));
                return Ok(Preamble {
                    names,
                    layout,
                    dialect: Dialect { separator: b',', arff: true },
                    first_row,
                });
            }
            // A long list of levels may go on over several lines.
            _ => {}
        }
    }
    Err(Error::Syntax {
        line: line_at(head.trim_end().len()),
        problem: "the ARFF header ends without @data".into(),
    })
}
