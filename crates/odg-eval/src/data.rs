use odg_core::{Error, Matrix, Result, RowId};
use odg_encode::{Feature, Features};

use crate::Confusion;
use crate::probabilities::class_counts;

/// A labelled table, as it is before any encoding, imputing, scaling or resampling.
#[derive(Debug, Clone, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Data {
    /// The columns.
    features: Features,
    /// Each row's class.
    classes: Vec<u32>,
    /// Each class's name.
    names: Vec<String>,
    /// Each class's number of rows.
    counts: Vec<usize>,
    #[field(skip)]
    groups: Option<Vec<u32>>,
    /// The positive class, if there is one.
    positive: Option<u32>,
    /// What new and moved rows must obey.
    #[field(copy)]
    validity: Validity,
}

/// What new and moved rows must obey. All of it is learnt from a fold's training rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Validity {
    /// The columns' types and ranges, and the rules that the real rows obey, as in a table.
    Rules,
    /// The types and ranges alone, as in a table with its rules turned off.
    Types,
    /// Only one-hot groups, as in a matrix.
    OneHot,
    /// Nothing: rows stay as they were drawn.
    Unconstrained,
}

impl Data {
    /// Takes each row's class, as a position in `names`.
    ///
    /// Of two classes, the smaller is the positive one. More classes have no positive one.
    pub fn new(features: Features, classes: Vec<u32>, names: Vec<String>) -> Result<Self> {
        Error::check_length("classes", features.rows(), classes.len())?;
        Confusion::check_classes(names.len())?;
        let counts = class_counts(&classes, names.len())?;
        let present: Vec<_> = (0..names.len()).filter(|&class| counts[class] > 0).collect();
        let positive = match present[..] {
            [] => return Err(Error::NoRows),
            [only] => return Err(Error::OneClass { class: names[only].clone() }),
            [a, b] => Some(if counts[a] < counts[b] { a } else { b } as u32),
            _ => None,
        };
        Ok(Self {
            features,
            classes,
            names,
            counts,
            groups: None,
            positive,
            validity: Validity::Rules,
        })
    }

    /// Takes rows of numbers, in which NaN is a missing value, and classes numbered from 0.
    pub fn from_matrix(matrix: Matrix<'_, f64>, classes: &[u32]) -> Result<Self> {
        let column = |column: usize| {
            (column.to_string(), Feature::Number(matrix.iter().map(|row| row[column]).collect()))
        };
        let count = classes.iter().max().map_or(0, |&last| last as usize + 1);
        Confusion::check_classes(count)?;
        let names = (0..count).map(|class| class.to_string()).collect();
        let features = Features::new((0..matrix.columns()).map(column))?;
        Ok(Self::new(features, classes.to_vec(), names)?.with_validity(Validity::OneHot))
    }

    /// Sets what new and moved rows must obey.
    #[must_use]
    pub fn with_validity(self, validity: Validity) -> Self {
        Self { validity, ..self }
    }

    /// Keeps the rows of each group, such as one patient's, on one side of every split.
    pub fn grouped(self, groups: Vec<u32>) -> Result<Self> {
        Error::check_length("groups", self.classes.len(), groups.len())?;
        Ok(Self { groups: Some(groups), ..self })
    }

    /// Makes the class called `name` the one that precision, recall, F1 and the curves are about.
    pub fn with_positive(self, name: &str) -> Result<Self> {
        let is_it = |&class: &usize| self.names[class] == name && self.counts[class] > 0;
        match (0..self.names.len()).find(is_it) {
            Some(class) => Ok(Self { positive: Some(class as u32), ..self }),
            None => {
                let expected = format!("one of the classes {}", self.names.join(", "));
                Err(Error::parameter("positive", expected, name))
            }
        }
    }

    pub(crate) fn all_rows(&self) -> Vec<RowId> {
        (0..self.classes.len() as RowId).collect()
    }

    pub(crate) fn classes_of(&self, rows: &[RowId]) -> Vec<u32> {
        pick(&self.classes, rows)
    }

    pub(crate) fn groups_of(&self, rows: &[RowId]) -> Option<Vec<u32>> {
        self.groups.as_ref().map(|groups| pick(groups, rows))
    }

    /// Whether `rows` have two classes, the positive one included: the least that a model can
    /// learn from, or be scored on.
    pub(crate) fn has_contrast(&self, rows: &[RowId]) -> bool {
        let classes = self.classes_of(rows);
        classes.iter().any(|&class| class != classes[0])
            && self.positive.is_none_or(|positive| classes.contains(&positive))
    }
}

pub(crate) fn pick(values: &[u32], positions: &[RowId]) -> Vec<u32> {
    positions.iter().map(|&position| values[position as usize]).collect()
}
