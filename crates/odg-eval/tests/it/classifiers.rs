use odg_core::Matrix;
use odg_eval::{CLASSIFIERS, Task, classifier};

use crate::fixtures::{assert_close, cases, count, labels, numbers};

#[test]
fn probabilities_match_scikit_learn() {
    for case in cases("classifiers") {
        let (train, test) = (numbers(&case["train"]), numbers(&case["test"]));
        let matrix = |values| Matrix::new(values, count(&case["columns"])).unwrap();
        let classes = labels(&case["labels"]);
        let weights = case["weights"].is_array().then(|| numbers(&case["weights"]));
        let mut task =
            Task::new(matrix(&train), &classes, count(&case["classes"]), matrix(&test)).unwrap();
        if let Some(weights) = &weights {
            task = task.weighted(weights).unwrap();
        }
        for (name, expected) in case["expected"].as_object().unwrap() {
            let found = classifier(name).unwrap().predict(&task).unwrap();
            let pairs = found.values().iter().zip(expected.as_array().unwrap());
            let (settled, expected): (Vec<f64>, Vec<f64>) =
                pairs.filter_map(|(found, expected)| Some((*found, expected.as_f64()?))).unzip();
            assert!(settled.len() * 4 >= found.values().len() * 3);
            let tolerance = if name.starts_with("logistic") { 1e-3 } else { 1e-8 };
            assert_close(&settled, &expected, tolerance, name);
        }
    }
}

fn column(values: &[f64]) -> Matrix<'_, f64> {
    Matrix::new(values, 1).unwrap()
}

#[test]
fn neighbors_vote_by_weight() {
    let task = Task::new(column(&[0.0, 1.0, 2.0, 9.0]), &[0, 0, 1, 1], 2, column(&[0.0])).unwrap();
    let task = task.weighted(&[1.0, 1.0, 6.0, 50.0]).unwrap();
    assert_eq!(classifier("knn3").unwrap().predict(&task).unwrap().values(), [0.25, 0.75]);
}

#[test]
fn with_nothing_to_learn_the_answer_is_the_class_shares() {
    for (classes, shares) in [([0, 0, 0, 2], [0.75, 0.0, 0.25]), ([1; 4], [0.0, 1.0, 0.0])] {
        let task = Task::new(column(&[3.0; 4]), &classes, 3, column(&[3.0])).unwrap();
        for name in CLASSIFIERS {
            let found = classifier(name).unwrap().predict(&task).unwrap();
            assert_close(found.values(), &shares, 1e-3, name);
        }
    }
}

#[test]
fn bad_input_is_refused() {
    let rows = column(&[0.0, 1.0]);
    assert!(Task::new(rows, &[0, 2], 2, rows).is_err());
    assert!(Task::new(rows, &[0], 2, rows).is_err());
    assert!(Task::new(rows, &[0, 1], 2, column(&[f64::NAN])).is_err());
    assert!(Task::new(rows, &[0, 1], 2, Matrix::new(&[0.0, 1.0], 2).unwrap()).is_err());
    assert!(Task::new(rows, &[0, 1], 2, rows).unwrap().weighted(&[1.0, 0.0]).is_err());
    for name in ["forest", "knn0", "knn2.5", "tree1000", "logistic0", ""] {
        assert!(classifier(name).is_err(), "{name}");
    }
}
