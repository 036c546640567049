//! Which rows each of many classes treats as the majority.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use odg::allocate::Evenly;
use odg::clean::Edits;
use odg::generate::Duplicate;
use odg::{MajorityCleaner, Oversampler, Part, Result, RowId, Scene, Scheme};
use odg_testkit::Awkward;

use crate::common::{Output, balance, by_class, method};

/// Each value's whole part is its class. The spy notes what each round sees, and marks every
/// majority row by adding 1/8.
#[derive(Debug, Default)]
struct Spy(Mutex<Vec<Turn>>);

#[derive(Debug)]
struct Turn {
    class: usize,
    majority: Vec<(RowId, f64)>,
}

impl Part for Spy {}

impl MajorityCleaner<f64> for Spy {
    fn clean(&self, scene: &Scene<'_, f64>) -> Result<Edits<f64>> {
        let points = scene.majority()?;
        let majority: Vec<_> =
            (0..points.len()).map(|i| (points.id(i), points.row(i)[0])).collect();
        let moved = majority.iter().map(|&(id, value)| (id, vec![value + 0.125])).collect();
        self.0.lock().unwrap().push(Turn { class: scene.minority().row(0)[0] as usize, majority });
        Ok(Edits { moved, removed: Vec::new() })
    }
}

/// The classes have 4, 12, 2 and 7 rows.
fn spy_on(scheme: Scheme) -> (Vec<Turn>, Output<f64>) {
    let sample = by_class(&[&[[0.0]; 4], &[[1.0]; 12], &[[2.0]; 2], &[[3.0]; 7]]);
    let spy = Arc::new(Spy::default());
    let parts = Oversampler::new(Evenly, Duplicate).cleaner(spy.clone()).scheme(scheme);
    let result = balance(&parts.into(), &sample);
    (std::mem::take(&mut *spy.0.lock().unwrap()), result)
}

/// For each turn, its class and the number of distinct majority rows from each class.
fn meetings(turns: &[Turn]) -> Vec<(usize, [usize; 4])> {
    let met = |turn: &Turn, class| {
        let rows = turn.majority.iter().filter(|(_, value)| *value as usize == class);
        BTreeSet::from_iter(rows.map(|(id, _)| id)).len()
    };
    turns.iter().map(|turn| (turn.class, [0, 1, 2, 3].map(|class| met(turn, class)))).collect()
}

#[test]
fn sampling_meets_a_share_of_each_larger_class() {
    let (turns, result) = spy_on(Scheme::Sampling);
    assert_eq!(meetings(&turns), [(3, [0, 12, 0, 0]), (0, [0, 6, 0, 6]), (2, [4, 4, 0, 4])]);
    assert!(turns[2].majority.iter().any(|&(id, _)| id >= 25), "new rows take part");
    // Each of the 12 + 12 + 12 marks is written back, and seen by the later rounds.
    assert_eq!(result.rows.iter().map(|value| value.fract()).sum::<f64>(), 36.0 * 0.125);
}

#[test]
fn complete_meets_all_rows_as_they_stand() {
    let (turns, result) = spy_on(Scheme::Complete);
    assert_eq!(meetings(&turns), [(3, [4, 12, 2, 0]), (0, [0, 12, 2, 12]), (2, [12, 12, 0, 12])]);
    assert_eq!(result.rows[(4, 0)], 1.375);
}

#[test]
fn original_meets_the_input() {
    let (turns, result) = spy_on(Scheme::Original);
    assert_eq!(meetings(&turns), [(0, [0, 12, 2, 7]), (2, [4, 12, 0, 7]), (3, [4, 12, 2, 0])]);
    assert!(turns.iter().flat_map(|turn| &turn.majority).all(|(_, value)| value.fract() == 0.0));
    assert_eq!(result.rows[(4, 0)], 1.125);
}

#[test]
fn with_two_classes_all_schemes_agree() {
    let sample = Awkward::blobs(&[40, 120], 2).sample::<f64>();
    for name in ["odg", "ccr", "adasyn"] {
        let by = |scheme| balance(&method(&format!("{name} scheme={scheme}")), &sample);
        assert_eq!(by(Scheme::Sampling), by(Scheme::Original));
        assert_eq!(by(Scheme::Complete), by(Scheme::Original));
    }
}
