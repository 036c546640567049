//! How each column is read, decided from the profile of the whole table.

mod classes;
mod infer;
mod notation;
mod one_hot;
mod quantity;
mod stored;

use std::fmt;

use arrow_array::{ArrayRef, RecordBatch};
use odg_core::Error as CoreError;
use odg_encode::{Domain, Encoder, Feature, Features, Levels, MISSING};
use serde::Serialize;

pub use self::classes::Class;
pub(crate) use self::classes::Label;
pub(crate) use self::quantity::Quantity;
use crate::cell::text::Spellings;
use crate::cell::words::{is_missing, level_key};
use crate::profile::Parsed;
use crate::{Error, Header, Profile, Result, Survey};

/// The levels of a column with too many to list are hashed to this many codes.
const HASHED_LEVELS: usize = 1 << 16;

/// What a column was taken for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Numbers with fractions.
    Real,
    /// Whole numbers.
    Integer,
    /// True and false, or 0 and 1.
    Boolean,
    /// Dates, times or durations.
    Date,
    /// Levels with no order.
    Category,
    /// One of a group of 0/1 columns of which no two are set in a row.
    OneHot,
    /// Carried: it tells rows apart.
    Identifier,
    /// Carried: it was to be ignored, is empty, or has a type with no distance.
    Ignored,
    /// The classes.
    Label,
}

impl Kind {
    /// Whether distances are measured on such a column.
    pub fn is_feature(self) -> bool {
        !matches!(self, Self::Identifier | Self::Ignored | Self::Label)
    }

    /// Whether a new row takes its cell here from an existing row.
    pub(crate) fn is_nominal(self) -> bool {
        matches!(self, Self::Category | Self::OneHot)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Real => "real",
            Self::Integer => "integer",
            Self::Boolean => "boolean",
            Self::Date => "date",
            Self::Category => "category",
            Self::OneHot => "one-hot",
            Self::Identifier => "identifier",
            Self::Ignored => "ignored",
            Self::Label => "label",
        })
    }
}

/// How one column is read.
#[derive(Debug, Clone, Serialize)]
pub struct Column {
    /// Its name, without padding.
    pub name: String,
    /// What it was taken for.
    pub kind: Kind,
    /// Why, where that is not plain.
    pub reason: Option<String>,
    /// The number of missing cells.
    pub missing: u64,
    /// The number of levels of a category; an estimate past 2,047.
    pub levels: Option<u64>,
    /// The smallest and largest value of a column of numbers.
    pub range: Option<(f64, f64)>,
    /// How to read every cell as a quantity, if that can be done.
    #[serde(skip)]
    pub(crate) quantity: Option<Quantity>,
    /// The sorted keys of a category's levels, unless they are hashed.
    #[serde(skip)]
    keys: Option<Vec<u64>>,
    /// The position of the first column in a one-hot group.
    #[serde(skip)]
    pub(crate) group: Option<usize>,
}

impl Column {
    fn as_quantity(&self) -> Option<&Quantity> {
        self.quantity.as_ref().filter(|_| self.kind != Kind::Category)
    }

    fn codes(&self) -> usize {
        self.keys.as_ref().map_or(HASHED_LEVELS, Vec::len)
    }

    fn domain(&self) -> Domain {
        let levels = || Levels::new(std::iter::repeat_n(true, self.codes()), self.missing > 0);
        self.as_quantity().map_or_else(|| Domain::Category(levels()), Quantity::domain)
    }

    fn feature(&self, array: &ArrayRef, parsed: Option<Vec<f64>>) -> Result<Feature> {
        if let Some(quantity) = self.as_quantity() {
            return Ok(Feature::Number(quantity.values(array, parsed)?));
        }
        let codes = Spellings::of(array)?.map(|cell| match &self.keys {
            _ if is_missing(cell) => MISSING,
            Some(keys) => keys.binary_search(&level_key(cell)).map_or(MISSING, |code| code as u32),
            None => (level_key(cell) % HASHED_LEVELS as u64) as u32,
        });
        Ok(Feature::Category { codes, levels: self.codes() })
    }
}

/// How a table's rows become rows of a matrix, and back.
#[derive(Debug, Clone)]
pub struct Plan {
    header: Header,
    rows: u64,
    columns: Vec<Column>,
    classes: Vec<Class>,
    label: Option<Label>,
    /// The positions of the columns that are features.
    features: Vec<usize>,
    encoder: Encoder,
}

impl Survey {
    /// Types the columns. `profile` must cover the whole table.
    pub fn plan(&self, profile: &Profile) -> Result<Plan> {
        if profile.rows == 0 {
            return Err(Error::Empty);
        }
        CoreError::check_length("columns", self.roles.len(), profile.columns.len())?;
        let (label, classes) = classes::find(self, profile)?.unzip();
        let mut columns = infer::columns(self, profile)?;
        one_hot::mark_groups(&mut columns, profile);
        let features =
            Vec::from_iter((0..columns.len()).filter(|&at| columns[at].kind.is_feature()));
        if features.is_empty() {
            return Err(Error::NoFeatures);
        }
        let encoder = Encoder::new(features.iter().map(|&at| columns[at].domain()).collect());
        let (header, classes) = (self.header.clone(), classes.unwrap_or_default());
        Ok(Plan { header, rows: profile.rows, columns, classes, label, features, encoder })
    }
}

impl Plan {
    /// The columns, and the layout of a text file.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The number of rows in the table.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// How each column is read.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The classes, by number.
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    /// The name of each class, by number.
    pub fn class_names(&self) -> Vec<String> {
        self.classes.iter().map(|class| class.name.clone()).collect()
    }

    pub(crate) fn class_sizes(&self) -> Vec<usize> {
        self.classes.iter().map(|class| class.rows as usize).collect()
    }

    /// Turns [`Self::features`] into rows of the matrix.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The columns of `batch` that distances are measured on.
    pub fn features(&self, batch: &RecordBatch) -> Result<Features> {
        self.features_from(batch, Parsed::new())
    }

    pub(crate) fn features_from(
        &self,
        batch: &RecordBatch,
        mut parsed: Parsed,
    ) -> Result<Features> {
        CoreError::check_length("columns", self.columns.len(), batch.num_columns())?;
        let feature = |(at, column): (usize, &Column)| {
            let parsed = parsed.get_mut(at).and_then(Option::take);
            Ok((column.name.clone(), column.feature(batch.column(at), parsed)?))
        };
        Ok(Features::new(self.feature_columns().map(feature).collect::<Result<Vec<_>>>()?)?)
    }

    /// The rows of `batch` as rows of the matrix, one after the other.
    pub fn encode(&self, batch: &RecordBatch) -> Result<Vec<f64>> {
        Ok(self.encoder.encode(&self.features(batch)?, None)?)
    }

    /// The class number of each row of `batch`, by its label column.
    pub fn classes_of(&self, batch: &RecordBatch) -> Result<Vec<u32>> {
        CoreError::check_length("columns", self.columns.len(), batch.num_columns())?;
        self.label()
            .ok_or_else(|| Error::Unsupported("the table has no label column".into()))?
            .classes_of(batch)
    }

    /// Each feature's position in the table, and its column.
    pub(crate) fn feature_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.features.iter().map(|&at| (at, &self.columns[at]))
    }

    pub(crate) fn label(&self) -> Option<&Label> {
        self.label.as_ref()
    }

    pub(crate) fn with_classes(self, classes: Vec<Class>) -> Self {
        Self { classes, ..self }
    }

    /// What was decided in reading the table that its owner may not expect.
    pub fn remarks(&self) -> Vec<String> {
        let skipped = self.header.layout.iter().filter_map(|layout| layout.title_ends);
        let skipped = skipped
            .map(|line| format!("the text up to line {line} is taken for a title, and left out"));
        let carried =
            self.columns.iter().filter(|column| column.kind == Kind::Identifier).map(|column| {
                let reason = column.reason.as_deref().unwrap_or_default();
                format!("column {:?} is an identifier, not a feature: {reason}", column.name)
            });
        let merged = self.classes.iter().filter(|class| !class.variants.is_empty());
        let merged =
            merged.map(|class| format!("class {:?} includes {:?}", class.name, class.variants));
        skipped.chain(carried).chain(merged).collect()
    }
}
