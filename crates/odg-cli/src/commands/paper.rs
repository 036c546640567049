use std::path::PathBuf;

use anyhow::Context;
use clap::ValueHint;
use odg::Control;
use odg_eval::stats::Spread;
use odg_eval::{Comparison, Data, Method, Metric, Results, Splitter, Sweep, Validity, classifier};
use odg_table::{Options, Table};
use serde_json::{Map, Value};

use super::findings::Findings;
use super::study::{self, About, Loaded};
use crate::exit::usage;
use crate::{print, progress};

/// One of the paper's data sets.
struct Set {
    /// The file as its publisher names it.
    file: &'static str,
    /// The position of the label, unless it is last.
    label: Option<&'static str>,
    /// The position of a column that only names the rows.
    identifier: Option<&'static str>,
    /// ODG with the paper's parameters for this set.
    odg: &'static str,
    swept: bool,
}

const fn set(file: &'static str, odg: &'static str) -> Set {
    Set { file, label: None, identifier: None, odg, swept: false }
}

const SETS: [Set; 9] = [
    Set { swept: true, ..set("transfusion.data", "odg:eps=0.15:min_pts=3:borderline_ratio=0.5") },
    Set { swept: true, ..set("wisconsin.dat", "odg:eps=0.5:min_pts=3:borderline_ratio=0.7") },
    set("adult.data", "odg:eps=1.6:min_pts=5:borderline_ratio=0.7"),
    set("haberman.data", "odg:eps=0.14:min_pts=3"),
    Set { identifier: Some("1"), ..set("glass.data", "odg:eps=0.15:min_pts=3") },
    Set {
        swept: true,
        ..set("automobile.dat", "odg:eps=1.8:min_pts=3:borderline_ratio=0.4:noise_ratio=0.2")
    },
    Set { label: Some("1"), ..set("wine.data", "odg:eps=0.36:min_pts=2") },
    Set {
        swept: true,
        identifier: Some("1"),
        ..set("ecoli.data", "odg:eps=0.14:min_pts=3:borderline_ratio=0.7")
    },
    Set {
        identifier: Some("1"),
        ..set("yeast.data", "odg:eps=0.13:min_pts=3:borderline_ratio=0.2:noise_ratio=0.9")
    },
];

/// The paper's SMOTE+ENN runs ENN first, which is `enn-smote` here.
const OTHER_METHODS: [&str; 5] = ["smote", "borderline1", "adasyn", "enn-smote", "ccr"];
const BINARY: [Metric; 4] = [Metric::Precision, Metric::Recall, Metric::F1, Metric::Auc];
const MULTI_CLASS: [Metric; 5] =
    [Metric::Precision, Metric::Recall, Metric::F1, Metric::Mgm, Metric::Cba];
/// Each table is the mean over the classifiers whose names start with the table's name.
const TABLES: [&str; 3] = ["knn", "tree", "logistic"];
const CLASSIFIERS: [&str; 5] = ["knn3", "knn5", "knn7", "tree", "logistic"];
const SWEPT: &str = "borderline_ratio";
const RATIOS: [&str; 11] =
    ["0", "0.1", "0.2", "0.3", "0.4", "0.5", "0.6", "0.7", "0.8", "0.9", "1"];

/// Run the experiment of the ODG paper on its nine data sets
#[derive(clap::Args)]
pub struct Args {
    /// A folder with the files as UCI and KEEL publish them, such as adult.data and wisconsin.dat
    #[arg(value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
    /// Run only these data sets
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = SETS.map(|set| set.name()))]
    only: Vec<String>,
    /// How often to repeat the five folds
    #[arg(long, value_name = "N", default_value_t = 10)]
    repeats: usize,
    /// Print JSON instead of text: for each data set, what `odg compare` prints
    #[arg(long)]
    json: bool,
    /// The same seed gives the same folds and results
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Set {
    fn name(&self) -> &'static str {
        self.file.split('.').next().unwrap_or(self.file)
    }
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let splitter = Splitter::default().repeated(self.repeats).map_err(usage)?;
        let sets = SETS
            .iter()
            .filter(|set| self.only.is_empty() || self.only.iter().any(|name| name == set.name()));
        // A missing file is found before the long work, not after it.
        let load = |set: &'static Set| {
            let path = || self.folder.join(set.file).display().to_string();
            Ok((set, self.load(set).with_context(path)?))
        };
        let (mut all, mut read) = (Vec::new(), Vec::new());
        for (set, Loaded { data, about }) in
            sets.map(load).collect::<anyhow::Result<Vec<(&Set, _)>>>()?
        {
            let results = progress::show(|control| self.compare(set, &data, splitter, control));
            all.push((set.name(), results.context(set.file)?));
            read.push(about);
        }
        if !self.json {
            let read = String::from_iter(read.iter().map(|about| format!("{about}\n")));
            return print::out(read + "\n" + &tables(&all) + &sweeps(&all));
        }
        let json = |((name, results), about): ((&str, _), _)| {
            Ok((name.to_owned(), Findings { tables: vec![about], results: vec![results] }.json()?))
        };
        let sets: anyhow::Result<Map<_, _>> = all.into_iter().zip(read).map(json).collect();
        print::out(format!("{:#}", Value::from(sets?)))
    }

    fn load(&self, set: &Set) -> anyhow::Result<Loaded> {
        let (label, ignore) =
            (set.label.map(String::from), Vec::from_iter(set.identifier.map(String::from)));
        let options = Options { label, ignore, ..Options::default() };
        let table =
            Table::read(self.folder.join(set.file))?.labelled(&options, &Control::default())?;
        Ok(Loaded {
            // The paper's models learn from the points as they were drawn.
            data: study::data(&table)?.with_validity(Validity::Unconstrained),
            about: About::new(set.name().into(), table.typing()),
        })
    }

    fn compare(
        &self,
        set: &Set,
        data: &Data,
        splitter: Splitter,
        control: &Control,
    ) -> anyhow::Result<Results> {
        let odg = Method::parse(set.odg)?.with_name("odg");
        let sweep = Sweep::new(&odg, SWEPT, if set.swept { &RATIOS[..] } else { &[] })?;
        let baselines =
            OTHER_METHODS.into_iter().map(Method::named).collect::<odg::Result<Vec<_>>>()?;
        let comparison = Comparison {
            methods: [&baselines, &[odg][..], sweep.methods()].concat(),
            classifiers: CLASSIFIERS.into_iter().map(classifier).collect::<odg::Result<_>>()?,
            metrics: if data.positive().is_some() { BINARY.to_vec() } else { MULTI_CLASS.to_vec() },
            splitter,
            seed: self.seed,
            control: control.clone(),
            ..Comparison::default()
        };
        Ok(comparison.run(data)?)
    }
}

/// A line of a table: a metric's mean for each swept method or for each other one, over the
/// classifiers whose names start with `prefix`.
fn line(name: &str, results: &Results, metric: usize, prefix: &str, swept: bool) -> Vec<String> {
    let methods = results.methods().iter().zip(results.cells());
    let means = methods.filter(|(method, _)| method.contains(SWEPT) == swept).map(|(_, cells)| {
        let cells =
            results.classifiers().iter().zip(cells).filter(|(name, _)| name.starts_with(prefix));
        let scores = Vec::from_iter(cells.flat_map(|(_, cell)| &cell.folds[metric]).copied());
        format!("{:.3}", Spread::of(&scores).mean)
    });
    [name.to_owned(), results.metrics()[metric].to_string()].into_iter().chain(means).collect()
}

fn table(title: &str, columns: &[&str], lines: Vec<Vec<String>>) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let heading = ["data", "metric"].iter().chain(columns).map(|name| (*name).to_owned()).collect();
    let numeric = Vec::from_iter(2..2 + columns.len());
    format!("{title}\n{}\n", print::grid(&[vec![heading], lines].concat(), &numeric))
}

fn tables(all: &[(&str, Results)]) -> String {
    let columns = [&odg_eval::BASELINES[..], &OTHER_METHODS, &["odg"]].concat();
    let mut text = String::new();
    for (kind, metrics) in [("Two classes", &BINARY[..]), ("More classes", &MULTI_CLASS)] {
        for classifier in TABLES {
            let sets = all.iter().filter(|(_, results)| results.metrics() == metrics);
            let lines = sets.flat_map(|(name, results)| {
                (0..metrics.len()).map(move |metric| line(name, results, metric, classifier, false))
            });
            text += &table(&format!("{kind}, {classifier}"), &columns, lines.collect());
        }
    }
    text
}

fn sweeps(all: &[(&str, Results)]) -> String {
    let swept =
        all.iter().filter(|(_, results)| results.methods().iter().any(|name| name.contains(SWEPT)));
    let lines = swept.flat_map(|(name, results)| {
        let is_shown = |metric| matches!(metric, Metric::F1 | Metric::Auc | Metric::Mgm);
        let shown = (0..).zip(results.metrics()).filter(move |(_, metric)| is_shown(**metric));
        shown.map(move |(metric, _)| line(name, results, metric, "", true))
    });
    table(&format!("ODG by {SWEPT}, mean of the five classifiers"), &RATIOS, lines.collect())
}
