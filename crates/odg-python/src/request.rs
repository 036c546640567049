//! What a run needs besides the rows. Each type is read from the Python class of the same name.

use std::collections::HashSet;

use arrow_schema::Schema;
use odg::{Control, Method, Target};
use odg_table::Options;
use pyo3::prelude::*;

use crate::eager::from_fields;
use crate::recipe::Recipe;

/// Classes are named by their numbers.
pub(crate) struct Request {
    recipe: Py<Recipe>,
    pub names: Vec<String>,
    /// Final class sizes. Without them the recipe's own ratio holds.
    counts: Option<Vec<(usize, usize)>>,
    filtered: Option<Vec<usize>>,
    seed: u64,
    pub threads: usize,
}

from_fields!(Request, getattr, [recipe, names, counts, filtered, seed, threads]);

impl Request {
    pub fn method(&self, control: &Control) -> odg::Result<Method> {
        let recipe = &self.recipe.get().0;
        let target = self.counts.clone().map_or(recipe.target(), Target::counts);
        let target = self.filtered.clone().into_iter().fold(target, Target::filtering);
        let method = Method::new("sampler", recipe.clone())?;
        Ok(method.with_target(target).with_seed(self.seed).with_control(control))
    }
}

/// How a table's columns are read. They are given by their positions, counting from 0.
pub(crate) struct Reading {
    categorical: Vec<usize>,
    numeric: Vec<usize>,
    ignore: Vec<usize>,
    untyped: Vec<usize>,
    rules: bool,
}

from_fields!(Reading, getattr, [categorical, numeric, ignore, untyped, rules]);

impl Reading {
    pub fn options(&self, schema: &Schema) -> Options {
        let name = namer(schema);
        let [categorical, numeric, ignore, untyped] =
            [&self.categorical, &self.numeric, &self.ignore, &self.untyped]
                .map(|positions| positions.iter().map(|&at| name(at)).collect());
        Options { label: None, categorical, numeric, ignore, untyped, no_rules: !self.rules }
    }
}

/// Maps a position to how [`Options`] names it: a number from 1, unless a column has that name.
pub(crate) fn namer(schema: &Schema) -> impl Fn(usize) -> String {
    let taken: HashSet<_> = schema.fields().iter().map(|field| field.name().trim()).collect();
    move |position| match (schema.fields().get(position), (position + 1).to_string()) {
        (Some(field), counted) if taken.contains(counted.as_str()) => field.name().clone(),
        (_, counted) => counted,
    }
}
