//! After the push, no majority row is inside any sphere. The spheres come from brute force.

use std::sync::{Arc, Mutex};

use odg::clean::{Edits, Push};
use odg::methods::{OdgParams, ccr, odg};
use odg::param::Choice;
use odg::*;
use odg_testkit::proptest::prelude::{prop_assert, prop_assert_eq};
use odg_testkit::proptest::sample::select;
use odg_testkit::reference::{dbscan, energy_radius, others};
use odg_testkit::{Awkward, Checked, Layout, Sample, awkward, for_all, geometries};

use crate::common::{balance, by_class, fallbacks, in_both_types, method, rows_of};

in_both_types!(
    holds_in_every_round,
    holds_in_the_output,
    holds_in_a_crowd,
    holds_at_the_end_with_many_classes
);

const ENERGY: f64 = 0.25;

#[derive(Debug, Clone, Copy)]
enum Rule {
    /// With `k` 5, `min_pts` 4, and the `eps` that the round reports.
    Odg,
    Ccr,
}

/// The centre and radius of each sphere around `class`.
fn spheres<F: Float>(
    rule: Rule,
    rows: &Sample<F>,
    class: u32,
    space: &Space,
    eps: impl FnOnce() -> f64,
) -> Result<Vec<(RowId, f64)>> {
    let (matrix, own) = (rows.matrix()?, rows.rows_where(|other| other == class));
    if let Rule::Ccr = rule {
        let majority = rows.rows_where(|other| other != class);
        let majority = Points::select(matrix, &majority)?;
        let energy = ENERGY.min(1e100 * space.unit());
        let sphere = |id| (id, energy_radius(space, majority, rows.row(id), energy));
        return Ok(own.into_iter().map(sphere).collect());
    }
    let roles = dbscan(space, Points::select(matrix, &own)?, eps(), 4);
    let border = own.iter().zip(roles).filter(|(_, (_, role))| *role == Role::Border);
    let sphere = |(&id, _)| {
        let hits = others(space, matrix.into(), id as usize, 5);
        let has_friend = hits.iter().any(|hit| rows.classes[hit.row as usize] == class);
        has_friend.then(|| (id, hits[hits.len() - 1].distance))
    };
    Ok(border.filter_map(sphere).collect())
}

/// Checks that all majority rows end outside `spheres`, and that only enclosed rows have moved.
fn check_moves<F: Float>(
    (before, after): (&Sample<F>, &Sample<F>),
    class: u32,
    spheres: &[(RowId, f64)],
    space: &Space,
) -> Checked {
    // Two ways of solving for CCR's radius agree only up to rounding.
    let is_inside = |row: &[F], slack: f64| {
        spheres.iter().any(|&(id, radius)| space.distance(row, before.row(id)) < radius * slack)
    };
    let can_move = (0..before.columns).any(|column| space.varies(column));
    for id in before.rows_where(|other| other != class && can_move) {
        prop_assert!(!is_inside(after.row(id), 1.0 - 1e-13), "row {} is inside a sphere", id);
        let stayed = after.row(id) == before.row(id);
        prop_assert!(
            stayed || is_inside(before.row(id), 1.0 + 1e-13),
            "row {} had no cause to move",
            id
        );
    }
    Ok(())
}

/// The push, checked in each round. Only a part can see which rows were sampled for a round.
#[derive(Debug)]
struct Audited {
    rule: Rule,
    verdicts: Mutex<Vec<Checked>>,
}

impl Part for Audited {}

impl<F: Float> MajorityCleaner<F> for Audited {
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        let reach = match self.rule {
            Rule::Odg => Reach::neighbor(5)?,
            Rule::Ccr => Reach::energy(ENERGY)?,
        };
        let (edits, field) = (Push::new(reach).clean(scene)?, scene.all_rows());
        let (ids, columns) = (field.ids(0..field.len()), field.columns());
        let classes = ids.iter().map(|&id| u32::from(!scene.is_majority(id))).collect();
        let before = Sample { values: field.iter().flatten().copied().collect(), columns, classes };
        let mut after = before.clone();
        for (id, values) in &edits.moved {
            let row = ids.binary_search(id).unwrap();
            after.values[row * columns..][..columns].copy_from_slice(values);
        }
        let spheres = spheres(self.rule, &before, 1, scene.space(), || scene.notes().chosen[0].1)?;
        let verdict = check_moves((&before, &after), 1, &spheres, scene.space());
        self.verdicts.lock().unwrap().push(verdict);
        Ok(edits)
    }
}

fn assemble<F: Float>(rule: Rule) -> Oversampler<F> {
    match rule {
        Rule::Odg => odg(OdgParams::default()).unwrap(),
        Rule::Ccr => ccr(ENERGY).unwrap(),
    }
}

fn holds_in_every_round<F: Float>() {
    let inputs = (awkward(), geometries(), select(Scheme::ALL), select(&[Rule::Odg, Rule::Ccr]));
    for_all(64, inputs, |(data, (scaling, metric), scheme, rule)| {
        let audited = Arc::new(Audited { rule, verdicts: Mutex::default() });
        let parts = assemble::<F>(rule).cleaner(audited.clone()).scaling(scaling).metric(metric);
        balance(&parts.scheme(scheme).into(), &data.sample());
        let verdicts = audited.verdicts.lock().unwrap().clone();
        let growing = data.sizes.iter().filter(|&&size| size < data.sizes[0]);
        prop_assert_eq!(verdicts.len(), growing.count());
        verdicts.into_iter().collect()
    })
    .unwrap();
}

/// Checks the spheres and the rows that a caller gets, and returns the number of moved rows.
fn check_output<F: Float>(rule: Rule, data: &Awkward) -> Checked<usize> {
    let (before, resampler) = (data.sample::<F>(), Resampler::new(assemble(rule)));
    let space = resampler.geometry().space(&Ranges::of(before.matrix()?)?);
    let result = balance(&resampler, &before);
    let expected = spheres(rule, &before, 1, &space, || result.report.rounds[0].chosen["eps"])?;
    let reported = result.spheres[0].rows.iter().copied().zip(result.spheres[0].radii.clone());
    let reported: Vec<(RowId, f64)> = reported.collect();
    prop_assert_eq!(reported.len(), expected.len());
    for (found, expected) in reported.iter().zip(&expected) {
        prop_assert!(found.0 == expected.0 && (found.1 - expected.1).abs() <= 1e-13 * expected.1);
    }
    let after = rows_of(&result);
    check_moves((&before, &after), 1, &expected, &space)?;
    // Against the reported radii there is no slack at all.
    for id in before.rows_where(|class| class == 0 && fallbacks(&result).is_empty()) {
        let gap =
            |&(centre, radius): &_| space.distance(after.row(id), before.row(centre)) >= radius;
        prop_assert!(reported.iter().all(gap), "row {} is inside a reported sphere", id);
    }
    Ok(result.report.classes[0].moved)
}

fn holds_in_the_output<F: Float>() {
    for_all(64, (awkward(), select(&[Rule::Odg, Rule::Ccr])), |(data, rule)| {
        let sizes = vec![data.sizes[0] + 1, data.sizes[1]];
        check_output::<F>(rule, &Awkward { sizes, ..data }).map(drop)
    })
    .unwrap();
}

fn holds_at_the_end_with_many_classes<F: Float>() {
    for_all(
        48,
        (awkward(), select(Scheme::ALL), select(&[Rule::Odg, Rule::Ccr])),
        |(data, scheme, rule)| {
            let sample = data.sample::<F>();
            let data = Dataset::new(sample.matrix()?, &sample.classes)?;
            let resampler = Resampler::new(assemble::<F>(rule).scheme(scheme));
            let unaudited = resampler.apply(&data, &Target::balanced())?.report().enclosed;
            let patch = resampler.apply(&data.clone().audited(), &Target::balanced())?;
            let (rows, columns) = (patch.clone().into_rows(&data)?, sample.columns);
            let is_inside = |&id: &usize| {
                patch.spheres().iter().filter(|set| set.class != sample.classes[id]).any(|set| {
                    let mut spheres = set.centres.chunks(columns).zip(&set.radii);
                    spheres.any(|(centre, &radius)| {
                        set.space.distance(centre, &rows[id * columns..][..columns]) < radius
                    })
                })
            };
            let inside = Vec::from_iter((0..sample.classes.len()).filter(is_inside));
            prop_assert_eq!(patch.report().enclosed, Some(inside.len()));
            prop_assert!(inside.iter().all(|&id| !patch.moved().contains(&(id as RowId))));
            if scheme != Scheme::Sampling && data.ranges().widths().any(|width| width > 0.0) {
                prop_assert_eq!(unaudited, Some(0));
            }
            Ok(())
        },
    )
    .unwrap();
}

/// Here spheres overlap, so a row that leaves one enters the next.
fn holds_in_a_crowd<F: Float>() {
    for (layout, columns) in [(Layout::Blobs, 2), (Layout::Line, 1), (Layout::Duplicates, 3)] {
        for rule in [Rule::Odg, Rule::Ccr] {
            let data = Awkward { layout, ..Awkward::blobs(&[300, 240], columns) };
            assert!(check_output::<F>(rule, &data).unwrap() > 2, "{rule:?} on {layout}");
        }
    }
}

#[test]
fn the_summed_push_can_end_inside_a_sphere_and_the_push_walks_on() {
    // The row at 0.5 cuts the first sphere to 0.75 and is pushed into the second, of radius 1.
    let sample = by_class(&[&[[0.5], [50.0], [60.0]], &[[0.0], [1.6]]]);
    let end = |cleaner| {
        let resampler = method(&format!("ccr energy=1 scaling=none cleaner={cleaner}"));
        balance(&resampler, &sample).rows[(0, 0)]
    };
    assert!((end("summed-push") - 0.75).abs() < 1e-9);
    assert!((end("push") - 2.6).abs() < 1e-9);
}

#[test]
fn rows_that_the_summed_push_puts_back_are_counted() {
    let sample = by_class(&[&[[0.5], [50.0], [60.0]], &[[0.0], [1.6]]]);
    let data = Dataset::new(sample.matrix().unwrap(), &sample.classes).unwrap();
    let put_back = |cleaner| {
        let resampler = method(&format!("ccr energy=1 scaling=none cleaner={cleaner}"));
        resampler.apply(&data, &Target::balanced()).unwrap().count_put_back()
    };
    assert_eq!(["summed-push", "push"].map(put_back), [Ok(1), Ok(0)]);
}

#[test]
fn an_energy_that_dwarfs_the_data_still_pushes() {
    let sample = by_class(&[&[[1e-170], [2e-170]], &[[0.0]]]);
    let result = balance(&method("ccr scaling=none metric=euclidean"), &sample);
    assert!(result.rows[(0, 0)].abs() >= result.spheres[0].radii[0]);
}

/// An outlier's scaling puts all other rows in every sphere: over a million row-sphere pairs.
#[test]
fn holds_where_every_sphere_holds_most_rows_and_the_report_says_so() {
    let mut sample = Awkward::blobs(&[3_000, 500], 3).sample::<f64>();
    sample.values[..3].fill(1e6);
    let (result, space) =
        (balance(&method("ccr"), &sample), sample.space(Scaling::MinMax, Metric::L1).unwrap());
    let expected = spheres(Rule::Ccr, &sample, 1, &space, || 0.0).unwrap();
    for (radius, (_, brute)) in result.spheres[0].radii.iter().zip(&expected) {
        assert!((radius / brute - 1.0).abs() < 1e-13, "{radius} is not {brute}");
    }
    check_moves((&sample, &rows_of(&result)), 1, &expected, &space).unwrap();
    let moved = result.report.classes[0].moved;
    assert!(moved > 2_900);
    assert_eq!(fallbacks(&result), [Fallback::MostMoved { moved, rows: 3_000 }]);
}
