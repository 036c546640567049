use std::path::PathBuf;

use anyhow::Context;
use clap::ValueHint;
use odg::Registry;
use odg_eval::{BASELINES, CLASSIFIERS, Comparison, Metric, Splitter, Sweep, Tuner, classifier};

use super::findings::Findings;
use super::study::{self, Loaded, Methods, Subject};
use crate::exit::usage;
use crate::input::Input;
use crate::memory::Memory;
use crate::{output, print, progress};

const ABOUT_METHODS: &str = "\
No resampling (none), class-weights and a moved threshold are part of every comparison. Unless
methods are named, they meet odg-local, odg, ccr, smote, borderline1, adasyn, smote-enn and
random-over. The method `tuned` is what `odg tune` chooses within each training fold.

Examples:
  odg compare data.csv
  odg compare data.csv --method smote,smote:k=3,tuned --metric f1 --report report.html
  odg compare data.csv --method odg --sweep borderline_ratio=0.2,0.5,0.8
  odg compare sets/*.csv --recipe mine.toml --method odg-local --json";

const USUAL: [&str; 8] = [
    odg::methods::DEFAULT,
    "odg",
    "ccr",
    "smote",
    "borderline1",
    "adasyn",
    "smote-enn",
    "random-over",
];

/// Find out by cross-validation whether resampling helps, and which method does
#[derive(clap::Args)]
#[command(after_help = ABOUT_METHODS)]
pub struct Args {
    /// Classifiers: knn, tree or logistic; a number sets k, the depth or C, as in knn7
    #[arg(long, alias = "classifiers", value_name = "NAME", value_delimiter = ',', default_values = CLASSIFIERS)]
    classifier: Vec<String>,
    /// Metrics; methods are ranked by their mean
    #[arg(long, alias = "metrics", value_name = "NAME", value_delimiter = ',', value_parser = study::metric(), ignore_case = true, default_values_t = Comparison::default().metrics)]
    metric: Vec<Metric>,
    /// Also write one HTML page with the tables, curves and sweeps
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    report: Option<PathBuf>,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// The same seed gives the same folds and results
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    input: Input,
    /// More tables, which are read in the same way
    #[arg(value_name = "MORE", value_hint = ValueHint::AnyPath)]
    more: Vec<PathBuf>,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    methods: Methods,
    /// Run each method that has this parameter at each of these values [default method: odg-local]
    #[arg(long, value_name = "KEY=A,B,..", help_heading = "Methods")]
    sweep: Option<String>,
    #[command(flatten)]
    folds: FoldArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Folds")]
struct FoldArgs {
    /// The number of folds
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,
    /// How often to shuffle and split anew
    #[arg(long, value_name = "N", default_value_t = 2)]
    repeats: usize,
    /// Test on this share of the rows, instead of on folds
    #[arg(long, value_name = "SHARE", conflicts_with = "folds")]
    hold_out: Option<f64>,
    /// Test on every choice of P rows or groups, and pool the predictions; 1 is leave-one-out
    #[arg(long, value_name = "P", conflicts_with_all = ["folds", "repeats", "hold_out"])]
    leave_out: Option<usize>,
    /// Split without regard to the classes
    #[arg(long)]
    unstratified: bool,
}

impl FoldArgs {
    fn splitter(&self) -> odg::Result<Splitter> {
        let splitter = match (self.hold_out, self.leave_out) {
            (Some(share), _) => Splitter::hold_out(share)?,
            (_, Some(rows)) => Splitter::leave_out(rows)?,
            _ => Splitter::k_fold(self.folds)?,
        };
        if self.unstratified { splitter.unstratified() } else { splitter }.repeated(self.repeats)
    }
}

impl Args {
    pub fn run(self, registry: &Registry) -> anyhow::Result<()> {
        let (comparison, sweeps) = self.comparison(registry)?;
        let paths = Vec::from_iter([&self.input.path].into_iter().chain(&self.more).cloned());
        let compare = || {
            let findings = self.findings(comparison, &paths)?;
            let text =
                if self.json { format!("{:#}", findings.json()?) } else { findings.text()? };
            print::out(text)?;
            anyhow::Ok(findings)
        };
        let Some(path) = &self.report else { return compare().map(drop) };
        output::write(path, &paths, |page| {
            let Findings { tables, results } = compare()?;
            let titles = Vec::from_iter(tables.iter().map(ToString::to_string));
            Ok(page.write_all(odg_plot::report(&titles, &results, &sweeps)?.as_bytes())?)
        })
    }

    fn findings(&self, mut comparison: Comparison, paths: &[PathBuf]) -> anyhow::Result<Findings> {
        let budget = self.memory.budget()?;
        let load =
            |input: &Input| progress::show(|control| self.subject.load(input, budget, control));
        // A fault in the last file must not come to light only after hours of work on the others.
        let mut checked = Vec::new();
        for input in paths.iter().map(|path| self.input.at(path)) {
            let loaded = load(&input)?;
            comparison.check(&loaded.data).with_context(|| input.name())?;
            loaded.about.remark();
            let is_kept = paths.len() == 1 || input.check_reopens().is_err();
            checked.push((is_kept.then_some(loaded), input));
        }
        let mut findings = Findings::default();
        for (loaded, input) in checked {
            let Loaded { data, about } = loaded.map_or_else(|| load(&input), Ok)?;
            findings.results.push(progress::show(|control| {
                comparison.control = control.clone();
                budget.confine(about.thread_bytes, || {
                    comparison.run(&data).with_context(|| input.name())
                })
            })?);
            findings.tables.push(about);
        }
        Ok(findings)
    }

    fn comparison(&self, registry: &Registry) -> anyhow::Result<(Comparison, Vec<Sweep>)> {
        let defaults = if self.sweep.is_some() { &USUAL[..1] } else { &USUAL };
        let always = [&BASELINES[..], &[Comparison::TUNED]].concat();
        let mut methods = self.methods.build(registry, defaults, &always)?;
        let mut sweeps = Vec::new();
        if let Some(sweep) = &self.sweep {
            let (key, values) =
                sweep.split_once('=').ok_or_else(|| usage("a sweep is written as in k=3,5,7"))?;
            let values = Vec::from_iter(values.split(','));
            let swept =
                study::where_known(&methods, key, |method| Sweep::new(method, key, &values))?;
            sweeps.extend(swept.into_iter().map(|(_, sweep)| sweep));
        }
        methods.extend(sweeps.iter().flat_map(Sweep::methods).cloned());
        let classifiers = self.classifier.iter().map(|name| classifier(name));
        let comparison = Comparison {
            methods,
            tuner: self.methods.lists(Comparison::TUNED).then(Tuner::new).transpose()?,
            classifiers: classifiers.collect::<Result<_, _>>().map_err(usage)?,
            metrics: self.metric.clone(),
            splitter: self.folds.splitter().map_err(usage)?,
            curves: self.report.is_some(),
            seed: self.seed,
            ..Comparison::default()
        };
        Ok((comparison, sweeps))
    }
}
