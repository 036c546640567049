//! What the user says about a table's columns, resolved against its header.

use arrow_schema::Field;
use foldhash::HashMap;

use crate::cell::words::{Gaps, LevelRules, fold, trim};
use crate::declared::{Content, Declaration, Purpose};
use crate::{Error, Header, Result, names};

/// The columns that `--provenance` adds. In an input they are carried, like pandas' index.
pub(crate) const PROVENANCE: [&str; 3] = ["_origin", "_parent", "_partner"];

/// Overrides of what would be inferred. A column is given by its name or, if no column has that
/// name, by its position counting from 1.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// The column of classes; the last by default.
    pub label: Option<String>,
    /// Columns whose values are levels, whatever they look like. A label named here has one class
    /// for each spelling, however many there are.
    pub categorical: Vec<String>,
    /// Columns whose values are amounts or dates, even if they look like codes or are typed as text.
    pub numeric: Vec<String>,
    /// Columns that are copied to the output but are not features, such as weights and groups.
    pub ignore: Vec<String>,
    /// String columns whose real type is unknown. Their type is inferred as in a text file.
    pub untyped: Vec<String>,
    /// Whether new rows keep only to each column's type and range, and to no learnt rule.
    pub no_rules: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Usage {
    Inferred,
    Categorical,
    Numeric,
    Ignored,
    Label { verbatim: bool },
}

/// A header with a usage for each column: all that is needed to [`profile`](Self::profile) chunks.
#[derive(Debug, Clone)]
pub struct Profiler {
    pub(crate) header: Header,
    pub(crate) usages: Vec<Usage>,
    /// The header's column declarations, except where the options override them.
    pub(crate) declarations: Vec<Declaration>,
    /// Whether the label column was chosen only because it is the last.
    pub(crate) guesses_label: bool,
    pub(crate) learns_rules: bool,
}

impl Profiler {
    /// For a table that holds its label.
    pub fn new(header: &Header, options: &Options) -> Result<Self> {
        let mut profiler = Self::unlabelled(header, options)?;
        let named = find_all(header, options.label.as_slice())?.pop();
        let given = named.map_or_else(|| profiler.declared_label(), |label| Ok(Some(label)))?;
        let label = given.map_or_else(|| profiler.last_column(), Ok)?;
        let verbatim = find_all(header, &options.categorical)?.contains(&label);
        profiler.usages[label] = Usage::Label { verbatim };
        profiler.guesses_label = given.is_none();
        Ok(profiler)
    }

    /// For a table whose classes are kept elsewhere.
    pub(crate) fn unlabelled(header: &Header, options: &Options) -> Result<Self> {
        let mut declarations = header.declarations.clone();
        let [categorical, numeric, ignore, untyped] =
            [&options.categorical, &options.numeric, &options.ignore, &options.untyped]
                .map(|names| find_all(header, names));
        let (categorical, numeric) = (categorical?, numeric?);
        for &column in numeric.iter().chain(&untyped?) {
            let declared = &mut declarations[column];
            if matches!(declared.content, Content::Text | Content::Levels) {
                (declared.content, declared.gaps) = (Content::Unstated, Gaps::Words);
            }
        }
        let usage = |(field, declared): (&Field, &Declaration)| match declared.purpose {
            Purpose::Carried | Purpose::RowLabels => Usage::Ignored,
            _ if PROVENANCE.contains(&name(field)) => Usage::Ignored,
            _ if declared.content == Content::Levels => Usage::Categorical,
            _ => Usage::Inferred,
        };
        let fields = header.schema.fields().iter().map(AsRef::as_ref);
        let mut usages = Vec::from_iter(fields.zip(&declarations).map(usage));
        if let Some(&both) = numeric.iter().find(|column| categorical.contains(column)) {
            let problem = "cannot be both categorical and numeric".into();
            return Err(Error::Column { column: name(header.schema.field(both)).into(), problem });
        }
        let kinds = [Usage::Categorical, Usage::Numeric, Usage::Ignored];
        for (columns, usage) in [categorical, numeric, ignore?].into_iter().zip(kinds) {
            columns.into_iter().for_each(|column| usages[column] = usage);
        }
        let (header, learns_rules) = (header.clone(), !options.no_rules);
        Ok(Self { header, usages, declarations, guesses_label: false, learns_rules })
    }

    /// The columns that are not ignored.
    pub(crate) fn in_use(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.usages.len()).filter(|&column| self.usages[column] != Usage::Ignored)
    }

    fn declared_label(&self) -> Result<Option<usize>> {
        let mut labels =
            self.in_use().filter(|&at| self.declarations[at].purpose == Purpose::Label);
        match (labels.next(), labels.next()) {
            (Some(first), Some(second)) => Err(Error::DoubtfulLabel {
                column: self.name(first).into(),
                doubt: format!("the file declares {:?} to be an output too", self.name(second)),
                likely: None,
            }),
            (only, _) => Ok(only),
        }
    }

    /// The last column in use, skipping empty ones at the end. An empty column with a name may be
    /// an unfilled label, so it is skipped only if the column before is named like a label.
    fn last_column(&self) -> Result<usize> {
        let last = |is_wanted: &dyn Fn(usize) -> bool| self.in_use().rfind(|&at| is_wanted(at));
        let is_filled = |at: usize| !self.declarations[at].seems_empty;
        let by_name = last(&|at| is_filled(at) || names::is_label(self.name(at)));
        (by_name.filter(|&at| names::may_be_label(self.name(at))))
            .or_else(|| last(&|at| is_filled(at) || !names::is_unnamed(self.name(at))))
            .or_else(|| last(&|_| true))
            .ok_or(Error::NoFeatures)
    }

    /// The label's position, and how its cells are read.
    pub(crate) fn label(&self) -> Option<(usize, LevelRules)> {
        self.usages.iter().enumerate().find_map(|(column, usage)| match usage {
            Usage::Label { verbatim: true } => {
                Some((column, LevelRules { gaps: Gaps::Empty, exact: true }))
            }
            Usage::Label { .. } => Some((column, self.declarations[column].rules())),
            _ => None,
        })
    }

    pub(crate) fn name(&self, column: usize) -> &str {
        name(self.header.schema.field(column))
    }

    pub(crate) fn is_named_as_code(&self, column: usize) -> bool {
        names::is_code(self.name(column))
    }
}

pub(crate) fn name(field: &Field) -> &str {
    trim(field.name())
}

pub(crate) fn find_all(header: &Header, names: &[String]) -> Result<Vec<usize>> {
    let (mut exact, mut loose) = (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
    for (at, field) in header.schema.fields().iter().enumerate().filter(|_| !names.is_empty()) {
        exact.entry(field.name()).or_default().push(at);
        loose.entry(fold(name(field))).or_default().push(at);
    }
    let find = |wanted: &String| {
        let found = exact.get(wanted).or_else(|| loose.get(&fold(trim(wanted))));
        choose(header, wanted, found.map(Vec::as_slice))
    };
    names.iter().map(find).collect()
}

/// Resolves `wanted`, a name or a position, to a column. `found` has the columns of that name.
fn choose(header: &Header, wanted: &str, found: Option<&[usize]>) -> Result<usize> {
    let (fields, loose) = (header.schema.fields(), fold(trim(wanted)));
    let hint = match (found, loose.parse::<usize>()) {
        (Some(&[only]), _) => return Ok(only),
        (Some(several), _) => {
            let problem = format!("occurs {} times; give its position instead", several.len());
            return Err(Error::Column { column: wanted.into(), problem });
        }
        (None, Ok(position)) if (1..=fields.len()).contains(&position) => return Ok(position - 1),
        (None, Ok(_)) => format!("positions run from 1 to {}", fields.len()),
        (None, Err(_)) if header.layout.as_ref().is_some_and(|layout| !layout.named) => {
            format!("the file has no header, so give a position from 1 to {}", fields.len())
        }
        (None, Err(_)) => {
            let mut names = Vec::from_iter(fields.iter().map(|field| name(field)));
            names.sort_by_cached_key(|name| strsim::levenshtein(&fold(name), &loose));
            format!("the nearest names are {:?}", &names[..names.len().min(3)])
        }
    };
    Err(Error::NoSuchColumn { name: wanted.into(), hint })
}
