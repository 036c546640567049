//! `odg methods`: what can be run, and any method as a recipe to edit.

use odg::param::ParamInfo;
use odg::{Declared, Geometry, Registry, Spec, Value, methods};

use crate::exit::usage;
use crate::method::{setting, with_settings};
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
    pub fn run(self, registry: &Registry) -> anyhow::Result<()> {
        let Some(name) = self.name else { return out(listing(registry)) };
        let method = registry.method(&name).map_err(usage)?;
        out(with_settings(method.recipe(), &self.set)?.to_toml())
    }
}

fn row(cells: &[&str]) -> Vec<String> {
    [""].iter().chain(cells).map(ToString::to_string).collect()
}

fn listing(registry: &Registry) -> String {
    let methods = Vec::from_iter(registry.methods().iter().map(|m| row(&[m.name, m.about])));
    let mut text =
        format!("Methods (the default is {})\n{}", methods::DEFAULT, grid(&methods, &[]));

    let parts = registry.catalogue().parts();
    for family in parts.chunk_by(|a, b| a.kind == b.kind) {
        let mut rows = Vec::new();
        for part in family {
            rows.push(row(&[&part.defaults.name, &part.about]));
            rows.extend(defaults(&part.defaults).map(|defaults| row(&["", &defaults])));
        }
        text += &format!("\nParts: {}\n{}", family[0].kind, grid(&rows, &[]));
    }

    text += "\nParameters\n";
    for part in parts.iter().filter(|part| !part.params.is_empty()) {
        text += &parameters(&part.defaults.name, &part.params);
    }
    text + &parameters("every step", &Geometry::<f64>::params())
}

fn parameters(owner: &str, params: &[ParamInfo]) -> String {
    let line = |param: &ParamInfo| {
        format!("    {:18}{} [{}]\n", format!("{} ", param.key), param.meaning, param.expected())
    };
    format!("  {owner}\n{}", String::from_iter(params.iter().map(line)))
}

fn defaults(part: &Spec) -> Option<String> {
    let settings = Vec::from_iter(part.params.iter().map(|(key, value)| format!("{key}={value}")));
    (!settings.is_empty()).then(|| format!("  {}", settings.join(" ")))
}
