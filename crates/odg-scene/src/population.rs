use std::any::Any;
use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use odg_core::{Attribute, Error, Float, Points, Result};
use odg_neighbors::{CachedIndex, Context};

/// The rows of all classes in a round. The scenes of one population share its index.
pub struct Population<'a, F> {
    pub(crate) rows: CachedIndex<'a, F>,
    pub(crate) classes: &'a [u32],
    pub(crate) attributes: Cow<'a, [Attribute]>,
    pub(crate) shared: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl<'a, F: Float> Population<'a, F> {
    /// `rows` are in the order of their ids, and `classes` has the class of every id. With no
    /// `attributes`, each column is a number.
    pub fn new(
        rows: Points<'a, F>,
        classes: &'a [u32],
        attributes: &'a [Attribute],
        context: Context<'a, F>,
    ) -> Result<Arc<Self>> {
        Error::check_length("classes", rows.matrix().rows(), classes.len())?;
        let number = |at| Attribute { columns: at..at + 1, is_nominal: false, imputed: Vec::new() };
        let attributes: Cow<'_, [_]> = match attributes {
            [] => (0..rows.columns()).map(number).collect(),
            given => given.into(),
        };
        let end = attributes.iter().try_fold(0, |start, Attribute { columns, .. }| {
            (columns.start == start && columns.end > start).then_some(columns.end)
        });
        Error::check_length("columns in the attributes", rows.columns(), end.unwrap_or(0))?;
        let (rows, shared) = (CachedIndex::new(rows, context), Mutex::default());
        Ok(Arc::new(Self { rows, classes, attributes, shared }))
    }
}
