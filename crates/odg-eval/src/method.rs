use odg::{Recipe, Resampler, Scaling, Value};
use odg_core::{Error, Result};

/// A recipe under a name.
#[derive(Debug, Clone)]
pub struct Method {
    name: String,
    recipe: Recipe,

    pub(crate) resampler: Resampler<f64>,
}

impl Method {
    /// Gives `recipe` a name.
    pub fn new(name: &str, recipe: Recipe) -> Result<Self> {
        Ok(Self { name: name.to_owned(), resampler: recipe.build()?, recipe })
    }

    /// One of [`odg::methods::ALL`]. Tables mix units, so it scales its distances.
    pub fn named(name: &str) -> Result<Self> {
        let recipe = Recipe::method(name)?.set("scaling", Scaling::MinMax)?;
        Self::new(&name.to_ascii_lowercase(), recipe)
    }

    /// A named method with its parameters, as its name shows them: `NAME[:KEY=VALUE]...`.
    pub fn parse(text: &str) -> Result<Self> {
        let mut parts = text.split(':').map(str::trim);
        let named = Self::named(parts.next().unwrap_or_default())?;
        parts.try_fold(named, |method, setting| match setting.split_once('=') {
            Some((key, value)) => method.with(key.trim(), Value::parse(value)),
            None => Err(Error::parameter(text, "written as NAME:KEY=VALUE", setting)),
        })
    }

    /// The same method with one parameter changed, which its name then shows.
    pub fn with(&self, key: &str, value: Value) -> Result<Self> {
        Self::new(&format!("{}:{key}={value}", self.name), self.recipe.set(key, value)?)
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The recipe.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }
}

/// One method at several values of one parameter.
#[derive(Debug, Clone)]
pub struct Sweep {
    method: String,
    key: String,
    values: Vec<String>,
    methods: Vec<Method>,
}

impl Sweep {
    /// Sets `key` to each of `values`, which are written as on a command line.
    pub fn new(method: &Method, key: &str, values: &[impl AsRef<str>]) -> Result<Self> {
        let values: Vec<_> = values.iter().map(|value| value.as_ref().trim().to_owned()).collect();
        let methods = values.iter().map(|value| method.with(key, Value::parse(value)));
        let methods = methods.collect::<Result<_>>()?;
        Ok(Self { method: method.name.clone(), key: key.to_owned(), values, methods })
    }

    /// The name of the method that is varied.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// The parameter.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Its values.
    pub fn values(&self) -> &[String] {
        &self.values
    }

    /// The method at each value, to add to a [`Comparison`](crate::Comparison).
    pub fn methods(&self) -> &[Method] {
        &self.methods
    }
}
