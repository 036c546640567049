use std::any::Any;
use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use odg_core::{Attribute, Domain, Error, Float, Points, Result};
use odg_neighbors::{CachedIndex, Context};

/// The rows of all classes in a round. The scenes of one population share its index.
pub struct Population<'a, F> {
    pub(crate) rows: CachedIndex<'a, F>,
    pub(crate) classes: &'a [u32],
    pub(crate) domain: Option<&'a dyn Domain<F>>,
    pub(crate) attributes: Cow<'a, [Attribute]>,
    pub(crate) shared: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl<'a, F: Float> Population<'a, F> {
    /// `rows` are in the order of their ids, and `classes` has the class of every id. With no
    /// `domain`, each column is a number.
    pub fn new(
        rows: Points<'a, F>,
        classes: &'a [u32],
        domain: Option<&'a dyn Domain<F>>,
        context: Context<'a, F>,
    ) -> Result<Arc<Self>> {
        Error::check_length("classes", rows.matrix().rows(), classes.len())?;
        let attributes: Cow<'_, [_]> = match domain {
            Some(domain) => domain.attributes().into(),
            None => Attribute::all(rows.columns(), &[]).into(),
        };
        Attribute::check(&attributes, rows.columns())?;
        let (rows, shared) = (CachedIndex::new(rows, context), Mutex::default());
        Ok(Arc::new(Self { rows, classes, domain, attributes, shared }))
    }
}
