use std::collections::BTreeSet;

use odg_core::Seed;
use odg_eval::{Split, Splitter};

/// Classes of 60, 17 and 3 rows.
fn classes() -> Vec<u32> {
    (0..80).map(|row| u32::from(row % 4 == 0) + u32::from(row % 28 == 0)).collect()
}

fn tested(split: &Split, class: u32) -> usize {
    let classes = classes();
    split.test().iter().filter(|&&row| classes[row as usize] == class).count()
}

#[test]
fn each_repeat_tests_every_row_once_in_even_stratified_folds() {
    let splitter = Splitter::k_fold(5).unwrap().repeated(3).unwrap();
    let splits = splitter.split(&classes(), None, Seed(1)).unwrap();
    assert_eq!(splits.len(), 15);
    assert_ne!(splits[..5], splits[5..10]);
    for repeat in splits.chunks(5) {
        let mut rows: Vec<_> = repeat.iter().flat_map(Split::test).copied().collect();
        rows.sort_unstable();
        assert_eq!(rows, Vec::from_iter(0..80));
    }
    for split in &splits {
        assert_eq!((split.test().len(), split.train().len(), tested(split, 0)), (16, 64, 12));
        assert!((3..=4).contains(&tested(split, 1)) && tested(split, 2) <= 1);
        assert!(split.train().iter().all(|row| !split.test().contains(row)));
    }
    let plain = splitter.unstratified().split(&classes(), None, Seed(1)).unwrap();
    assert!(plain.iter().all(|split| split.test().len() == 16));
    assert!(plain.iter().any(|split| tested(split, 0) != 12));
}

#[test]
fn hold_out_takes_its_share_of_each_class() {
    let splits = Splitter::hold_out(0.25).unwrap().split(&classes(), None, Seed(0)).unwrap();
    assert_eq!(splits.len(), 1);
    assert_eq!([0, 1, 2].map(|class| tested(&splits[0], class)), [15, 4, 1]);
}

#[test]
fn groups_are_never_parted() {
    let groups: Vec<u32> = (0..80).map(|row| row * row % 23).collect();
    for splitter in [Splitter::k_fold(4), Splitter::hold_out(0.3), Splitter::leave_out(2)] {
        for split in splitter.unwrap().split(&classes(), Some(&groups), Seed(0)).unwrap() {
            let of =
                |rows: &[u32]| BTreeSet::from_iter(rows.iter().map(|&row| groups[row as usize]));
            assert!(of(split.test()).is_disjoint(&of(&split.train())));
        }
    }
}

#[test]
fn leaving_out_visits_every_combination() {
    let tests = |p| {
        let splits = Splitter::leave_out(p).unwrap().split(&[0, 0, 1, 1], None, Seed(0)).unwrap();
        splits.iter().map(|split| split.test().to_vec()).collect::<Vec<_>>()
    };
    assert_eq!(tests(1), [[0], [1], [2], [3]]);
    assert_eq!(tests(2), [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]);
}

#[test]
fn impossible_splits_name_their_cause() {
    let error =
        |splitter: Splitter| splitter.split(&classes(), None, Seed(0)).unwrap_err().to_string();
    assert!(error(Splitter::k_fold(81).unwrap()).contains("at least 81 rows"));
    assert!(error(Splitter::leave_out(40).unwrap()).contains("more than 20000 splits"));
    assert!(error(Splitter::default().repeated(usize::MAX).unwrap()).contains("more than 20000"));
    assert!(error(Splitter::hold_out(1e-9).unwrap()).contains("no rows"));
    assert!(Splitter::k_fold(1).is_err() && Splitter::hold_out(f64::NAN).is_err());
}
