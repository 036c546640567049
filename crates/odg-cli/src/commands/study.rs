//! Shared by the commands that evaluate: parsing lists of methods, and loading tables to split.

use std::fmt;
use std::path::PathBuf;

use anyhow::Context;
use clap::ValueHint;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use odg::param::Choice;
use odg::{Control, Registry, Target, Value};
use odg_eval::{Data, Feature, Method, Metric, Validity};
use odg_table::{Labelled, Table, Typing};

use crate::exit::usage;
use crate::input::Input;
use crate::memory::Budget;
use crate::{method, print};

#[derive(clap::Args)]
pub struct Methods {
    /// Methods, separated by commas; parameters follow a colon, as in smote:k=3
    #[arg(
        long,
        alias = "methods",
        value_name = "NAME",
        value_delimiter = ',',
        help_heading = "Methods"
    )]
    method: Vec<String>,
    /// A TOML file that assembles a method from parts
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Methods")]
    recipe: Vec<PathBuf>,
    /// Set a parameter in every method that has it, such as k=7 or ratio=0.5
    #[arg(long, value_name = "KEY=VALUE", value_parser = method::setting, help_heading = "Methods")]
    set: Vec<(String, Value)>,
}

impl Methods {
    pub fn is_empty(&self) -> bool {
        self.method.is_empty() && self.recipe.is_empty()
    }

    pub fn lists(&self, name: &str) -> bool {
        self.method.iter().any(|listed| listed.trim().eq_ignore_ascii_case(name))
    }

    /// Builds the listed methods other than those in `except`, or the `defaults` if none is listed.
    pub fn build(
        &self,
        registry: &Registry,
        defaults: &[&str],
        except: &[&str],
    ) -> anyhow::Result<Vec<Method>> {
        let listed = self.method.iter().map(|text| text.trim());
        let listed =
            listed.filter(|text| !except.iter().any(|name| name.eq_ignore_ascii_case(text)));
        let defaults = defaults.iter().copied().filter(|_| self.is_empty());
        let named = listed.chain(defaults).map(|text| registry.method(text).map_err(usage));
        let all = named.chain(self.recipe.iter().map(|path| method::from_file(path, registry)));
        let mut methods = all.collect::<anyhow::Result<Vec<_>>>()?;
        for (key, value) in &self.set {
            let changed = where_known(&methods, key, |method| method.with(key, value.clone()))?;
            changed.into_iter().for_each(|(position, method)| methods[position] = method);
        }
        Ok(methods)
    }
}

/// Applies `change` to each method that has the parameter `key`. Fails if none has it.
pub fn where_known<T>(
    methods: &[Method],
    key: &str,
    change: impl Fn(&Method) -> odg::Result<T>,
) -> anyhow::Result<Vec<(usize, T)>> {
    let (mut changed, mut unknown) = (Vec::new(), format!("no method has the parameter `{key}`"));
    for (position, method) in methods.iter().enumerate() {
        match change(method) {
            Ok(outcome) => changed.push((position, outcome)),
            Err(odg::Error::Recipe(problem)) => unknown = problem,
            Err(error) => return Err(usage(error)),
        }
    }
    if changed.is_empty() { Err(usage(unknown)) } else { Ok(changed) }
}

/// Reads the argument of `--metric`.
pub fn metric() -> impl TypedValueParser<Value = Metric> {
    let names = Metric::ALL.iter().map(|metric| metric.name());
    PossibleValuesParser::new(names).try_map(|name| Metric::parse("metric", &name))
}

/// The flags that say what is predicted, and which rows belong together.
#[derive(clap::Args)]
pub struct Subject {
    /// The class that precision, recall, F1 and AUC are about [default: the smaller of two, or the mean of more]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true, help_heading = "Table")]
    positive: Option<String>,
    /// Keep rows that share this column's value, such as a patient's, on one side of every split
    #[arg(long, value_name = "COL", help_heading = "Table")]
    group: Option<String>,
}

/// What every output says about a table.
pub struct About {
    pub name: String,
    pub rows: u64,
    pub label: String,
    remarks: Vec<String>,
    /// About how many bytes it takes to balance its classes in memory, as each thread will.
    pub thread_bytes: u64,
}

impl About {
    pub fn new(name: String, typing: &Typing) -> Self {
        let label = typing.label_name().unwrap_or_default().into();
        let new: usize = Target::balanced().additions(&typing.class_sizes()).iter().sum();
        let thread_bytes = typing.matrix_bytes(new as u64);
        Self { name, rows: typing.rows(), label, remarks: typing.remarks(), thread_bytes }
    }

    pub fn check_fits(&self, input: &Input, budget: Budget) -> anyhow::Result<()> {
        anyhow::ensure!(self.thread_bytes <= budget.0, too_large(input, budget));
        Ok(())
    }

    /// Prints the remarks on how the table was read.
    pub fn remark(&self) {
        for remark in &self.remarks {
            print::remark(print::notes([format_args!("{}: {remark}", self.name)]));
        }
    }
}

impl fmt::Display for About {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, odg_table::describe(self.rows, &self.label))
    }
}

/// A table that is ready to be split.
pub struct Loaded {
    pub data: Data,
    pub about: About,
}

impl Subject {
    pub fn load(&self, input: &Input, budget: Budget, control: &Control) -> anyhow::Result<Loaded> {
        let table = read(input, budget, control)?;
        let loaded = self.data(table, input, control).with_context(|| input.name())?;
        loaded.about.check_fits(input, budget).map(|()| loaded)
    }

    fn data(&self, table: Table, input: &Input, control: &Control) -> anyhow::Result<Loaded> {
        table.check_original()?;
        let mut options = input.options();
        options.ignore.extend(self.group.clone());
        let labelled = table.clone().labelled(&options, control)?;
        let (mut data, about) = (data(&labelled)?, About::new(input.name(), labelled.typing()));
        drop(labelled);
        if let Some(group) = &self.group {
            // Read again with the group column as a category: it is then the only new feature.
            options.ignore.retain(|column| column != group);
            options.categorical.push(group.clone());
            let with_group = table.labelled(&options, control)?.features()?;
            let mut columns = with_group.names().iter().zip(with_group.columns());
            match columns.find(|(name, _)| !data.features().names().contains(name)) {
                Some((_, Feature::Category { codes, .. })) => data = data.grouped(codes.clone())?,
                _ => {
                    return Err(usage(format!(
                        "the column {group} does not divide the rows into groups"
                    )));
                }
            }
        }
        if let Some(class) = &self.positive {
            data = data.with_positive(class).map_err(usage)?;
        }
        Ok(Loaded { data, about })
    }
}

/// Reads a whole table, which evaluation has to hold in memory.
pub fn read(input: &Input, budget: Budget, control: &Control) -> anyhow::Result<Table> {
    let reader = input.open()?;
    let table = budget.confine(reader.header().thread_bytes(), || {
        reader.into_table_within(budget.0, control).with_context(|| input.name())
    })?;
    table.with_context(|| too_large(input, budget))
}

fn too_large(input: &Input, budget: Budget) -> String {
    format!("{}; use a sample of its rows", input.too_large(budget))
}

pub fn data(table: &Labelled) -> anyhow::Result<Data> {
    let (typing, classes) = (table.typing(), table.classes().to_vec());
    let validity = if typing.learns_rules() { Validity::Rules } else { Validity::Types };
    Ok(Data::new(table.features()?, classes, typing.class_names())?.with_validity(validity))
}
