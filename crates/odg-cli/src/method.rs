//! The flags that choose a method and its parameters.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::ValueHint;
use clap::builder::{PossibleValue, PossibleValuesParser};
use odg::{Recipe, Scaling, Target, Value, methods};
use odg_table::{Levels, Method};

use crate::exit::usage;

/// The methods that exist only for tables: SMOTE, with their own treatment of categories.
pub const FOR_TABLES: [(&str, &str, Levels); 2] = [
    ("smotenc", "SMOTE-NC: SMOTE with categories voted on by the neighbours", Levels::Smotenc),
    ("smoten", "SMOTE-N: all columns are categories, voted on by the neighbours", Levels::Smoten),
];

/// The steps that remove rows by their neighbours alone, whatever the target.
const CLEANERS: [&str; 2] = ["enn", "tomek"];

#[derive(clap::Args)]
pub struct Choice {
    /// The method
    #[arg(long, value_name = "NAME", default_value = methods::DEFAULT, value_parser = names(), ignore_case = true, help_heading = "Method")]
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

fn names() -> PossibleValuesParser {
    let general = methods::ALL.iter().map(|method| (method.name, method.about));
    let all = general.chain(FOR_TABLES.map(|(name, about, _)| (name, about)));
    PossibleValuesParser::new(all.map(|(name, about)| PossibleValue::new(name).help(about)))
}

/// Reads the argument of `--set`.
pub fn setting(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, as in k=7")?;
    Ok((key.trim().to_owned(), Value::parse(value)))
}

/// The recipe with the arguments of `--set` applied in turn.
pub fn with_settings(recipe: Recipe, settings: &[(String, Value)]) -> anyhow::Result<Recipe> {
    settings
        .iter()
        .try_fold(recipe, |recipe, (key, value)| recipe.set(key, value.clone()))
        .map_err(usage)
}

/// Reads the argument of `--ratio`.
pub fn ratio(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&ratio| ratio > 0.0 && ratio <= 1.0)
        .ok_or("expected a number above 0 and at most 1")
}

/// A named method as the command line runs it: min-max scaled, because tables mix units.
pub fn named(name: &str) -> anyhow::Result<Recipe> {
    Ok(Recipe::method(name).map_err(usage)?.set("scaling", Scaling::MinMax)?)
}

/// The recipe in a file, min-max scaled unless it says otherwise.
pub fn from_file(path: &std::path::Path) -> anyhow::Result<Recipe> {
    let read = || anyhow::Ok(Recipe::parse_scaled(&fs::read_to_string(path)?, Scaling::MinMax)?);
    read().with_context(|| path.display().to_string())
}

impl Choice {
    /// The method's name, or the path of its recipe.
    pub fn name(&self) -> String {
        self.recipe
            .as_ref()
            .map_or_else(|| self.method.to_lowercase(), |path| path.display().to_string())
    }

    pub fn build(&self) -> anyhow::Result<Method> {
        let for_tables =
            FOR_TABLES.iter().find(|(name, ..)| name.eq_ignore_ascii_case(&self.method));
        let (recipe, levels) = match (&self.recipe, for_tables) {
            (Some(path), _) => (from_file(path)?, Levels::Nearest),
            (None, Some(&(.., levels))) => (named("smote")?, levels),
            (None, None) => (named(&self.method)?, Levels::Nearest),
        };
        let recipe = with_settings(recipe, &self.set)?;
        let only_cleans = recipe.steps().iter().all(|step| CLEANERS.contains(&step.name.as_str()));
        if self.ratio.is_some() && only_cleans {
            let name = self.name();
            return Err(usage(format!(
                "--ratio has no effect on {name}, which aims at no class size"
            )));
        }
        let target = self.ratio.map_or_else(|| recipe.target(), Target::ratio);
        Ok(Method { resampler: recipe.build()?.seed(self.seed), target, levels })
    }
}
