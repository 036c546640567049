//! Provenance, patches and chains of steps.

use odg::{Dataset, Effect, Origin, Provenance, Recipe, Role, Target};
use odg_testkit::proptest::prelude::*;
use odg_testkit::{Awkward, awkward, for_all, recipes};

use crate::common::{balance, method, recipe, rows_of};

#[test]
fn a_new_row_lies_between_its_parent_and_its_partner() {
    let sample = Awkward::blobs(&[120, 30, 25], 3).sample::<f64>();
    for name in
        ["smote", "borderline1", "borderline2", "adasyn", "prowsyn", "smote-enn", "enn-smote"]
    {
        let result = balance(&method(name), &sample);
        let rows = result.provenance.iter().zip(result.rows.rows());
        let new: Vec<_> = rows.filter(|(row, _)| row.origin == Origin::Synthetic).collect();
        assert!(!new.is_empty());
        for (row, values) in new {
            let (from, to) =
                (sample.row(row.parent), sample.row(row.partner.unwrap_or(row.parent)));
            let step = ((values[0] - from[0]) / (to[0] - from[0])).max(0.0);
            assert!(step <= 1.0, "{name}");
            assert!((0..3).all(|c| (from[c] + step * (to[c] - from[c]) - values[c]).abs() < 1e-6));
        }
    }
}

#[test]
fn a_patch_holds_the_whole_result() {
    for_all(64, (recipes(), awkward()), |(recipe, data)| {
        let (resampler, sample) = (recipe.build::<f64>()?, data.sample());
        let dataset = Dataset::new(sample.matrix()?, &sample.classes)?;
        let patch = resampler.apply(&dataset, &Target::balanced())?;
        let mut edited = sample.clone();
        for (&id, values) in patch.moved().iter().zip(patch.moved_values().chunks(data.columns)) {
            edited.values[id as usize * data.columns..][..data.columns].copy_from_slice(values);
        }
        let mut rebuilt = edited.select(&Vec::from_iter(patch.survivors()));
        rebuilt.values.extend(patch.added_values());
        rebuilt.classes.extend(patch.added().iter().map(|row| row.class));
        prop_assert_eq!(patch.output_rows(), rebuilt.classes.len());
        prop_assert_eq!(rebuilt, rows_of(&balance(&resampler, &sample)));
        Ok(())
    })
    .unwrap();
}

#[test]
fn a_patch_names_the_role_of_each_clustered_row() {
    let sample = Awkward::blobs(&[90, 30], 2).sample::<f64>();
    let data = Dataset::new(sample.matrix().unwrap(), &sample.classes).unwrap();
    let patch = method("odg").apply(&data, &Target::balanced()).unwrap();
    let (rows, roles): (Vec<u32>, Vec<Role>) = patch.roles().iter().copied().unzip();
    assert_eq!(rows, sample.rows_where(|class| class == 1));
    let counts = roles.into_iter().map(|role| (role, 1)).collect();
    assert_eq!(patch.report().rounds[0].roles, Some(counts));
    assert_eq!(method("smote").apply(&data, &Target::balanced()).unwrap().roles(), []);
}

/// Filters use no seed, and without scaling no ranges, so the two ways must agree.
#[test]
fn a_filter_in_a_chain_sees_what_the_steps_before_have_left() {
    let sample = Awkward::blobs(&[150, 20, 60], 3).sample::<f64>();
    let firsts =
        ["smote", "odg", "ccr cleaner=remove", "random-under", "cluster-centroids", "enn-smote"];
    for (first, second) in firsts.into_iter().flat_map(|f| [(f, "enn classes=all"), (f, "tomek")]) {
        let half_way = balance(&method(first), &sample);
        let expected = balance(&method(second), &rows_of(&half_way));
        let chained =
            balance(&recipe(first).then(&recipe(second)).unwrap().build().unwrap(), &sample);
        assert_eq!(rows_of(&chained), rows_of(&expected), "{first}, then {second}");
        let history =
            expected.provenance.iter().map(|row| half_way.provenance[row.parent as usize]);
        assert_eq!(chained.provenance, Vec::<Provenance>::from_iter(history));
    }
}

#[test]
fn an_oversampler_in_a_chain_never_draws_from_a_removed_row() {
    let sample = Awkward::blobs(&[150, 60], 2).sample::<f64>();
    let chain = recipe("tomek classes=all").then(&recipe("borderline2")).unwrap();
    let result = balance(&chain.build().unwrap(), &sample);
    assert!(result.report.classes.iter().all(|class| class.removed > 0));
    let mut used =
        result.provenance.iter().flat_map(|row| row.partner.into_iter().chain([row.parent]));
    assert!(used.all(|id| !result.removed.contains(&id)));
}

#[test]
fn the_combined_methods_differ_in_their_order() {
    let effects = |name| Recipe::method(name).unwrap().build::<f64>().unwrap().effects();
    assert_eq!(effects("smote-enn"), [Effect::Grows, Effect::Filters]);
    assert_eq!(effects("enn-smote"), [Effect::Filters, Effect::Grows]);
}
