use std::io::Write;
use std::path::PathBuf;
use std::slice;

use anyhow::Context;
use clap::ValueHint;
use odg::{Method, Registry};
use odg_table::{Error, Format, Output, Report, stream};
use serde_json::{Value, json};

use crate::exit::usage;
use crate::input::Input;
use crate::memory::{Budget, Memory};
use crate::method::Choice;
use crate::{output, print, progress};

const EXAMPLES: &str = "\
Examples:
  odg resample data.csv -o balanced.csv
  odg resample data.csv -o out.csv --label churn --ignore weight --ratio 0.5
  odg resample data.csv -o out.csv --method smote --set k=3 --provenance
  odg resample clicks/ -o out.parquet --memory 2GB
  cat data.csv | odg resample - -o - | head";

/// Balance the classes of a table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .csv, .tsv (also .gz) or .parquet file, or - for standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Add the columns _origin, _parent and _partner (input rows, from 0)
    #[arg(long)]
    provenance: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    choice: Choice,
}

impl Args {
    pub fn run(self, registry: &Registry) -> anyhow::Result<()> {
        let method = self.choice.build(registry)?;
        let inputs = slice::from_ref(&self.input.path);
        let (report, streamed) = output::write(&self.output, inputs, |sink| {
            let budget = self.memory.budget()?;
            progress::show(|control| {
                self.resample(&method.clone().with_control(control), budget, sink)
            })
        })?;
        let text = if self.json {
            let mut summary =
                json!({ "method": method.name(), "seed": method.seed().0, "streamed": streamed });
            if let (Some(all), Value::Object(more)) = (summary.as_object_mut(), json!(report)) {
                all.extend(more);
            }
            format!("{summary:#}")
        } else {
            let note = "the table was too large for memory, so it was read in passes";
            format!("{report}\n{}", print::notes(streamed.then_some(note)))
        };
        print::beside(Some(&self.output), text)
    }

    /// The report, and whether the table had to be read in passes.
    fn resample(
        &self,
        method: &Method,
        budget: Budget,
        sink: &mut (dyn Write + Send),
    ) -> anyhow::Result<(Report, bool)> {
        let (input, reader) = (&self.input, self.input.open()?);
        let format = Format::of(&self.output, reader.header()).map_err(usage)?;
        let output = Output { sink, format, provenance: self.provenance };
        let typing = match input.load_within(reader, budget, method.control())? {
            Some(data) if data.memory_needed(method) <= budget.0 => {
                let resample = || match data.resample_into(method, output) {
                    Ok(report) => Ok((report, false)),
                    Err(error @ Error::Io(_)) => Err(error)
                        .with_context(|| format!("cannot write {}", self.output.display())),
                    Err(error) => Err(error).with_context(|| input.name()),
                };
                return budget.confine(data.typing().thread_bytes(), resample);
            }
            loaded => loaded.map(|data| data.typing().clone()),
        };
        let streamable =
            input.check_reopens().and_then(|()| Ok(method.resampler().check_streamable()?));
        streamable.with_context(|| input.too_large(budget))?;
        let typing = typing.map_or_else(|| input.typing(budget, method.control()), Ok)?;
        budget.confine(typing.thread_bytes(), || {
            let report = stream::resample(|| input.reader(), typing, method, budget.0, output);
            let both = || format!("{} to {}", input.name(), self.output.display());
            Ok((report.with_context(both)?, true))
        })
    }
}
