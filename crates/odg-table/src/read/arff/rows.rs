//! The rows below `@data`, checked against the declared levels.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::tokens::{self, Split, Token, lines};
use crate::cell::words::{Gaps, level_key, trim};
use crate::grid::Builder;
use crate::{Error, Result};

/// The column that holds the rows' weights, in a file that has any.
pub(super) const WEIGHT: &str = "_weight";

/// The declared levels of a nominal attribute.
pub(super) struct DeclaredLevels {
    names: HashSet<String>,
    /// The level for each normalised spelling, or `None` if two levels share that spelling.
    by_key: HashMap<u64, Option<String>>,
}

impl DeclaredLevels {
    pub fn new(names: Vec<String>) -> Self {
        let (names, mut by_key) = (HashSet::from_iter(names), HashMap::default());
        for name in &names {
            let entry = by_key.entry(level_key(trim(name)));
            entry.and_modify(|level| *level = None).or_insert_with(|| Some(name.clone()));
        }
        Self { names, by_key }
    }

    /// Whether a level is spelled like a missing value.
    pub fn include_a_mark(&self) -> bool {
        self.names.contains("?") || self.names.contains("<null>")
    }

    fn find(&self, cell: &str) -> Option<&str> {
        let respelled = || self.by_key.get(&level_key(trim(cell)))?.as_ref();
        self.names.get(cell).or_else(respelled).map(String::as_str)
    }
}

/// What is needed to read the rows.
pub struct Attributes {
    levels: Vec<Option<DeclaredLevels>>,
    /// Whether the rows get a last cell for their weights.
    pub(super) weighted: bool,
}

impl Attributes {
    /// `sample` is the start of the rows.
    pub(super) fn new(levels: Vec<Option<DeclaredLevels>>, sample: &str) -> Self {
        let has_weight = |(text, _): (&str, _)| {
            let mut row = Vec::new();
            text.contains('}') && read(text, 0, Split::Blanks, &mut row).is_ok_and(|w| w.is_some())
        };
        Self { levels, weighted: lines(sample, 1).any(has_weight) }
    }

    /// Adds the rows of `source`, which starts at line `first`.
    pub fn parse(&self, source: &str, first: u64, grid: &mut Builder) -> Result<()> {
        let (mut row, mut cells) = (Vec::new(), Vec::new());
        for (text, at) in lines(source, first) {
            let mut split = |split| self.split(text, at.line, split, &mut row, &mut cells);
            split(Split::Blanks).or_else(|error| split(Split::Commas).or(Err(error)))?;
            if !cells.is_empty() {
                grid.push(source, &cells, at.line);
            }
        }
        Ok(())
    }

    /// Reads a line into `cells`, which stay empty if it holds no row.
    fn split<'a>(
        &'a self,
        text: &'a str,
        line: u64,
        split: Split,
        row: &mut Vec<Token<'a>>,
        cells: &mut Vec<Cow<'a, str>>,
    ) -> Result<()> {
        let (weight, error) =
            (read(text, line, split, row)?, |problem| Error::Syntax { line, problem });
        cells.clear();
        // A last cell that is empty leaves no token.
        row.extend(
            (split == Split::Commas && text.trim_end().ends_with(',')).then_some(Token::Bare("")),
        );
        match row.len() {
            0 => return Ok(()),
            found if found != self.levels.len() => {
                return Err(Error::ragged(line, self.levels.len(), found, text));
            }
            _ => {}
        }
        for (token, levels) in row.drain(..).zip(&self.levels) {
            cells.push(cell(token, levels.as_ref()).map_err(error)?);
        }
        if weight.is_some() && !self.weighted {
            return Err(error(
                "this row has a weight, but none near the top has; end the first with ,{1}".into(),
            ));
        }
        cells.extend(self.weighted.then(|| weight.unwrap_or("1").into()));
        Ok(())
    }
}

/// Reads a line's values into `row`, and returns the weight that follows them.
fn read<'a>(
    text: &'a str,
    line: u64,
    split: Split,
    row: &mut Vec<Token<'a>>,
) -> Result<Option<&'a str>> {
    row.clear();
    tokens::read(text, line, split, row)?;
    match row[..] {
        [Token::Open, ..] => {
            let problem = "sparse ARFF rows are not supported; save the file as dense ARFF".into();
            Err(Error::Syntax { line, problem })
        }
        [.., Token::Open, Token::Bare(weight), Token::Close] => {
            row.truncate(row.len() - 3);
            Ok(Some(weight))
        }
        _ => Ok(None),
    }
}

fn cell<'a>(token: Token<'a>, levels: Option<&'a DeclaredLevels>) -> Result<Cow<'a, str>, String> {
    match (token, levels) {
        (Token::Open | Token::Close, _) => Err("a brace in a value must be quoted".into()),
        (Token::Bare(text), None) => Ok(text.into()),
        (Token::Quoted(text), None) => Ok(text),
        (Token::Bare(mark), Some(levels)) if Gaps::Marks.is_missing(mark) => {
            Ok(if levels.include_a_mark() { "" } else { mark }.into())
        }
        (token, Some(levels)) => {
            let text = token.text().unwrap_or_default();
            let undeclared = || format!("{text:?} is not among its attribute's declared levels");
            levels.find(text).map(Cow::from).ok_or_else(undeclared)
        }
    }
}
