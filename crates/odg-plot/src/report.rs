use maud::{DOCTYPE, Markup, PreEscaped, html};
use odg_core::Result;
use odg_eval::stats::Spread;
use odg_eval::{BASELINES, Cell, Curves, Results, Standings, Sweep};

use crate::canvas::{COLOURS, svg};
use crate::lines::Lines;

/// One self-contained HTML page: the standings, curves and sweeps of a comparison.
///
/// `names` names each data set in `results`. Curves appear if the comparison kept them.
pub fn report(names: &[String], results: &[Results], sweeps: &[Sweep]) -> Result<String> {
    odg_core::Error::check_length("names", results.len(), names.len())?;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Resampling methods compared" }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { "Resampling methods compared" }
                p.note {
                    "Encoding, imputing, scaling and resampling saw the training rows of each fold \
                     only. Figures are means ± standard deviations, and the score is the mean of \
                     the metrics. Differences are judged by a paired t-test, corrected for \
                     overlapping folds and for the number of methods."
                }
                @if results.len() > 1 {
                    h2 { "All " (results.len()) " data sets" }
                    (table(&Standings::across(results, None)?))
                }
                @for (name, results) in names.iter().zip(results) {
                    h2 { (name) }
                    (data_set(results, sweeps)?)
                }
            }
        }
    };
    Ok(page.into_string())
}

fn data_set(results: &Results, sweeps: &[Sweep]) -> Result<Markup> {
    Ok(html! {
        @if results.classifiers().len() > 1 {
            h3 { "All classifiers" }
            (table(&results.standings(None)?))
        }
        @for (index, classifier) in results.classifiers().iter().enumerate() {
            @let standings = results.standings(Some(classifier))?;
            h3 { (classifier) }
            (table(&standings))
            (charts(&curves(results, index, &standings))?)
        }
        @for sweep in sweeps {
            h3 { (sweep.method()) " by " (sweep.key()) }
            (charts(&sweep_lines(results, sweep))?)
        }
    })
}

fn table(standings: &Standings) -> Markup {
    let rows = standings.table();
    html! {
        p.verdict { (standings.verdict()) }
        div.scroll {
            table {
                thead { tr { @for heading in &rows[0] { th { (heading) } } } }
                tbody { @for row in &rows[1..] { tr { @for cell in row { td { (cell) } } } } }
            }
        }
    }
}

fn charts(charts: &[Lines<'_>]) -> Result<Markup> {
    let drawn = charts.iter().filter(|chart| !chart.lines.is_empty());
    Ok(html! { div.charts { @for chart in drawn { (PreEscaped(svg(chart)?)) } } })
}

fn cells<'a>(results: &'a Results, method: &str) -> Option<&'a Vec<Cell>> {
    results.cells().get(results.methods().iter().position(|name| name == method)?)
}

/// The curves of no resampling and of as many of the best methods as there are colours for.
fn curves<'a>(results: &'a Results, classifier: usize, standings: &Standings) -> [Lines<'a>; 2] {
    // A moved threshold is a point on the curve of no resampling, and has no curve of its own.
    let [none, _, threshold] = BASELINES;
    let others =
        standings.rows.iter().map(|row| &row.method).filter(|&m| m != none && m != threshold);
    let best: Vec<_> = others.take(COLOURS.len() - 1).collect();
    let chart = |title, x, y, curve: fn(&Curves) -> &Vec<(f64, f64)>| {
        let shown = results.methods().iter().zip(results.cells());
        let lines = shown
            .filter(|(method, _)| *method == none || best.contains(method))
            .filter_map(|(method, cells)| {
                Some((method.as_str(), curve(cells[classifier].curves.as_ref()?).clone()))
            });
        Lines { title, x, y, stops: &[], lines: lines.collect() }
    };
    [
        chart("ROC", "false positive rate", "true positive rate", |curves| &curves.roc),
        chart("Precision and recall", "recall", "precision", |curves| &curves.precision_recall),
    ]
}

/// A chart for each metric, with a line for each classifier.
fn sweep_lines<'a>(results: &'a Results, sweep: &'a Sweep) -> Vec<Lines<'a>> {
    use odg_core::param::Choice;
    let chart = |(metric, name): (usize, &'a str)| {
        let line = |(classifier, name): (usize, &'a String)| {
            let cells = sweep.methods().iter().filter_map(|method| cells(results, method.name()));
            let means = cells.map(|cells| Spread::of(&cells[classifier].folds[metric]).mean);
            (name.as_str(), (0..).map(f64::from).zip(means).collect())
        };
        let lines = results.classifiers().iter().enumerate().map(line).collect();
        Lines { title: name, x: sweep.key(), y: name, stops: sweep.values(), lines }
    };
    results.metrics().iter().map(|metric| metric.name()).enumerate().map(chart).collect()
}
