//! What the user says about a table's columns, resolved against its header.

use arrow_schema::{DataType, Field};

use crate::cell::words::{fold, trim};
use crate::{Error, Header, Result, names};

/// The columns that `--provenance` adds. In an input they are carried, like pandas' index.
pub(crate) const PROVENANCE: [&str; 3] = ["_origin", "_parent", "_partner"];
const PANDAS_INDEX: &str = "__index_level_";

/// Overrides of what would be inferred. A column is given by its name or, if no column has that
/// name, by its position counting from 1.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// The column of classes; the last by default.
    pub label: Option<String>,
    /// Columns whose values are levels, whatever they look like. A label named here has one class
    /// for each spelling, however many there are.
    pub categorical: Vec<String>,
    /// Columns that are carried but are no features, such as weights and groups.
    pub ignore: Vec<String>,
    /// Treats a table of signed floats as a matrix, whose draws may leave the observed range: if
    /// every feature is a float column with fractions, a negative value and no missing cell.
    pub free_floats: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Inferred,
    Categorical,
    Ignored,
    Label { verbatim: bool },
}

/// A header with a role for each column: all that is needed to [`profile`](Self::profile) chunks.
#[derive(Debug, Clone)]
pub struct Survey {
    pub(crate) header: Header,
    pub(crate) roles: Vec<Role>,
    pub(crate) free_floats: bool,
    /// Whether the label is so only by being last.
    pub(crate) guesses_label: bool,
}

impl Survey {
    /// For a table that holds its label.
    pub fn new(header: &Header, options: &Options) -> Result<Self> {
        let mut survey = Self::unlabelled(header, options)?;
        let declared = header.layout.as_ref().and_then(|layout| layout.output.as_ref());
        let label = match options.label.as_ref().or(declared) {
            Some(name) => find(header, name)?,
            None => survey
                .roles
                .iter()
                .rposition(|&role| role != Role::Ignored)
                .ok_or(Error::NoFeatures)?,
        };
        let verbatim = find_all(header, &options.categorical)?.contains(&label);
        survey.roles[label] = Role::Label { verbatim };
        survey.guesses_label = options.label.is_none() && declared.is_none();
        Ok(survey)
    }

    /// For a table whose classes are kept elsewhere.
    pub(crate) fn unlabelled(header: &Header, options: &Options) -> Result<Self> {
        let role = |field: &Field| match field.data_type() {
            _ if field.name().starts_with(PANDAS_INDEX) || PROVENANCE.contains(&name(field)) => {
                Role::Ignored
            }
            DataType::Dictionary(..) => Role::Categorical,
            _ => Role::Inferred,
        };
        let mut roles = Vec::from_iter(header.schema.fields().iter().map(|field| role(field)));
        let nominal = header.layout.iter().flat_map(|layout| layout.nominal.clone());
        for column in nominal.chain(find_all(header, &options.categorical)?) {
            roles.get_mut(column).into_iter().for_each(|role| *role = Role::Categorical);
        }
        find_all(header, &options.ignore)?
            .into_iter()
            .for_each(|column| roles[column] = Role::Ignored);
        Ok(Self {
            header: header.clone(),
            roles,
            free_floats: options.free_floats,
            guesses_label: false,
        })
    }

    pub(crate) fn label(&self) -> Option<(usize, bool)> {
        self.roles.iter().enumerate().find_map(|(column, role)| match role {
            Role::Label { verbatim } => Some((column, *verbatim)),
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

fn find_all(header: &Header, names: &[String]) -> Result<Vec<usize>> {
    names.iter().map(|name| find(header, name)).collect()
}

fn find(header: &Header, wanted: &str) -> Result<usize> {
    let fields = header.schema.fields();
    let matching = |is_match: &dyn Fn(&Field) -> bool| {
        Some(Vec::from_iter((0..fields.len()).filter(|&at| is_match(&fields[at]))))
            .filter(|found| !found.is_empty())
    };
    let loose = fold(trim(wanted));
    let found = matching(&|field| field.name() == wanted)
        .or_else(|| matching(&|field| fold(name(field)) == loose));
    let hint = match (found.as_deref(), loose.parse::<usize>()) {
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
