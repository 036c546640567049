//! Filters and undersamplers.

use odg::{Float, Origin, RowId, Target};
use odg_testkit::proptest::prelude::*;
use odg_testkit::reference::others;
use odg_testkit::{Awkward, Sample, awkward, for_all, geometries};

use crate::common::{balance, by_class, in_both_types, method, resample, rows_of};

in_both_types!(enn_and_tomek_equal_the_naive_ones);

/// The `faulted` rows of the filtered classes, except where they are a whole class.
fn removable<F: Float>(
    sample: &Sample<F>,
    all: bool,
    faulted: impl Fn(usize) -> bool,
) -> Vec<RowId> {
    let sizes = sample.sizes();
    let smallest = sizes.iter().position(|size| Some(size) == sizes.iter().min());
    let mut removed = Vec::new();
    for class in (0..sizes.len()).filter(|&class| all || Some(class) != smallest) {
        let mut rows = sample.rows_where(|other| other as usize == class);
        rows.retain(|&id| faulted(id as usize));
        removed.extend(rows.iter().filter(|_| rows.len() < sizes[class]));
    }
    removed.sort_unstable();
    removed
}

fn enn_and_tomek_equal_the_naive_ones<F: Float>() {
    let inputs = (awkward(), geometries(), 1..7usize, any::<bool>());
    for_all(40, inputs, |(data, (scaling, metric), k, all)| {
        let sample = data.sample::<F>();
        let (points, space) = (sample.matrix()?.into(), sample.space(scaling, metric)?);
        let near = |row, k| others(&space, points, row, k).into_iter().map(|hit| hit.row as usize);
        let class = |row: usize| sample.classes[row];
        let removed = |name: &str| {
            let classes = if all { "all" } else { "not-minority" };
            let text = format!("{name} classes={classes} scaling={scaling} metric={metric}");
            balance(&method(&text), &sample).removed
        };

        let opposed = |row| near(row, k).any(|other| class(other) != class(row));
        prop_assert_eq!(removed(&format!("enn k={k}")), removable(&sample, all, opposed));

        let outvoted = |row| {
            let mut votes = vec![0; data.sizes.len()];
            near(row, k).for_each(|other| votes[class(other) as usize] += 1);
            votes.iter().position(|n| Some(n) == votes.iter().max()) != Some(class(row) as usize)
        };
        prop_assert_eq!(
            removed(&format!("enn k={k} vote=mode")),
            removable(&sample, all, outvoted)
        );

        let linked = |row| near(row, 1).any(|to| class(to) != class(row) && near(to, 1).eq([row]));
        prop_assert_eq!(removed("tomek"), removable(&sample, all, linked));
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_target_can_name_the_classes_to_filter() {
    let sample = Awkward::blobs(&[80, 30, 20], 2).sample::<f64>();
    for name in ["enn", "tomek"] {
        let mut expected = balance(&method(&format!("{name} classes=all")), &sample).removed;
        expected.retain(|&id| sample.classes[id as usize] == 2);
        let result = resample(&method(name), &sample, &Target::balanced().filtering([2])).unwrap();
        assert!(!expected.is_empty());
        assert_eq!(result.removed, expected);
    }
}

#[test]
fn random_undersampling_keeps_every_row_equally_often() {
    let sample = by_class(&[&[[0.0]; 8], &[[1.0]; 2]]);
    for name in ["random-under", "random-under replacement=true"] {
        let (resampler, mut kept, mut copies) = (method(name), [0; 10], 0);
        for seed in 0..800 {
            for row in balance(&resampler.clone().seed(seed), &sample).provenance {
                kept[row.parent as usize] += 1;
                copies += usize::from(row.origin == Origin::Synthetic);
            }
        }
        assert!(kept[..8].iter().all(|kept| (150..250).contains(kept)), "{name}: {kept:?}");
        assert_eq!(copies > 0, name.contains("replacement"));
    }
}

#[test]
fn cluster_centroids_are_the_means_or_the_rows_nearest_to_them() {
    let sample = by_class(&[&[[0.0], [1.0], [5.0], [100.0], [104.0], [105.0]], &[[50.0], [51.0]]]);
    let majority = |name| {
        let rows = rows_of(&balance(&method(name), &sample));
        let mut values = rows.select(&rows.rows_where(|class| class == 0)).values;
        values.sort_by(f64::total_cmp);
        values
    };
    assert_eq!(majority("cluster-centroids"), [2.0, 103.0]);
    assert_eq!(majority("cluster-centroids voting=hard"), [1.0, 104.0]);
}
