//! From the spellings in the label column to numbered classes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::CELLS_TO_INFER;
use crate::cell::is_whole;
use crate::cell::text::Spellings;
use crate::cell::words::{LevelRules, fold, is_dash, plain_number, trim};
use crate::declared::Content;
use crate::limits::MAX_CLASSES;
use crate::profiler::Usage;
use crate::{Chunk, Error, Profile, Profiler, Result, names};

/// A label with no more classes than this does not look continuous, unless they are fractions.
const FEW_CLASSES: usize = 20;

/// More different numbers than this are as likely to be ages or counts as classes.
const FEW_NUMBERS: usize = 10;

/// One class of a table.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Class {
    /// Its most common spelling.
    pub name: String,
    /// The number of its rows.
    pub rows: u64,
    /// Its other spellings.
    pub variants: Vec<String>,
    /// Its most common spelling, with any padding.
    #[serde(skip)]
    pub(crate) spelling: String,
}

/// The label column, and the class of each spelling in it.
#[derive(Debug, Clone)]
pub(crate) struct Label {
    pub column: usize,
    numbers: HashMap<String, u32>,
}

impl Label {
    pub fn classes_of(&self, chunk: &Chunk) -> Result<Vec<u32>> {
        let classes =
            Spellings::of(&chunk.column(self.column))?.map(|cell| self.numbers.get(cell).copied());
        classes.into_iter().collect::<Option<_>>().ok_or(Error::Changed)
    }
}

pub(super) fn find(profiler: &Profiler, profile: &Profile) -> Result<Option<(Label, Vec<Class>)>> {
    let Some((position, LevelRules { exact, .. })) = profiler.label() else { return Ok(None) };
    let (column, label) = (profiler.name(position).to_owned(), &profile.label);
    let classes = group(&label.spellings, exact);
    let likely = likely_label(profiler, profile, position);
    let is_guessed = profiler.usages[position] != Usage::Label { verbatim: true }
        && profiler.declarations[position].content != Content::Levels;
    if label.too_many || (is_guessed && looks_continuous(&classes)) {
        let values =
            if label.too_many { format!("over {MAX_CLASSES}") } else { classes.len().to_string() };
        return Err(Error::ContinuousLabel { column, values, rows: profile.rows, likely });
    }
    if let Some(doubt) = doubt(profiler, profile, position, is_guessed.then_some(&classes)) {
        return Err(Error::DoubtfulLabel { column, doubt, likely });
    }
    if let Some(cell) = label.first_missing.clone() {
        return Err(Error::MissingLabel { column, count: label.missing, cell });
    }
    let dashed = classes.iter().filter(|class| is_dash(&class.name)).map(|class| class.rows);
    if let Some(cell) = label.first_dashes.as_ref().filter(|_| is_guessed)
        && dashed.sum::<u64>() == label.dashes
    {
        return Err(Error::Dashes { column, place: cell.place });
    }
    let first = profiler.header.layout.as_ref().and_then(|layout| layout.maybe_names.get(position));
    if let Some(first) = first
        && profile.rows >= CELLS_TO_INFER
        && classes.iter().any(|class| class.rows == 1 && class.name == *first)
    {
        return Err(Error::DoubtfulHeader { label: first.clone() });
    }
    if let [only] = &classes[..]
        && let Some(other) = only.variants.iter().find(|other| trim(other) != only.name)
    {
        return Err(Error::OneSpelling { column, class: only.name.clone(), other: other.clone() });
    }
    let spellings = classes.iter().zip(0..).flat_map(|(class, number)| {
        let spellings = class.variants.iter().chain([&class.name]);
        spellings.map(move |spelling| (trim(spelling).to_owned(), number))
    });
    Ok(Some((Label { column: position, numbers: spellings.collect() }, classes)))
}

/// A reason to doubt a label column that was chosen only because it is the last. `guessed` has its
/// classes, unless the column is known to be categorical.
fn doubt(
    profiler: &Profiler,
    profile: &Profile,
    position: usize,
    guessed: Option<&[Class]>,
) -> Option<String> {
    let is_named = profiler.header.layout.as_ref().is_none_or(|layout| layout.named);
    let name = |at| profiler.name(at);
    if !profiler.guesses_label || (is_named && names::is_label(name(position))) {
        return None;
    }
    if let Some(later) =
        profiler.in_use().find(|&at| at > position && profile.columns[at].present > 0)
    {
        return Some(format!("{:?} follows it, and is empty only at the top", name(later)));
    }
    if !is_named {
        return None;
    }
    if let Some(other) = profiler.in_use().find(|&at| names::is_label(name(at))) {
        return Some(format!("it is the last, but {:?} is named like a label", name(other)));
    }
    let numbers = guessed.filter(|classes| {
        classes.len() > FEW_NUMBERS
            && classes.iter().all(|class| plain_number(&class.name).is_some())
    });
    Some(format!("it is the last, but holds {} different numbers", numbers?.len()))
}

/// The classes in sorted order: by value if they are numbers, and otherwise by name.
fn group(spellings: &BTreeMap<String, u64>, exact: bool) -> Vec<Class> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (spelling, &count) in spellings {
        let key = match plain_number(trim(spelling)) {
            _ if exact => trim(spelling).to_owned(),
            Some(value) => value.to_string(),
            None => fold(trim(spelling)).into_owned(),
        };
        groups.entry(key).or_default().push((Reverse(count), spelling));
    }
    let class = |mut group: Vec<(Reverse<u64>, &String)>| {
        group.sort();
        let rows = group.iter().map(|(count, _)| count.0).sum();
        let variants = group[1..].iter().map(|&(_, spelling)| spelling.clone()).collect();
        Class { name: trim(group[0].1).to_owned(), rows, variants, spelling: group[0].1.clone() }
    };
    let mut classes = Vec::from_iter(groups.into_values().map(class));
    classes.sort_by(|a, b| a.name.cmp(&b.name));
    if classes.iter().all(|class| plain_number(&class.name).is_some()) {
        let value = |class: &Class| plain_number(&class.name).unwrap_or_default();
        classes.sort_by(|a, b| value(a).total_cmp(&value(b)));
    }
    classes
}

fn looks_continuous(classes: &[Class]) -> bool {
    let rows: u64 = classes.iter().map(|class| class.rows).sum();
    let values: Option<Vec<_>> = classes.iter().map(|class| plain_number(&class.name)).collect();
    let fractional = values.iter().flatten().any(|&value| !is_whole(value));
    let single = classes.iter().filter(|class| class.rows == 1).count();
    let mostly_unique = 2 * classes.len() as u64 > rows;
    match classes.len() {
        ..=FEW_CLASSES => fractional && mostly_unique && classes.len() > 2,
        count => {
            fractional || mostly_unique || (values.is_some() && count > 50 && 4 * single > count)
        }
    }
}

/// A column to suggest as the label: by its name, else one with few levels, ideally first or last.
fn likely_label(profiler: &Profiler, profile: &Profile, refused: usize) -> Option<String> {
    let columns =
        profiler.in_use().filter(|&at| at != refused).map(|at| (at, &profile.columns[at]));
    let candidates = columns.filter_map(|(at, column)| {
        let named = names::may_be_label(profiler.name(at));
        let few = (2..=FEW_CLASSES as u64).contains(&column.distinct.count())
            && !column.numbers.fractional;
        let outer = at == 0 || at + 1 == profile.columns.len();
        (named || few).then_some((!named, !outer, column.distinct.count(), at))
    });
    candidates.min().map(|(.., at)| profiler.name(at).to_owned())
}
