use std::sync::{Arc, Mutex};

use odg::{Dataset, Recipe, Target};
use odg_core::{Matrix, Result, Seed};
use odg_eval::{
    Classifier, Comparison, Data, Feature, Features, Method, Metric, Probabilities, Splitter,
    Standings, Task, Tuner, Validity, classifier,
};

use crate::samples::{rows, table};

fn by_auc(methods: Vec<Method>) -> Comparison {
    let splitter = Splitter::k_fold(4).unwrap();
    Comparison { methods, metrics: vec![Metric::Auc], splitter, ..Comparison::default() }
}

#[test]
fn no_method_finds_anything_in_noise() {
    let methods = odg::methods::ALL.iter().map(|method| method.name).filter(|name| *name != "none");
    let methods = methods.map(|name| Method::named(name).unwrap());
    let tuner = Tuner { budget: 30, ..Tuner::new().unwrap() };
    let comparison = Comparison { tuner: Some(tuner), ..by_auc(methods.collect()) };
    let run = |seed| comparison.run(&table(&rows(&[120, 24], 0.0, seed))).unwrap();
    let results: Vec<_> = (0..6).map(run).collect();
    for classifier in results[0].classifiers() {
        for row in Standings::across(&results, Some(classifier)).unwrap().rows {
            assert!((row.score.mean - 0.5).abs() < 0.1, "{classifier}: {row:?}");
        }
    }
}

#[test]
fn resampling_before_the_split_would_find_much() {
    let (values, mut classes) = rows(&[120, 24], 0.0, 0);
    let dataset = Dataset::new(Matrix::new(&values, 3).unwrap(), &classes).unwrap();
    let smote = Recipe::method("smote").unwrap().build().unwrap();
    let values = smote.apply(&dataset, &Target::balanced()).unwrap().into_rows(&dataset).unwrap();
    classes.resize(240, 1);
    let results = by_auc(Vec::new()).run(&table(&(values, classes))).unwrap();
    assert!(results.standings(Some("knn")).unwrap().rows[0].score.mean > 0.75);
}

/// Records the training rows of every task.
#[derive(Debug, Default)]
struct Spy(Mutex<Vec<Vec<u64>>>);

impl Classifier for Spy {
    fn name(&self) -> String {
        "spy".to_owned()
    }

    fn predict(&self, task: &Task<'_>) -> Result<Probabilities> {
        self.0.lock().unwrap().push(task.train().values().iter().map(|x| x.to_bits()).collect());
        classifier("tree")?.predict(task)
    }
}

#[test]
fn test_rows_shape_nothing_that_is_trained_on() {
    let (values, classes) = rows(&[60, 20], 1.0, 0);
    let splitter = Splitter::hold_out(0.25).unwrap();
    let split = &splitter.split(&classes, None, Seed(0).named("split")).unwrap()[0];
    let trained_on = |changed: &[u32]| {
        let mut numbers: Vec<f64> = values.iter().step_by(3).copied().collect();
        numbers.iter_mut().step_by(7).for_each(|number| *number = f64::NAN);
        let mut codes: Vec<u32> = (0..80).map(|row| row % 3).collect();
        changed.iter().for_each(|&row| (numbers[row as usize], codes[row as usize]) = (1e6, 3));
        let columns =
            [("x", Feature::Number(numbers)), ("kind", Feature::Category { codes, levels: 4 })];
        let features =
            Features::new(columns.map(|(name, column)| (name.to_owned(), column))).unwrap();
        let data = Data::new(features, classes.clone(), vec!["a".into(), "b".into()]).unwrap();

        let spy = Arc::new(Spy::default());
        let methods = ["odg", "smote-enn"].map(|name| Method::named(name).unwrap()).to_vec();
        let (classifiers, tuner) = (vec![spy.clone() as _], Tuner::new().ok());
        Comparison { methods, classifiers, tuner, splitter, ..Comparison::default() }
            .run(&data)
            .unwrap();
        let mut seen = spy.0.lock().unwrap().clone();
        seen.sort();
        seen
    };
    let untouched = trained_on(&[]);
    assert!(untouched == trained_on(split.test()));
    assert!(untouched != trained_on(&split.train()[..1]));
}

#[test]
fn models_train_on_whole_categories_unless_rows_are_unconstrained() {
    let (values, classes) = rows(&[60, 20], 1.0, 0);
    let flag = |level| Feature::Number((0..80).map(|row| f64::from(row % 2 == level)).collect());
    let numbers = Feature::Number(values.iter().step_by(3).copied().collect());
    let codes = (0..80).map(|row| row % 3).collect();
    let columns = [numbers, Feature::Category { codes, levels: 3 }, flag(0), flag(1)];
    let features = Features::new(columns.map(|column| ("x".to_owned(), column))).unwrap();
    let features = features.with_one_hot_groups(std::iter::once(2..4).collect());
    let data = Data::new(features, classes, vec!["a".into(), "b".into()]).unwrap();
    let blends = |name, validity| {
        let data = data.clone().with_validity(validity);
        let spy = Arc::new(Spy::default());
        let (methods, classifiers) = (vec![Method::named(name).unwrap()], vec![spy.clone() as _]);
        Comparison { methods, classifiers, ..Comparison::default() }.run(&data).unwrap();
        let seen = spy.0.lock().unwrap().concat();
        let cells = seen.chunks(6).flat_map(|row| &row[1..]);
        cells.filter(|&&bits| f64::from_bits(bits).fract() != 0.0).count()
    };
    for name in ["smotenc", "smoten", "smote", "odg", "ccr", "smote-enn", "cluster-centroids"] {
        assert_eq!(
            [blends(name, Validity::Rules), blends(name, Validity::Types)],
            [0, 0],
            "{name}"
        );
    }
    assert!(blends("smote", Validity::Unconstrained) > 0);
}

#[test]
fn rules_are_learnt_from_the_training_rows_alone() {
    let classes = Vec::from_iter((0..200).map(|row| u32::from(row % 5 == 0)));
    let splitter = Splitter::hold_out(0.25).unwrap();
    let split = &splitter.split(&classes, None, Seed(0).named("split")).unwrap()[0];
    let are_tens = |is_test_odd: bool| {
        // The range is 1,000 wide, so the scaled values are hundredths.
        let mut values = Vec::from_iter((0..200).map(|row| f64::from(row * 37 % 101) * 10.0));
        split.train()[1..3]
            .iter()
            .zip([0.0, 1000.0])
            .for_each(|(&row, end)| values[row as usize] = end);
        let odd_rows = if is_test_odd { split.test() } else { &split.train()[3..] };
        odd_rows.iter().for_each(|&row| values[row as usize] = f64::from(1 + row * 3));
        let features = Features::new([("x".to_owned(), Feature::Number(values))]).unwrap();
        let data = Data::new(features, classes.clone(), vec!["a".into(), "b".into()]).unwrap();
        let spy = Arc::new(Spy::default());
        let (methods, classifiers) = (vec![Method::named("rose").unwrap()], vec![spy.clone() as _]);
        Comparison { methods, classifiers, splitter, ..Comparison::default() }.run(&data).unwrap();
        let seen = spy.0.lock().unwrap().iter().max_by_key(|rows| rows.len()).unwrap().clone();
        assert_eq!(seen.len(), 240);
        let hundredths = seen[150..].iter().map(|&bits| f64::from_bits(bits) * 100.0);
        hundredths.map(|value| (value - value.round()).abs()).fold(0.0, f64::max) < 1e-9
    };
    assert_eq!([are_tens(true), are_tens(false)], [true, false]);
}
