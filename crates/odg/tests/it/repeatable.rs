//! A seed fixes every bit of the result.

use odg::Float;
use odg_testkit::proptest::prelude::*;
use odg_testkit::{Awkward, Layout, Sample, awkward, bits, for_all, recipes};

use crate::common::*;

/// Searches, draws and pushes are all large enough here to be spread over threads.
fn same_on_any_threads<F: Float>(data: &Awkward, names: impl Iterator<Item = &'static str>) {
    let sample = data.sample::<F>();
    for name in names {
        let on = |threads| resample(&method(name).threads(threads), &sample, &Default::default());
        let (one, three) = (on(1).unwrap(), on(3).unwrap());
        assert!(one == three, "{name}");
        assert!(bits(&rows_of(&one).values) == bits(&rows_of(&three).values), "{name}");
    }
}

#[test]
fn threads_do_not_matter_in_many_columns() {
    let names = all_methods().filter(|name| !["cluster-centroids", "enn", "tomek"].contains(name));
    same_on_any_threads::<f32>(&Awkward::blobs(&[2_450, 480], 26), names);
}

#[test]
fn threads_do_not_matter_with_ties_and_many_classes() {
    let data = Awkward { layout: Layout::Grid, ..Awkward::blobs(&[14_000, 1_100, 300], 4) };
    same_on_any_threads::<f64>(&data, ["odg-local", "odg", "ccr", "borderline2"].into_iter());
}

#[test]
fn threads_do_not_matter_to_the_other_clusterers() {
    let names = ["cluster-centroids", "odg clusterer=hdbscan"];
    same_on_any_threads::<f64>(&Awkward::blobs(&[1_700, 60], 120), names.into_iter());
}

#[test]
fn the_index_does_not_matter() {
    for_all(32, (recipes(), awkward()), |(recipe, data)| {
        let with = |index: &str| {
            let resampler = recipe.set("index", odg::Value::parse(index))?.build::<f32>()?;
            resample(&resampler, &data.sample(), &Default::default())
        };
        prop_assert_eq!(with("kd-tree")?, with("gemm")?);
        Ok(())
    })
    .unwrap();
}

#[test]
fn the_seed_matters() {
    let sample = Awkward::blobs(&[60, 20], 2).sample::<f64>();
    // SMOTE-N's seed only picks the parents that seed one row more, and here the shares are equal.
    for name in all_methods().filter(|name| !["none", "enn", "tomek", "smoten"].contains(name)) {
        let with = |seed| balance(&method(name).seed(seed), &sample).rows;
        assert_ne!(with(0), with(1), "{name}");
    }
}

/// These digests record what the methods give, so that a change to seeded results is a decision.
/// Matrix products round differently from one processor to the next, and none of these uses one.
#[test]
fn seeded_results_stay_the_same() {
    let value = |cell: u32| f64::from(cell * cell % 1009) / 16.0;
    let classes =
        (0..700usize).map(|row| [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0][row % 13]).collect();
    let sample = Sample { values: (0..2100).map(value).collect(), columns: 3, classes };
    let digest = |name| {
        let values = rows_of(&balance(&method(name).seed(42), &sample)).values;
        let mix =
            |digest: u64, bits: u64| (digest.rotate_left(17) ^ bits).wrapping_mul(0x100_0000_01b3);
        (name, format!("{:016x}", bits(&values).into_iter().fold(0, mix)))
    };
    let pinned = [
        ("smote", "09ab37770dd601ad"),
        ("adasyn", "56e77a97eebd7890"),
        ("borderline2", "7b7cb3c0108ee386"),
        ("ccr", "f47a53fdfd9fbcaa"),
        ("random-over", "7b9ec637d8a61f47"),
        ("random-under", "69138ad8b5117860"),
    ];
    assert_eq!(
        pinned.map(|(name, _)| digest(name)),
        pinned.map(|(name, pin)| (name, pin.to_owned()))
    );
}
