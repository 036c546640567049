//! The declarations above `@data`.

use super::rows::{Attributes, DeclaredLevels, WEIGHT};
use super::tokens::{self, Split, Token, lines};
use crate::cell::pattern::Pattern;
use crate::cell::words::{Gaps, is_any};
use crate::declared::{Content, Declaration, Purpose};
use crate::read::preamble::Preamble;
use crate::read::records::{Position, count_lines};
use crate::{Error, Layout, Result};

const TYPES: [&str; 6] = ["numeric", "real", "integer", "string", "date", "relational"];

/// A keyword in lower case, and the lines from after it up to the next keyword.
struct Statement<'a> {
    keyword: String,
    text: &'a str,
    line: u64,
}

/// A line's first word, in lower case, if it starts with `@`; and what follows that.
fn keyword(line: &str) -> Option<(String, &str)> {
    let line = Some(line.trim_start()).filter(|line| line.starts_with('@'))?;
    let (word, rest) = line.split_at(line.find([' ', '\t', '%', '\'', '"']).unwrap_or(line.len()));
    Some((word.to_ascii_lowercase(), rest))
}

pub fn is_arff(head: &str) -> bool {
    let mut lines = lines(head, 1).map(|(line, _)| line.trim());
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('%'));
    first.and_then(keyword).is_some_and(|(word, _)| matches!(&*word, "@relation" | "@attribute"))
}

pub fn has_whole_header(head: &str) -> bool {
    statements(head).is_some()
}

/// The statements before `@data`, and where the line after that starts.
fn statements(head: &str) -> Option<(Vec<Statement<'_>>, Position)> {
    let (mut statements, mut start, mut lines) = (Vec::<Statement<'_>>::new(), 0, lines(head, 1));
    while let Some((text, at)) = lines.next() {
        let Some((keyword, rest)) = keyword(text) else { continue };
        if let Some(last) = statements.last_mut() {
            last.text = &head[start..at.offset];
        }
        if keyword == "@data" {
            let end = Position { offset: head.len(), line: at.line + 1 };
            return Some((statements, lines.next().map_or(end, |(_, next)| next)));
        }
        start = at.offset + text.len() - rest.len();
        statements.push(Statement { keyword, text: rest, line: at.line });
    }
    None
}

impl<'a> Statement<'a> {
    fn tokens(&self, split: Split) -> Result<Vec<Token<'a>>> {
        let mut all = Vec::new();
        lines(self.text, self.line)
            .try_for_each(|(text, at)| tokens::read(text, at.line, split, &mut all))?;
        Ok(all)
    }

    fn error(&self, problem: impl Into<String>) -> Error {
        Error::Syntax { line: self.line, problem: problem.into() }
    }

    fn attribute(&self) -> Result<(String, Content, Option<DeclaredLevels>)> {
        let mut tokens = self.tokens(Split::Blanks)?;
        if let [Token::Bare(_)] = tokens[..] {
            // In KEEL files, a percent sign in a name does not start a comment.
            let words = self.text.trim().split_once([' ', '\t']).unwrap_or_default();
            let rest = Statement { keyword: String::new(), text: words.1, line: self.line };
            tokens = [vec![Token::Bare(words.0)], rest.tokens(Split::Blanks)?].concat();
        }
        // KEEL names may contain blanks, and a range may follow the type directly: `real[0,1]`.
        let kind = |token: &Token<'_>| match token {
            Token::Bare(word) => TYPES
                .into_iter()
                .find(|&kind| is_any(word.split('[').next().unwrap_or(word), &[kind])),
            other => (*other == Token::Open).then_some("{"),
        };
        let at = (1..tokens.len()).find(|&at| kind(&tokens[at]).is_some()).unwrap_or(1);
        let words =
            |tokens: &[Token<'_>]| Vec::from_iter(tokens.iter().filter_map(Token::text)).join(" ");
        let Some((name, [first, rest @ ..])) = tokens.split_at_checked(at) else {
            return Err(self.error("an @attribute needs a name and a type"));
        };
        let content = match kind(first) {
            Some("{") => return Ok((words(name), Content::Levels, Some(self.levels()?))),
            Some("string") => Content::Text,
            // With no format it is ISO 8601, which needs no hint.
            Some("date") if rest.is_empty() => Content::Unstated,
            Some("date") => {
                Pattern::from_java(&words(rest)).map_or(Content::Unstated, Content::Dates)
            }
            Some("relational") => return Err(self.error("relational attributes are not supported")),
            Some(_) => Content::Numbers,
            None => Content::Unstated,
        };
        Ok((words(name), content, None))
    }

    /// The levels between the braces, split by both Weka's and KEEL's rules.
    fn levels(&self) -> Result<DeclaredLevels> {
        let splits = [self.tokens(Split::Blanks)?, self.tokens(Split::Commas)?];
        let closed = Vec::from_iter(splits.iter().filter(|tokens| tokens.contains(&Token::Close)));
        if closed.is_empty() {
            return Err(self.error("the list of levels is not closed"));
        }
        let names = closed.into_iter().flat_map(|tokens| {
            tokens.iter().skip_while(|&token| *token != Token::Open).skip(1).map_while(Token::text)
        });
        Ok(DeclaredLevels::new(names.map(String::from).collect()))
    }

    /// The positions of the attributes that an `@inputs` or `@outputs` lists.
    fn listed(&self, find: impl Fn(&str) -> Option<usize>) -> Result<Vec<usize>> {
        let positions = |split| {
            let tokens = self.tokens(split)?;
            let names = tokens.iter().filter_map(Token::text).filter(|name| !name.is_empty());
            let unknown = |name| self.error(format!("{name:?} is listed, but is no attribute"));
            names.map(|name| find(name).ok_or_else(|| unknown(name))).collect::<Result<Vec<_>>>()
        };
        positions(Split::Commas).or_else(|_| positions(Split::Blanks))
    }
}

pub fn preamble(head: &str) -> Result<(Preamble, Attributes)> {
    let (statements, first_row) = statements(head).ok_or_else(|| Error::Syntax {
        line: count_lines(head.trim_end().as_bytes()) + 1,
        problem: "the ARFF header ends without @data".into(),
    })?;
    let (mut names, mut declarations, mut levels) = (Vec::new(), Vec::new(), Vec::new());
    for statement in statements.iter().filter(|statement| statement.keyword == "@attribute") {
        let (name, content, own) = statement.attribute()?;
        // Where `?` is a level, a missing cell is read as an empty one.
        let has_mark = own.as_ref().is_some_and(DeclaredLevels::include_a_mark);
        let gaps = match content {
            Content::Unstated | Content::Numbers | Content::Dates(_) => Gaps::Words,
            _ if has_mark => Gaps::Empty,
            _ => Gaps::Marks,
        };
        declarations.push(Declaration { content, gaps, ..Declaration::default() });
        names.push(name);
        levels.push(own);
    }
    if names.is_empty() {
        let problem = "@data comes before any @attribute".into();
        return Err(Error::Syntax { line: first_row.line - 1, problem });
    }
    assign_purposes(&statements, &names, &mut declarations)?;
    let attributes = Attributes::new(levels, &head[first_row.offset..]);
    if attributes.weighted {
        names.push(WEIGHT.into());
        let (content, purpose) = (Content::Numbers, Purpose::Carried);
        declarations.push(Declaration { content, purpose, ..Declaration::default() });
    }
    let layout = Layout {
        maybe_names: Vec::new(),
        separator: b',',
        named: true,
        title_ends: None,
        sheet: None,
    };
    Ok((Preamble { names, declarations, layout, first_row }, attributes))
}

/// KEEL lists the inputs, the outputs or both. An omitted list means all the other attributes.
fn assign_purposes(
    statements: &[Statement<'_>],
    names: &[String],
    declarations: &mut [Declaration],
) -> Result<()> {
    let positions = |fold: fn(&str) -> String| {
        foldhash::HashMap::from_iter(names.iter().map(|name| fold(name)).zip(0..))
    };
    let (exact, loose) = (positions(str::to_owned), positions(str::to_lowercase));
    let find = |name: &str| exact.get(name).or(loose.get(&name.to_lowercase())).copied();
    let list = |keyword: &str| {
        let is_list =
            |statement: &&Statement<'_>| statement.keyword.trim_end_matches('s') == keyword;
        statements.iter().find(is_list).map(|statement| statement.listed(find)).transpose()
    };
    let (inputs, outputs) = (list("@input")?, list("@output")?);
    if let Some(inputs) = inputs {
        let rest = if outputs.is_some() { Purpose::Carried } else { Purpose::Label };
        declarations.iter_mut().for_each(|declared| declared.purpose = rest);
        inputs.into_iter().for_each(|at| declarations[at].purpose = Purpose::Unstated);
    }
    outputs.into_iter().flatten().for_each(|at| declarations[at].purpose = Purpose::Label);
    Ok(())
}
