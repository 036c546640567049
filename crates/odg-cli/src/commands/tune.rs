use std::path::PathBuf;
use std::slice;

use anyhow::Context;
use clap::ValueHint;
use odg::Registry;
use odg::param::Choice;
use odg_eval::stats::Spread;
use odg_eval::{BASELINES, Estimate, Metric, Tried, Tuner, Tuning, classifier};
use serde_json::{Value, json};

use super::findings;
use super::study::{self, About, Loaded, Methods, Subject};
use crate::exit::usage;
use crate::input::Input;
use crate::memory::Memory;
use crate::{output, print, progress};

const EXAMPLES: &str = "\
Named methods take the place of the built-in candidates, and the first is then the default.

Examples:
  odg tune data.csv --metric f1 --classifier tree -o recipe.toml
  odg resample data.csv --recipe recipe.toml -o resampled.csv";

const SHOWN_CANDIDATES: usize = 8;

/// Choose the method and the amount of oversampling, or no resampling, by cross-validation
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write the choice as a recipe for `odg resample`, or - for standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// The classifier to tune for: knn, tree or logistic; a number sets k, the depth or C, as in knn7
    #[arg(long, value_name = "NAME", default_value = "tree")]
    classifier: String,
    /// The metric to tune for
    #[arg(long, value_name = "NAME", value_parser = study::metric(), ignore_case = true, default_value_t = Metric::F1)]
    metric: Metric,
    /// The most models that one selection may fit
    #[arg(long, value_name = "FITS", default_value_t = Tuner::BUDGET)]
    budget: usize,
    /// The folds that estimate the choice's score, by repeating the selection in each; 0 for none
    #[arg(long, value_name = "N", default_value_t = Tuner::OUTER_FOLDS)]
    outer_folds: usize,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// The same seed gives the same choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    methods: Methods,
}

impl Args {
    pub fn run(self, registry: &Registry) -> anyhow::Result<()> {
        let Self { budget, outer_folds, seed, .. } = self;
        let mut tuner = Tuner { budget, outer_folds, seed, ..Tuner::new()? };
        let built_in = Vec::from_iter(tuner.methods.iter().map(|method| method.name()));
        tuner.methods = self.methods.build(registry, &built_in, &BASELINES[..1])?;
        let classifier = classifier(&self.classifier).map_err(usage)?;
        let budget = self.memory.budget()?;
        let tune = || {
            progress::show(|control| {
                let Loaded { data, about } = self.subject.load(&self.input, budget, control)?;
                about.remark();
                tuner.control = control.clone();
                let tuning = budget.confine(about.thread_bytes, || {
                    tuner.tune(&data, classifier, self.metric).with_context(|| self.input.name())
                })?;
                anyhow::Ok((tuning, about))
            })
        };
        let (tuning, about) = match &self.output {
            None => tune()?,
            Some(path) => output::write(path, slice::from_ref(&self.input.path), |recipe| {
                let (tuning, about) = tune()?;
                recipe.write_all(tuning.method.recipe().to_toml().as_bytes())?;
                Ok((tuning, about))
            })?,
        };
        let summary = match self.json {
            true => format!("{:#}", self.json(&tuning, &about)),
            false => format!("{about}\n{}", self.text(&tuning)),
        };
        print::beside(self.output.as_deref(), summary)
    }

    /// Converts a merit back to the metric's own value. `Metric::merit` is its own inverse.
    fn value(&self, merit: f64) -> f64 {
        self.metric.merit(merit)
    }

    fn text(&self, tuning: &Tuning) -> String {
        let why = match (tuning.is_default, tuning.candidates.is_empty()) {
            (true, true) => " (the default: there are too few rows to test others)",
            (true, false) => " (the default: nothing beat it clearly)",
            (false, _) => "",
        };
        let mut text = format!("chosen: {}{why}\n\n", tuning.method.name());
        if let Some(Estimate { tuned, default, none, gain }) = tuning.estimate {
            let row = |(name, score): (&str, Spread)| {
                vec![name.to_owned(), format!("{:.3} ± {:.3}", self.value(score.mean), score.std)]
            };
            let rows = [("tuned", tuned), ("default", default), ("none", none)].map(row);
            let finding = if gain.is_real() { "more than noise" } else { "within the noise" };
            text += &format!(
                "{} with {}, on rows that the selection did not see:\n{}\
                 The difference between tuned and default is {finding}.\n\n",
                self.metric,
                self.classifier,
                print::grid(&rows, &[]),
            );
        }
        if !tuning.candidates.is_empty() {
            let row = |tried: &Tried| {
                let score = format!("{:.3}", self.value(tried.score));
                vec![tried.method.name().to_owned(), score, tried.folds.to_string()]
            };
            let mut rows =
                vec![["candidate", self.metric.name(), "folds"].map(String::from).to_vec()];
            rows.extend(tuning.candidates.iter().take(SHOWN_CANDIDATES).map(row));
            let (count, table) = (tuning.candidates.len(), print::grid(&rows, &[1, 2]));
            text += &format!(
                "The last of {count} candidates to drop out; selection flatters these scores:\n{table}"
            );
        }
        text
    }

    fn json(&self, tuning: &Tuning, about: &About) -> Value {
        let score = |score: Spread| json!({ "mean": self.value(score.mean), "std": score.std });
        let estimate = tuning.estimate.map(|Estimate { tuned, default, none, gain }| {
            json!({ "tuned": score(tuned), "default": score(default), "none": score(none), "gain": findings::difference(gain) })
        });
        let candidates = tuning.candidates.iter().map(|tried| {
            json!({ "method": tried.method.name(), "selection_score": self.value(tried.score), "folds": tried.folds })
        });
        json!({
            "rows": about.rows,
            "label": about.label,
            "method": tuning.method.name(),
            "is_default": tuning.is_default,
            "recipe": tuning.method.recipe().to_toml(),
            "classifier": self.classifier,
            "metric": self.metric.name(),
            "estimate": estimate,
            "fits": tuning.fits,
            "candidates": Vec::from_iter(candidates),
        })
    }
}
