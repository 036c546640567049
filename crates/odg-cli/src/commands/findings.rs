//! The results of a comparison, as text and as JSON.

use odg::param::Choice;
use odg_eval::stats::{Difference, Spread};
use odg_eval::{Results, Standing, Standings};
use serde_json::{Value, json};

use super::study::About;
use crate::print;

/// The results on each data set, with a description of each set.
#[derive(Default)]
pub struct Findings {
    pub tables: Vec<About>,
    pub results: Vec<Results>,
}

impl Findings {
    /// Each classifier's name and then, if there are several, `None` for their mean.
    fn classifiers(&self) -> impl Iterator<Item = Option<&str>> {
        let names = self.results[0].classifiers();
        names.iter().map(|name| Some(name.as_str())).chain((names.len() > 1).then_some(None))
    }

    /// The methods' ranking over the folds of one data set, or across several data sets.
    fn standings(&self, classifier: Option<&str>) -> odg::Result<Standings> {
        match &self.results[..] {
            [only] => only.standings(classifier),
            several => Standings::across(several, classifier),
        }
    }

    pub fn text(&self) -> anyhow::Result<String> {
        let mut text =
            String::from_iter(self.tables.iter().map(|table| format!("{table}\n"))) + "\n";
        for classifier in self.classifiers() {
            let standings = self.standings(classifier)?;
            let over = match (self.results.len(), standings.samples) {
                (1, 1) => "one score".to_owned(),
                (1, folds) => format!("mean ± standard deviation over {folds} folds"),
                (sets, _) => format!("mean ± standard deviation over {sets} data sets"),
            };
            let (title, table) =
                (classifier.unwrap_or("all classifiers"), print::grid(&standings.table(), &[]));
            text += &format!("{title}: {over}\n{table}{}\n\n", standings.verdict());
        }
        let skipped = self.sets().filter_map(|(About { name, .. }, results)| {
            let count = Some(results.skipped()).filter(|&count| count > 0)?;
            Some(format!(
                "{name}: {count} folds lacked a class to train or test on, and are left out"
            ))
        });
        Ok(text + &print::notes(skipped))
    }

    fn sets(&self) -> impl Iterator<Item = (&About, &Results)> {
        self.tables.iter().zip(&self.results)
    }

    pub fn json(&self) -> anyhow::Result<Value> {
        let mut scores = Vec::new();
        for (About { name: data, .. }, results) in self.sets() {
            for (method, cells) in results.methods().iter().zip(results.cells()) {
                for (classifier, cell) in results.classifiers().iter().zip(cells) {
                    for (metric, folds) in results.metrics().iter().zip(&cell.folds) {
                        let (Spread { mean, std }, metric) = (Spread::of(folds), metric.name());
                        scores.push(json!({
                            "data": data, "method": method, "classifier": classifier,
                            "metric": metric, "mean": mean, "std": std, "folds": folds,
                        }));
                    }
                }
            }
        }
        let standings = self.classifiers().map(|classifier| {
            let standings = self.standings(classifier)?;
            let friedman = standings.friedman.as_ref();
            anyhow::Ok(json!({
                "classifier": classifier,
                "verdict": standings.verdict(),
                "friedman": friedman.map(|test| json!({ "statistic": test.statistic, "p": test.p })),
                "methods": Vec::from_iter(standings.rows.iter().map(standing)),
            }))
        });
        let data = self.sets().map(|(About { name, rows, label, .. }, results)| {
            json!({
                "name": name, "rows": rows, "label": label,
                "folds": results.folds(), "skipped_folds": results.skipped(),
            })
        });
        let standings = standings.collect::<anyhow::Result<Vec<_>>>()?;
        Ok(json!({ "scores": scores, "standings": standings, "data": Vec::from_iter(data) }))
    }
}

fn standing(row: &Standing) -> Value {
    json!({
        "method": row.method, "score": row.score.mean, "std": row.score.std, "mean_rank": row.mean_rank,
        "against_best": difference(row.against_best), "against_none": difference(row.against_none),
    })
}

pub fn difference(test: Difference) -> Value {
    json!({ "difference": test.mean, "error": test.error, "p": test.p, "within_noise": !test.is_real() })
}
