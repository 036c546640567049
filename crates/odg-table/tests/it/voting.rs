//! SMOTE-NC and SMOTE-N against their definitions, by brute force.

use std::collections::HashMap;

use odg_table::Method;

use crate::{cells, class, csv, method, pick, resampled};

type Row = Vec<String>;

/// Checks that each new row's levels in `voted` are the most frequent among its parent's five
/// nearest rows by `distance`. In SMOTE-N the parent votes too; otherwise one of the five is the partner.
fn check(text: &str, method: &Method, voted: &[usize], distance: impl Fn(&Row, &Row) -> f64) {
    let (input, output) = (cells(text), resampled(text, method));
    let (label, mut sizes) = (input[0].len() - 1, HashMap::<_, usize>::new());
    input.iter().for_each(|row| *sizes.entry(&row[label]).or_default() += 1);
    assert_eq!(output.len(), sizes.len() * sizes.values().max().unwrap());
    let mut decided = 0;
    for row in &output[input.len()..] {
        let [parent, partner] = [2, 1].map(|back| row[row.len() - back].parse::<usize>().ok());
        let parent = parent.unwrap();
        let from_parent = |other: usize| distance(&input[parent], &input[other]);
        let mut others = Vec::from_iter(
            (0..input.len()).filter(|&other| other != parent && input[other][label] == row[label]),
        );
        others.sort_by(|&a, &b| from_parent(a).total_cmp(&from_parent(b)));
        let mut voters = others[..5].to_vec();
        match method.name() {
            "smoten" => {
                assert_eq!(partner, None);
                voters.push(parent);
            }
            _ => assert!(from_parent(partner.unwrap()) <= from_parent(others[4]) + 1e-9),
        }
        if from_parent(others[5]) - from_parent(others[4]) > 1e-9 {
            decided += 1;
            for &column in voted {
                let votes = |level: &String| {
                    voters.iter().filter(|&&voter| input[voter][column] == *level).count()
                };
                assert_eq!(
                    Some(votes(&row[column])),
                    input.iter().map(|row| votes(&row[column])).max()
                );
            }
        }
    }
    assert!(decided > 20);
}

#[test]
fn smotenc_weighs_a_level_by_the_median_deviation() {
    let text = csv("a\tb\tc\tp\tq\tclass", 200, |row| {
        let [a, b, c, p, q] = [(0, 300), (1, 100), (2, 20), (3, 3), (4, 4)]
            .map(|(salt, bound)| pick(row, salt, bound));
        format!("{a}.5\t{b}.5\t{c}.5\tp{p}\tq{q}\t{}", class(row))
    });
    let number = |row: &Row, column: usize| row[column].parse::<f64>().unwrap();
    let middle =
        Vec::from_iter(cells(&text).iter().filter(|row| row[5] == "yes").map(|row| number(row, 1)));
    let variance = middle.iter().map(|x| x * x).sum::<f64>() / 40.0
        - (middle.iter().sum::<f64>() / 40.0).powi(2);
    let smotenc = method("smotenc:scaling=none");
    check(&text, &smotenc, &[3, 4], |a, b| {
        let numeric: f64 =
            (0..3).map(|column| (number(a, column) - number(b, column)).powi(2)).sum();
        numeric + variance * (3..5).filter(|&column| a[column] != b[column]).count() as f64
    });
}

#[test]
fn smoten_measures_value_differences() {
    for classes in [&["no", "no", "no", "yes"][..], &["a", "a", "a", "a", "b", "c", "d"]] {
        let text = csv("p\tq\tn\tclass", 200, |row| {
            let [p, q, n] = [(0, 7), (1, 60), (2, 6)].map(|(salt, bound)| pick(row, salt, bound));
            format!("p{p}\tq{q}\t{n}\t{}", classes[row % classes.len()])
        });
        let (input, mut names) = (cells(&text), classes.to_vec());
        names.dedup();
        let share = |of: &Row, column: usize, class: &str| {
            let alike = || input.iter().filter(|row| row[column] == of[column]);
            alike().filter(|row| row[3] == class).count() as f64 / alike().count() as f64
        };
        let shares = |row: &Row| {
            Vec::from_iter(
                (0..3)
                    .flat_map(|column| names.iter().map(move |class| (column, class)))
                    .map(|(column, class)| share(row, column, class)),
            )
        };
        let points = HashMap::<_, _>::from_iter(input.iter().map(|row| (row, shares(row))));
        check(&text, &method("smoten"), &[0, 1, 2], |a, b| {
            points[a].iter().zip(&points[b]).map(|(a, b)| (a - b).powi(2)).sum()
        });
    }
}

#[test]
fn votes_hold_in_a_chain_and_beside_a_cleaner() {
    let text = crate::customers(400);
    let new = |method: &Method| {
        let rows = resampled(&text, method).into_iter();
        Vec::from_iter(rows.filter(|row| row[row.len() - 3] == "synthetic"))
    };
    let alone = new(&method("smotenc"));
    assert_eq!(new(&method("smotenc:cleaner=push")), alone);
    let filter = odg::steps::Enn::default().classes(odg::steps::Filtered::All);
    let filtered = new(&Method::of("chain", method("smotenc").resampler().clone().then(filter)));
    assert!((10..alone.len()).contains(&filtered.len()));
    assert!(filtered.iter().all(|row| alone.contains(row)));
}

#[test]
fn votes_do_not_reach_the_rows_of_another_oversampler() {
    let text = crate::customers(400);
    let chain = method("smotenc").resampler().clone().then(odg::methods::random_over());
    assert_eq!(resampled(&text, &Method::of("chain", chain)), resampled(&text, &method("smotenc")));

    // The filter makes room, which copies of real and of voted rows then fill.
    let filter = odg::steps::Enn::default().classes(odg::steps::Filtered::All);
    let filtered = method("smotenc").resampler().clone().then(filter);
    let before = resampled(&text, &Method::of("chain", filtered.clone()));
    let after = resampled(&text, &Method::of("chain", filtered.then(odg::methods::random_over())));
    assert!(after.len() > before.len() + 20);
    assert!(after.iter().all(|row| before.iter().any(|old| old[..11] == row[..11])));
}

#[test]
fn a_missing_value_is_no_vote_for_the_mean() {
    let new_cells = |second: &str| {
        let text = format!(
            "x\tclass\n1\ta\n{second}\ta\n5\ta\n1\ta\n7\tb\n7\tb\n7\tb\n7\tb\n7\tb\n3\tb\n5\tb\n5\tb\n"
        );
        Vec::from_iter(
            resampled(&text, &method("smoten:k=3"))[12..].iter().map(|row| row[0].clone()),
        )
    };
    // Two against two, so each parent keeps its own value. Without the second 5, the mean is 5.
    assert_eq!(new_cells("5"), ["1", "5", "5", "1"]);
    assert_eq!(new_cells("?"), ["1", "1", "1", "1"]);
}
