//! `odg methods`: what can be run, and any method as a recipe to edit.

use std::collections::BTreeMap;

use odg::recipe::{Catalogue, meaning};
use odg::{Spec, Value, methods};

use crate::exit::usage;
use crate::method::{FOR_TABLES, named, setting, with_settings};
use crate::print::{grid, out};

const EXAMPLES: &str = "Examples:
  odg methods
  odg methods odg --set k=7 > mine.toml
  odg resample data.csv -o out.csv --recipe mine.toml";

/// List the methods, parts and parameters, or print a method as a recipe
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The method to print as a recipe
    name: Option<String>,
    /// Set a parameter in the recipe
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting, requires = "name")]
    set: Vec<(String, Value)>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let Some(name) = self.name else { return out(listing()?) };
        if FOR_TABLES.iter().any(|(known, ..)| known.eq_ignore_ascii_case(&name)) {
            return Err(usage(format!(
                "{name} is smote with its own treatment of categories, which recipes cannot state"
            )));
        }
        out(with_settings(named(&name)?, &self.set)?.to_toml())
    }
}

fn listing() -> anyhow::Result<String> {
    let row = |cells: &[&str]| Vec::from_iter([""].iter().chain(cells).map(ToString::to_string));
    let general = methods::ALL.iter().map(|method| row(&[method.name, method.about]));
    let methods =
        Vec::from_iter(general.chain(FOR_TABLES.map(|(name, about, _)| row(&[name, about]))));
    let mut text =
        format!("Methods (the default is {})\n{}", methods::DEFAULT, grid(&methods, &[]));

    let catalogue = Catalogue::new()?;
    for family in catalogue.parts.chunk_by(|a, b| a.kind == b.kind) {
        let mut rows = Vec::new();
        for part in family {
            rows.push(row(&[&part.defaults.name, part.about]));
            rows.extend(defaults(&part.defaults).map(|defaults| row(&["", &defaults])));
        }
        text += &format!("\nParts: {}\n{}", family[0].kind, grid(&rows, &[]));
    }

    let own_keys =
        catalogue.parts.iter().flat_map(|part| &part.defaults.params).map(|(key, _)| key.as_str());
    let keys = own_keys.chain(["scaling", "metric", "index"]);
    let meanings: BTreeMap<&str, &str> =
        keys.filter_map(|key| Some((key, meaning(key)?))).collect();
    let rows = Vec::from_iter(meanings.into_iter().map(|(key, meaning)| row(&[key, meaning])));
    Ok(text + "\nParameters\n" + &grid(&rows, &[]))
}

fn defaults(part: &Spec) -> Option<String> {
    let settings = Vec::from_iter(part.params.iter().map(|(key, value)| format!("{key}={value}")));
    (!settings.is_empty()).then(|| format!("  {}", settings.join(" ")))
}
