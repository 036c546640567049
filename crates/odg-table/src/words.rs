//! Attributes and their cells as a reader knows them: by name, and as they are spelled.

use std::ops::RangeInclusive;

use arrow_array::{RecordBatch, StringArray};
use odg_core::{Attribute, Error as CoreError};
use odg_encode::{Feature, Features};
use odg_rules::Names;

use crate::cell::text::{strings, trimmed_at};
use crate::profiler::find_all;
use crate::{Chunk, Column, Error, Kind, Labelled, Result, Typing};

/// The [`Names`] of a table's attributes, and of their cells in some rows.
pub struct Words<'a> {
    typing: &'a Typing,
    attributes: Vec<Attribute>,
    columns: Vec<&'a Column>,
    pub(crate) features: Features,
    texts: Vec<StringArray>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(typing: &'a Typing, cells: RecordBatch) -> Result<Self> {
        let (positions, columns): (Vec<_>, _) = typing.feature_columns().unzip();
        let texts = positions.iter().map(|&at| strings(cells.column(at))).collect::<Result<_>>()?;
        let features = typing.features(&Chunk::new(cells, 0))?;
        Ok(Self { typing, attributes: typing.encoder().attributes(), columns, features, texts })
    }

    fn features_of(&self, attribute: usize) -> RangeInclusive<usize> {
        self.typing.encoder().features_of(&self.attributes[attribute])
    }

    /// The first column of an attribute. Like slice indexing, it panics if there is no such one.
    pub fn column(&self, attribute: usize) -> &Column {
        self.columns[*self.features_of(attribute).start()]
    }
}

/// Like slice indexing, each method panics if the attribute or the row does not exist.
impl Names for Words<'_> {
    fn attribute(&self, attribute: usize) -> String {
        match self.column(attribute) {
            Column { kind: Kind::OneHot, reason: Some(span), .. } => format!("the group {span}"),
            column => column.name.clone(),
        }
    }

    fn cell(&self, attribute: usize, row: usize) -> String {
        let mut features = self.features_of(attribute);
        let (first, all) = (*features.start(), self.features.columns());
        match self.column(attribute).kind {
            Kind::OneHot => {
                let is_set =
                    |&at: &usize| matches!(&all[at], Feature::Number(values) if values[row] == 1.0);
                features.find(is_set).map_or("none".into(), |at| self.columns[at].name.clone())
            }
            _ if all[first].is_missing(row) => "missing".into(),
            Kind::Category => format!("{:?}", trimmed_at(&self.texts[first], row)),
            _ => trimmed_at(&self.texts[first], row).into(),
        }
    }
}

impl Labelled {
    /// The words of one row, which is their row 0.
    pub fn words(&self, row: u64) -> Result<Words<'_>> {
        let (chunks, rows) = (self.table().chunks(), self.table().rows());
        let chunk = chunks.get(chunks.partition_point(|chunk| chunk.end() <= row));
        let chunk = chunk.ok_or(CoreError::NoSuchRow { row: row as usize, rows })?;
        Words::new(self.typing(), chunk.take_rows([(row - chunk.start) as u32])?)
    }
}

impl Typing {
    /// The position among the encoder's attributes of each of these columns, which are named as in
    /// [`Options`](crate::Options).
    pub fn attributes_named(&self, names: &[String]) -> Result<Vec<usize>> {
        let (encoder, attributes) = (self.encoder(), self.encoder().attributes());
        let attribute = |column: usize| {
            let feature =
                self.feature_columns().position(|(at, _)| at == column).ok_or_else(|| {
                    let Column { name, kind, .. } = &self.columns()[column];
                    Error::Column {
                        column: name.clone(),
                        problem: format!("is no feature: its kind is {kind}"),
                    }
                })?;
            let start = encoder.spans()[feature].start;
            Ok(attributes.partition_point(|attribute| attribute.columns.end <= start))
        };
        find_all(self.header(), names)?.into_iter().map(attribute).collect()
    }
}
