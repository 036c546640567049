use odg_core::{Error, Result};

use super::Curves;
use crate::Metric;
use crate::stats::{Difference, Friedman, Spread, highest, holm};

/// How one method did with one classifier.
#[derive(Debug, Clone, PartialEq)]
pub struct Cell {
    /// For each metric, its value on each fold.
    pub folds: Vec<Vec<f64>>,
    /// The mean curves, if the comparison asked for them.
    pub curves: Option<Curves>,
}

/// The scores of a [`Comparison`](crate::Comparison) on one data set.
#[derive(Debug, Clone, PartialEq, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Results {
    /// The methods' names, the [baselines](crate::BASELINES) first.
    pub(super) methods: Vec<String>,
    /// The classifiers' names.
    pub(super) classifiers: Vec<String>,
    /// The metrics.
    pub(super) metrics: Vec<Metric>,
    /// The cells, by method and then by classifier.
    pub(super) cells: Vec<Vec<Cell>>,
    #[field(skip)]
    pub(super) overlap: f64,
    /// The folds that were left out, because they lacked the classes to learn or to score.
    pub(super) skipped: usize,
}

impl Results {
    /// The number of scores behind each mean. Pooled folds give one.
    pub fn folds(&self) -> usize {
        self.cells[0][0].folds[0].len()
    }

    /// The methods ranked over the folds, for the classifier called `classifier` or for all.
    pub fn standings(&self, classifier: Option<&str>) -> Result<Standings> {
        Standings::new(self, &self.values(classifier)?, self.overlap)
    }

    /// Each method's value of each metric on each fold, averaged over the chosen classifiers.
    fn values(&self, classifier: Option<&str>) -> Result<Values> {
        let meant = |&index: &usize| classifier.is_none_or(|name| name == self.classifiers[index]);
        let meant: Vec<_> = (0..self.classifiers.len()).filter(meant).collect();
        if let (Some(name), []) = (classifier, &meant[..]) {
            return Err(Error::parameter("classifier", "one of those compared", name));
        }
        let values = |cells: &Vec<Cell>| {
            let metric = |m: usize| mean_of(meant.iter().map(|&c| cells[c].folds[m].clone()));
            (0..self.metrics.len()).map(metric).collect()
        };
        Ok(self.cells.iter().map(values).collect())
    }
}

/// By method, then by metric, then by fold or data set.
type Values = Vec<Vec<Vec<f64>>>;

/// The mean of equally long lists, position by position.
fn mean_of(lists: impl ExactSizeIterator<Item = Vec<f64>>) -> Vec<f64> {
    let count = lists.len() as f64;
    let sums = lists.reduce(|sums, list| sums.iter().zip(list).map(|(a, b)| a + b).collect());
    sums.into_iter().flatten().map(|sum| sum / count).collect()
}

/// One method's place among the others.
#[derive(Debug, Clone, PartialEq)]
pub struct Standing {
    /// The method's name.
    pub method: String,
    /// The mean of the metrics, each as its [merit](Metric::merit). Methods are ranked by it.
    pub score: Spread,
    /// Each metric.
    pub metrics: Vec<Spread>,
    /// The score against that of the first in the ranking.
    pub against_best: Difference,
    /// The score against that of no resampling.
    pub against_none: Difference,
    /// The mean rank over several data sets.
    pub mean_rank: Option<f64>,
}

/// Methods ranked by score. P-values allow for the number of methods, by Holm's correction.
#[derive(Debug, Clone, PartialEq)]
pub struct Standings {
    /// The methods, best first.
    pub rows: Vec<Standing>,
    /// The metrics in each row.
    pub metrics: Vec<Metric>,
    /// The number of folds or data sets behind each row.
    pub samples: usize,
    /// The test of the ranks over several data sets.
    pub friedman: Option<Friedman>,
}

impl Standings {
    /// Ranks the methods over several data sets, on which the same comparison ran. The spread is
    /// then that between the sets.
    pub fn across(sets: &[Results], classifier: Option<&str>) -> Result<Self> {
        let first = sets.first().ok_or(Error::NoRows)?;
        let mut values = vec![vec![Vec::new(); first.metrics.len()]; first.methods.len()];
        let mut scores = Vec::new();
        for set in sets {
            if (&set.methods, &set.metrics) != (&first.methods, &first.metrics) {
                return Err(Error::Unsupported(
                    "these results are of different comparisons".into(),
                ));
            }
            let folds = set.values(classifier)?;
            for (means, folds) in values.iter_mut().flatten().zip(folds.iter().flatten()) {
                means.push(Spread::of(folds).mean);
            }
            scores.push(merits(&set.metrics, &folds).iter().map(|m| Spread::of(m).mean).collect());
        }
        let (mut standings, friedman) = (Self::new(first, &values, 0.0)?, Friedman::new(&scores)?);
        for row in &mut standings.rows {
            let method = first.methods.iter().position(|name| *name == row.method);
            row.mean_rank = method.map(|method| friedman.mean_ranks[method]);
        }
        Ok(Self { friedman: Some(friedman), ..standings })
    }

    fn new(results: &Results, values: &Values, overlap: f64) -> Result<Self> {
        let merits = merits(&results.metrics, values);
        let scores: Vec<_> = merits.iter().map(|merits| Spread::of(merits)).collect();
        let best = highest(scores.iter().map(|score| score.mean));
        let (against_best, against_none) =
            (against(best, &merits, overlap)?, against(0, &merits, overlap)?);
        let row = |(index, method): (usize, &String)| Standing {
            method: method.clone(),
            score: scores[index],
            metrics: values[index].iter().map(|values| Spread::of(values)).collect(),
            against_best: against_best[index],
            against_none: against_none[index],
            mean_rank: None,
        };
        let mut rows: Vec<_> = results.methods.iter().enumerate().map(row).collect();
        rows.sort_by(|a, b| b.score.mean.total_cmp(&a.score.mean));
        let (metrics, samples) = (results.metrics.clone(), merits[0].len());
        Ok(Self { rows, metrics, samples, friedman: None })
    }
}

/// Each method's score on each fold or data set.
fn merits(metrics: &[Metric], values: &Values) -> Vec<Vec<f64>> {
    let merit =
        |(metric, values): (&Metric, &Vec<f64>)| values.iter().map(|&v| metric.merit(v)).collect();
    values.iter().map(|method| mean_of(metrics.iter().zip(method).map(merit))).collect()
}

fn against(reference: usize, merits: &[Vec<f64>], overlap: f64) -> Result<Vec<Difference>> {
    let tests = merits.iter().map(|own| Difference::paired(own, &merits[reference], overlap));
    let mut tests = tests.collect::<Result<Vec<_>>>()?;
    let itself = tests.remove(reference);
    let adjusted = holm(&tests.iter().map(|test| test.p).collect::<Vec<_>>());
    tests.iter_mut().zip(adjusted).for_each(|(test, p)| test.p = p);
    tests.insert(reference, itself);
    Ok(tests)
}
