//! Standings in words, the same for a terminal and for a page.

use super::{BASELINES, Standing, Standings};
use crate::stats::{Difference, SIGNIFICANCE, Spread};

impl Standings {
    /// The standings as rows of text, the heading first.
    pub fn table(&self) -> Vec<Vec<String>> {
        let one_metric = self.metrics.len() == 1;
        let mut heading = vec!["method".to_owned()];
        heading.extend((!one_metric).then(|| "score".to_owned()));
        heading.extend(self.metrics.iter().map(ToString::to_string));
        heading.extend(self.friedman.as_ref().map(|_| "mean rank".to_owned()));
        heading.extend(["against the best", "against none"].map(String::from));
        let row = |row: &Standing| {
            let against = |other: &str, difference| {
                if row.method == other { String::new() } else { self.difference(difference) }
            };
            let mut cells = vec![row.method.clone()];
            cells.extend((!one_metric).then(|| self.spread(row.score)));
            cells.extend(row.metrics.iter().map(|&metric| self.spread(metric)));
            cells.extend(row.mean_rank.map(|rank| format!("{rank:.2}")));
            cells.push(against(&self.rows[0].method, row.against_best));
            cells.push(against(BASELINES[0], row.against_none));
            cells
        };
        std::iter::once(heading).chain(self.rows.iter().map(row)).collect()
    }

    /// What the standings show, in a sentence or two.
    pub fn verdict(&self) -> String {
        let Some((best, rest)) = self.rows.split_first() else { return String::new() };
        let mut verdict = format!("{} scores highest", best.method);
        if self.samples < 2 {
            return verdict + ", but a single score cannot tell a difference from noise.";
        }
        let level = rest.iter().filter(|row| !row.against_best.is_real());
        let level: Vec<_> = level.map(|row| row.method.as_str()).collect();
        verdict += &match level.len() {
            0 => ", by more than noise.".to_owned(),
            all if all == rest.len() => {
                ", but every difference from it is within the noise.".to_owned()
            }
            1..=4 => format!(", but its lead over {} is within the noise.", level.join(", ")),
            many => format!(", but its lead over {many} others is within the noise."),
        };
        let helps = |row: &Standing| row.against_none.is_real() && row.against_none.mean > 0.0;
        if !self.rows.iter().any(helps) {
            verdict += " Nothing is clearly better than leaving the data alone.";
        }
        if let Some(friedman) = &self.friedman {
            let finding = if friedman.p < SIGNIFICANCE { "differ" } else { "are within the noise" };
            verdict += &format!(" The ranks {finding} (Friedman test, {}).", p_value(friedman.p));
        }
        verdict
    }

    fn spread(&self, Spread { mean, std }: Spread) -> String {
        if self.samples < 2 { format!("{mean:.3}") } else { format!("{mean:.3} ± {std:.3}") }
    }

    fn difference(&self, difference: Difference) -> String {
        let finding = match difference.is_real() {
            _ if self.samples < 2 => "untested".to_owned(),
            true => p_value(difference.p),
            false => "within noise".to_owned(),
        };
        format!("{:+.3} {finding}", difference.mean)
    }
}

fn p_value(p: f64) -> String {
    if p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p:.3}") }
}
