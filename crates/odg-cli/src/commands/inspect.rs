use std::collections::HashSet;

use anyhow::Context;
use odg_table::{Class, Column, Layout, Roles, RuleList, Typing, stream};
use serde_json::json;

use crate::input::Input;
use crate::memory::Memory;
use crate::{print, progress};

const EXAMPLES: &str = "\
Examples:
  odg inspect data.csv
  odg inspect wine.data --label 1 --json";

/// The text lists this many rules of each kind, and the JSON all.
const RULES_SHOWN: usize = 12;

/// Show how each column is read, each class's core, border and noise rows, and the table's rules
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    input: Input,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let (typing, roles, rules) = progress::show(|control| {
            let (input, budget) = (&self.input, self.memory.budget()?);
            let data = input.load_within(input.open()?, budget, control)?;
            let (typing, chunks): (_, Box<dyn Iterator<Item = _> + Send>) = match &data {
                Some(data) => {
                    (data.typing().clone(), Box::new(data.table().chunks().iter().cloned().map(Ok)))
                }
                None => {
                    input.check_reopens().with_context(|| input.too_large(budget))?;
                    let typing = input.typing(budget, control)?;
                    let again =
                        input.open()?.again(typing.header()).with_context(|| input.name())?;
                    (typing, Box::new(again))
                }
            };
            let roles = budget.confine(typing.thread_bytes(), || {
                typing.roles(chunks, budget.0 / 2, control).with_context(|| input.name())
            })?;
            let rules = budget.confine(typing.thread_bytes(), || {
                let in_passes = || stream::rules(|| input.reader(), &typing, control);
                let rules = data.as_ref().map_or_else(in_passes, |data| data.rules(control));
                rules.with_context(|| input.name())
            })?;
            anyhow::Ok((typing, roles, rules))
        })?;
        let format = if self.json { as_json } else { as_text };
        print::out(format(&typing, &roles, &rules))
    }
}

fn as_json(typing: &Typing, roles: &[Roles], rules: &RuleList) -> String {
    let class = |(class, roles): (&Class, &Roles)| {
        let Roles { core, border, noise, clusters } = roles;
        json!({
            "class": class.name, "rows": class.rows, "clustered": core + border + noise,
            "core": core, "border": border, "noise": noise, "clusters": clusters,
        })
    };
    let layout = typing.header().layout.as_ref();
    let summary = json!({
        "rows": typing.rows(),
        "label": typing.label_name(),
        "text": layout.map(|text| json!({ "separator": char::from(text.separator), "header": text.named })),
        "columns": typing.columns(),
        "classes": Vec::from_iter(typing.classes().iter().zip(roles).map(class)),
        "rules": rules.rules,
        "rules_learnt_from": rules.rows,
        "remarks": typing.remarks(),
    });
    format!("{summary:#}")
}

fn as_text(typing: &Typing, roles: &[Roles], rules: &RuleList) -> String {
    let titled = |titles: &[&str], rows: &mut dyn Iterator<Item = Vec<String>>| {
        Vec::from_iter([titles.iter().map(|&title| title.into()).collect()].into_iter().chain(rows))
    };
    let mut rows = (1..).zip(typing.columns()).map(column_row);
    let columns = titled(&["", "column", "kind", "missing", ""], &mut rows);
    let mut rows = typing.classes().iter().zip(roles).map(class_row);
    let classes = titled(&["class", "rows", "core", "border", "noise", "clusters", ""], &mut rows);
    let layout = typing.header().layout.as_ref().map_or(String::new(), describe);
    format!(
        "{}, {} columns{layout}\n\n{}\n{}\n{}{}",
        odg_table::describe(typing.rows(), typing.label_name().unwrap_or_default()),
        typing.columns().len(),
        print::grid(&columns, &[0, 3]),
        print::grid(&classes, &[1, 2, 3, 4, 5]),
        list(rules, typing.rows()),
        print::notes(typing.remarks()),
    )
}

fn list(RuleList { rows, rules, .. }: &RuleList, all_rows: u64) -> String {
    if rules.is_empty() {
        return String::new();
    }
    let sample =
        ((*rows as u64) < all_rows).then(|| format!(", learnt from a sample of {rows} rows"));
    let mut text = format!("rules that new rows obey{}:\n", sample.unwrap_or_default());
    for kind in rules.chunk_by(|a, b| a.kind == b.kind) {
        // Of too many, those that bring in another column go first.
        let (mut shown, mut named) = (Vec::from_iter(kind.iter().enumerate()), HashSet::new());
        shown.sort_by_cached_key(|(_, rule)| {
            rule.columns.iter().filter(|&name| named.insert(name)).count() == 0
        });
        shown.truncate(RULES_SHOWN);
        shown.sort_by_key(|&(position, _)| position);
        text.extend(shown.iter().map(|(_, rule)| format!("  {}\n", rule.text)));
        if kind.len() > RULES_SHOWN {
            text += &format!(
                "  and {} more like these, which --json lists\n",
                kind.len() - RULES_SHOWN
            );
        }
    }
    text + "\n"
}

fn describe(layout: &Layout) -> String {
    let source = match (&layout.sheet, layout.separator) {
        (Some(sheet), _) => format!("in the sheet {:?}", sheet.name),
        (_, b'\t') => "separated by tabs".into(),
        (_, b' ') => "separated by spaces".into(),
        (_, byte) => format!("separated by {:?}", char::from(byte)),
    };
    format!(", {source}, {} header", if layout.named { "with a" } else { "with no" })
}

fn column_row((position, column): (usize, &Column)) -> Vec<String> {
    let short = |value: f64| {
        if value == 0.0 || (1e-5..1e16).contains(&value.abs()) {
            format!("{value}")
        } else {
            format!("{value:e}")
        }
    };
    let range = column.range.map(|(low, high)| format!("{} to {}", short(low), short(high)));
    let levels =
        column.levels.map(|levels| format!("{levels} level{}", if levels == 1 { "" } else { "s" }));
    let detail =
        Vec::from_iter([range, levels, column.reason.clone()].into_iter().flatten()).join("; ");
    let Column { name, kind, missing, .. } = column;
    vec![position.to_string(), name.clone(), kind.to_string(), missing.to_string(), detail]
}

fn class_row((class, roles): (&Class, &Roles)) -> Vec<String> {
    let clustered = roles.core + roles.border + roles.noise;
    let sample = ((clustered as u64) < class.rows).then(|| format!("in a sample of {clustered}"));
    let counts = [class.rows as usize, roles.core, roles.border, roles.noise, roles.clusters];
    let counts = counts.map(|count| count.to_string());
    [class.name.clone()].into_iter().chain(counts).chain(sample).collect()
}
