use odg::{Matrix, Recipe};
use odg_eval::{Comparison, Data, Method, Metric, Sweep, classifier};

use crate::{AS_TEXT, MARKUP, sample, texts};

#[test]
fn a_report_holds_tables_curves_and_sweeps_and_nothing_else() {
    let (values, classes) = sample(2);
    let data = Data::from_matrix(Matrix::new(&values, 2).unwrap(), &classes).unwrap();
    let method = Method::new(MARKUP, Recipe::method("smote").unwrap()).unwrap();
    let sweep = Sweep::new(&method, "k", &["1", "3", "9"]).unwrap();
    let comparison = Comparison {
        methods: [&[method], sweep.methods()].concat(),
        classifiers: vec![classifier("tree").unwrap()],
        metrics: vec![Metric::F1],
        curves: true,
        ..Comparison::default()
    };
    let results = comparison.run(&data).unwrap();
    let best = results.standings(None).unwrap().table()[1][1].clone();
    let page = odg_plot::report(&[MARKUP.to_owned()], &[results], &[sweep]).unwrap();

    assert!(page.contains(&format!("<td>{best}</td>")));
    assert!(["<script", "src=", "href=", "url("].iter().all(|text| !page.contains(text)));
    let charts = page.match_indices("<svg").zip(page.match_indices("</svg>"));
    let charts: Vec<_> =
        charts.map(|((start, _), (end, tag))| texts(&page[start..end + tag.len()])).collect();
    let expected: [&[&str]; 3] =
        [&["ROC", "none", AS_TEXT], &["recall", "precision"], &["k", "9", "tree"]];
    assert_eq!(charts.len(), expected.len());
    for (chart, expected) in charts.iter().zip(expected) {
        assert!(expected.iter().all(|text| chart.iter().any(|own| own == text)), "{chart:?}");
    }
}
