//! How each column is read, decided from the profile of the whole table.

mod classes;
mod column;
mod infer;
mod notation;
mod one_hot;
mod quantity;
mod stored;

use std::ops::Range;

use odg_core::{Error as CoreError, parallel};
use odg_encode::{Encoder, Features};

pub use self::classes::Class;
pub(crate) use self::classes::Label;
pub use self::column::{Column, Kind};
pub(crate) use self::quantity::Quantity;
use crate::declared::Purpose;
use crate::profile::Parsed;
use crate::{Chunk, Error, Header, Profile, Profiler, Result, Sheet};

/// The fewest cells to infer anything from. Fewer may, for example, all differ by chance.
const CELLS_TO_INFER: u64 = 10;

/// How a table's rows become rows of a matrix, and back.
#[derive(Debug, Clone, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Typing {
    /// The columns, and the layout of a text file.
    header: Header,
    /// The number of rows in the table.
    rows: u64,
    /// The memory that the cells of a row take, on average.
    #[field(skip)]
    pub(crate) row_bytes: u64,
    /// How each column is read.
    columns: Vec<Column>,
    /// The classes, by number.
    classes: Vec<Class>,
    #[field(skip)]
    label: Option<Label>,
    /// The positions of the columns that are features.
    #[field(skip)]
    features: Vec<usize>,
    /// Turns [`Self::features`] into rows of the matrix.
    encoder: Encoder,
    /// Whether new rows are to obey the rules that the real ones obey.
    learns_rules: bool,
}

impl Profiler {
    /// Types the columns. `profile` must cover the whole table.
    pub fn typing(&self, profile: &Profile) -> Result<Typing> {
        if profile.rows == 0 {
            return Err(Error::Empty);
        }
        CoreError::check_length("columns", self.usages.len(), profile.columns.len())?;
        let (label, classes) = classes::find(self, profile)?.unzip();
        let mut columns = infer::columns(self, profile)?;
        one_hot::mark_groups(&mut columns, self, profile);
        let features =
            Vec::from_iter((0..columns.len()).filter(|&at| columns[at].kind.is_feature()));
        if features.is_empty() {
            return Err(Error::NoFeatures);
        }
        let fit = |&at: &usize| columns[at].fit(self.header.schema.field(at).data_type());
        let groups = one_hot_groups(&columns, &features);
        let encoder = Encoder::new(features.iter().map(fit).collect(), groups).with_marked_gaps();
        let (header, classes) = (self.header.clone(), classes.unwrap_or_default());
        let (rows, row_bytes) = (profile.rows, profile.bytes / profile.rows);
        let learns_rules = self.learns_rules;
        Ok(Typing {
            header,
            rows,
            row_bytes,
            columns,
            classes,
            label,
            features,
            encoder,
            learns_rules,
        })
    }
}

/// The positions among the `features` of each group's columns.
fn one_hot_groups(columns: &[Column], features: &[usize]) -> Vec<Range<usize>> {
    let (mut groups, mut end) = (Vec::new(), 0);
    for run in features.chunk_by(|&a, &b| columns[a].group == columns[b].group) {
        end += run.len();
        groups.extend(columns[run[0]].group.map(|_| end - run.len()..end));
    }
    groups
}

impl Typing {
    /// The name of each class, by number.
    pub fn class_names(&self) -> Vec<String> {
        self.classes.iter().map(|class| class.name.clone()).collect()
    }

    /// The number of rows in each class.
    pub fn class_sizes(&self) -> Vec<usize> {
        self.classes.iter().map(|class| class.rows as usize).collect()
    }

    /// The columns of `chunk` that distances are measured on.
    pub fn features(&self, chunk: &Chunk) -> Result<Features> {
        self.features_from(chunk, Parsed::new())
    }

    pub(crate) fn features_from(&self, chunk: &Chunk, mut parsed: Parsed) -> Result<Features> {
        CoreError::check_length("columns", self.columns.len(), chunk.width())?;
        let columns = self
            .feature_columns()
            .map(|(at, column)| (at, column, parsed.get_mut(at).and_then(Option::take)));
        let features =
            parallel::map(columns, chunk.rows() * self.features.len(), |(at, column, parsed)| {
                Ok((column.name.clone(), column.feature(|| chunk.column(at), parsed)?))
            });
        let features = Features::new(features.into_iter().collect::<Result<Vec<_>>>()?)?;
        Ok(self.encoder.describe(features))
    }

    /// The rows of `chunk` as rows of the matrix, one after the other.
    pub fn encode(&self, chunk: &Chunk) -> Result<Vec<f64>> {
        Ok(self.encoder.encode(&self.features(chunk)?, None)?)
    }

    /// The class number of each row of `chunk`, by its label column.
    pub fn classes_of(&self, chunk: &Chunk) -> Result<Vec<u32>> {
        CoreError::check_length("columns", self.columns.len(), chunk.width())?;
        self.label()
            .ok_or_else(|| Error::Unsupported("the table has no label column".into()))?
            .classes_of(chunk)
    }

    /// Each feature's position in the table, and its column.
    pub(crate) fn feature_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.features.iter().map(|&at| (at, &self.columns[at]))
    }

    /// The name of the label column, if the table holds one.
    pub fn label_name(&self) -> Option<&str> {
        self.label().map(|label| self.columns[label.column].name.as_str())
    }

    pub(crate) fn label(&self) -> Option<&Label> {
        self.label.as_ref()
    }

    pub(crate) fn with_classes(self, classes: Vec<Class>) -> Self {
        Self { classes, ..self }
    }

    /// Messages about decisions made in reading the table that the user may not expect.
    pub fn remarks(&self) -> Vec<String> {
        let skipped = self.header.layout.iter().filter_map(|layout| layout.title_ends);
        let skipped = skipped
            .map(|line| format!("the text up to line {line} is taken for a title, and left out"));
        let reread = self.columns.iter().filter_map(|column| {
            let what = match column.kind {
                Kind::Identifier => "an identifier, not a feature",
                Kind::Category => "a category",
                Kind::Integer => "a feature",
                _ => return None,
            };
            Some(format!("column {:?} is {what}: {}", column.name, column.reason.as_ref()?))
        });
        let merged = self.classes.iter().filter(|class| !class.variants.is_empty());
        let merged =
            merged.map(|class| format!("class {:?} includes {:?}", class.name, class.variants));
        let sheet = self.header.layout.iter().flat_map(|layout| &layout.sheet);
        let sheet = sheet.filter(|sheet| sheet.others > 0).map(|Sheet { name, others }| {
            format!("only the sheet {name:?} is read, of {}", others + 1)
        });
        let index =
            self.columns.iter().zip(&self.header.declarations).filter(|(column, declared)| {
                (column.kind, declared.purpose, &self.header.layout)
                    == (Kind::Ignored, Purpose::Carried, &None)
            });
        let index = index.map(|(Column { name, .. }, _)| {
            format!("column {name:?} is a pandas index, not a feature: new rows repeat their parents' labels")
        });
        sheet.chain(skipped).chain(index).chain(reread).chain(merged).collect()
    }
}
