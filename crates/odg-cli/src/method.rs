//! The flags that choose a method and its parameters.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueHint;
use clap::builder::{PossibleValue, PossibleValuesParser};
use odg::{Effect, Method, Recipe, Registry, Target, Value, methods};

use crate::exit::usage;

#[derive(clap::Args)]
pub struct Choice {
    /// The method
    #[arg(long, value_name = "NAME", default_value = methods::DEFAULT, ignore_case = true, help_heading = "Method")]
    method: String,
    /// A TOML file that assembles a method from parts
    #[arg(long, value_name = "FILE", conflicts_with = "method", value_hint = ValueHint::FilePath, help_heading = "Method")]
    recipe: Option<PathBuf>,
    /// Set a parameter, such as k=7 or scaling=none
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting, help_heading = "Method")]
    set: Vec<(String, Value)>,
    /// The size of each small class relative to the largest, above 0 and at most 1 [default: 1]
    #[arg(long, value_name = "R", value_parser = ratio, allow_negative_numbers = true, help_heading = "Method")]
    ratio: Option<f64>,
    /// The same seed gives the same output
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Method")]
    seed: u64,
}

pub fn names(registry: &Registry) -> PossibleValuesParser {
    let methods = registry.methods().iter();
    PossibleValuesParser::new(
        methods.map(|method| PossibleValue::new(method.name).help(method.about)),
    )
}

/// Reads the argument of `--set`.
pub fn setting(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, as in k=7")?;
    Ok((key.trim().to_owned(), Value::parse(value)))
}

/// The recipe with the arguments of `--set` applied in turn.
pub fn with_settings(recipe: &Recipe, settings: &[(String, Value)]) -> anyhow::Result<Recipe> {
    let set = |recipe: Recipe, (key, value): &(String, Value)| recipe.set(key, value.clone());
    settings.iter().try_fold(recipe.clone(), set).map_err(usage)
}

/// Reads the argument of `--ratio`.
pub fn ratio(text: &str) -> Result<f64, &'static str> {
    let ratio = text.parse().ok().filter(|&ratio| ratio > 0.0 && ratio <= 1.0);
    ratio.ok_or("expected a number above 0 and at most 1")
}

/// The method in a recipe file, named by its path.
pub fn from_file(path: &Path, registry: &Registry) -> anyhow::Result<Method> {
    let name = path.display().to_string();
    let read = || anyhow::Ok(registry.method_from_toml(&name, &fs::read_to_string(path)?)?);
    read().with_context(|| name.clone())
}

impl Choice {
    pub fn build(&self, registry: &Registry) -> anyhow::Result<Method> {
        let given = match &self.recipe {
            Some(path) => from_file(path, registry)?,
            None => registry.method(&self.method).map_err(usage)?,
        };
        let (name, recipe) = (given.name(), with_settings(given.recipe(), &self.set)?);
        let method = Method::new(name, recipe)?.with_seed(self.seed);
        let Some(ratio) = self.ratio else { return Ok(method) };
        if method.resampler().effects().iter().all(|&effect| effect == Effect::Filters) {
            return Err(usage(format!(
                "--ratio has no effect on {name}, which aims at no class size"
            )));
        }
        Ok(method.with_target(Target::ratio(ratio)))
    }
}
