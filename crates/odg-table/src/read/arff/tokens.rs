//! Splits a line of ARFF into tokens, by the rules of Weka's tokenizer.

use std::borrow::Cow;
use std::iter::Peekable;

use crate::read::records::Position;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token<'a> {
    Bare(&'a str),
    Quoted(Cow<'a, str>),
    Open,
    Close,
}

impl Token<'_> {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Bare(text) => Some(text),
            Self::Quoted(text) => Some(text),
            Self::Open | Self::Close => None,
        }
    }
}

/// What separates two words.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Split {
    /// Any run of blanks and commas, as in Weka.
    Blanks,
    /// One comma, as in KEEL, whose words may hold blanks and percent signs without being quoted.
    Commas,
}

/// Each line of `text`, which starts at line `first`, and where the line starts.
pub(super) fn lines(text: &str, first: u64) -> impl Iterator<Item = (&str, Position)> {
    let mut next = Position { offset: 0, line: first };
    std::iter::from_fn(move || {
        let (start, rest) = (next, text.get(next.offset..).filter(|rest| !rest.is_empty())?);
        let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        next.offset += length + 1 + usize::from(rest[length..].starts_with("\r\n"));
        next.line += 1;
        Some((&rest[..length], start))
    })
}

/// Appends the tokens of `text`, which is at `line`, up to any comment.
pub(super) fn read<'a>(
    text: &'a str,
    line: u64,
    split: Split,
    tokens: &mut Vec<Token<'a>>,
) -> Result<()> {
    let is_blank = |c: char| c <= ' ';
    let ends_word = |rest: &str, (at, c): (usize, char)| match c {
        ',' | '{' | '}' => true,
        '%' => split == Split::Blanks || rest[..at].ends_with(is_blank),
        _ => split == Split::Blanks && is_blank(c),
    };
    let (mut rest, mut has_word) = (text, false);
    loop {
        rest = rest.trim_start_matches(is_blank);
        let (token, length) = match rest.chars().next() {
            None | Some('%') => return Ok(()),
            Some(',') => ((split == Split::Commas && !has_word).then_some(Token::Bare("")), 1),
            Some('{') => (Some(Token::Open), 1),
            Some('}') => (Some(Token::Close), 1),
            Some(quote @ ('\'' | '"')) => {
                let problem = || "a quote opens here and is not closed on this line".into();
                let (word, length) = unquote(&rest[1..], quote)
                    .ok_or_else(|| Error::Syntax { line, problem: problem() })?;
                (Some(Token::Quoted(word)), length + 2)
            }
            Some(_) => {
                let end = rest.char_indices().find(|&next| ends_word(rest, next));
                let length = end.map_or(rest.len(), |(at, _)| at);
                (Some(Token::Bare(rest[..length].trim_end_matches(is_blank))), length)
            }
        };
        has_word = !rest.starts_with(',');
        tokens.extend(token);
        rest = &rest[length..];
    }
}

/// The text up to the closing `quote`, with Java's escapes resolved, and its length in `text`.
fn unquote(text: &str, quote: char) -> Option<(Cow<'_, str>, usize)> {
    let plain = text.find([quote, '\\'])?;
    if text[plain..].starts_with(quote) {
        return Some((text[..plain].into(), plain));
    }
    let (mut word, mut chars) = (String::new(), text.char_indices().peekable());
    loop {
        word.push(match chars.next()? {
            (end, c) if c == quote => return Some((word.into(), end)),
            (_, '\\') => unescape(&mut chars)?,
            (_, c) => c,
        });
    }
}

fn unescape(chars: &mut Peekable<impl Iterator<Item = (usize, char)>>) -> Option<char> {
    Some(match chars.next()?.1 {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        first @ '0'..='7' => {
            let digit = || chars.next_if(|(_, c)| c.is_digit(8))?.1.to_digit(8);
            let more = std::iter::from_fn(digit).take(if first <= '3' { 2 } else { 1 });
            char::from_u32(more.fold(first.to_digit(8)?, |code, digit| 8 * code + digit))?
        }
        other => other,
    })
}
