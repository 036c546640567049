//! Runs a part on a scene, again on the same scene, and then on the part's footprint alone.

use std::fmt::Debug;

use odg::neighbors::{Auto, Context};
use odg::scene::Population;
use odg::{Clusterer, Control, Float, Footprint, Role, RowId, Scene, Seed, Space};
use proptest::prelude::{prop_assert, prop_assert_eq, prop_oneof};

use crate::reference::{energy_radius, ranked};
use crate::{Checked, Violation, awkward, for_all, geometries};

/// One scene that a part is asked about.
pub(crate) struct Round<'a, 's, F> {
    pub scene: &'a Scene<'s, F>,
    pub budget: usize,
    /// For each id of the scene, the row's id in the whole data.
    pub whole_ids: &'a [RowId],
}

/// Checks that `observe` passes, and gives the same result when repeated and on `footprint` alone.
pub(crate) fn check_rounds<F: Float, T: PartialEq + Debug>(
    footprint: Footprint,
    clusterer: &dyn Clusterer<F>,
    observe: impl Fn(&Round<'_, '_, F>) -> Checked<T>,
) -> Result<(), Violation> {
    let trials = (awkward(), geometries(), prop_oneof![3 => 1..60usize, 1 => 60..400usize]);
    for_all(48, trials, |(data, (scaling, metric), budget)| {
        let whole = data.sample::<F>();
        let (space, control) = (whole.space(scaling, metric)?, Control::default());
        let context = Context { space: &space, index: &Auto, control: &control };
        let class = data.sizes.len() as u32 - 1;
        let look_at = |whole_ids: &[RowId], footprint| -> Checked<(T, Vec<RowId>)> {
            let sample = whole.select(whole_ids);
            let all_rows =
                Population::new(sample.matrix()?.into(), &sample.classes, None, context)?;
            let minority = sample.rows_where(|other| other == class);
            let scene = Scene::new(all_rows, &minority, clusterer, Seed(data.seed))?;
            let seen = observe(&Round { scene: &scene, budget, whole_ids })?;
            Ok((seen, covered(&scene, &space, footprint)?))
        };
        let all = whole.rows_where(|_| true);
        let (seen, covered) = look_at(&all, footprint)?;
        let again = |ids| look_at(ids, Footprint::NOTHING).map(|(seen, _)| seen);
        prop_assert_eq!(&seen, &again(&all)?, "the same seed must give the same result");
        if !footprint.everything {
            let reduced = again(&covered)?;
            prop_assert_eq!(seen, reduced, "rows outside the declared footprint change the result");
        }
        Ok(())
    })
}

/// The ids of the minority and of the majority rows within `footprint`, in rising order.
fn covered<F: Float>(
    scene: &Scene<'_, F>,
    space: &Space,
    footprint: Footprint,
) -> Checked<Vec<RowId>> {
    let (minority, majority) = (scene.minority(), scene.majority()?);
    let mut ids = minority.ids(0..minority.len());
    if footprint == Footprint::NOTHING || footprint.everything {
        return Ok(ids);
    }
    for (row, role) in minority.iter().zip(scene.clustering()?.roles()) {
        let counted =
            footprint.opposition.max(if *role == Role::Border { footprint.border } else { 0 });
        let radius = energy_radius(space, majority, row, footprint.spheres) * (1.0 + 1e-9);
        let hits = ranked(space, majority, row, usize::MAX);
        let alone =
            ranked(space, minority, row, 2).get(1).map_or(f64::INFINITY, |hit| hit.distance);
        // If the footprint allows any of several majority rows, keep the furthest of them.
        let end = hits.partition_point(|hit| hit.distance < alone).max(counted);
        let reached = hits.into_iter().enumerate().filter(|(rank, hit)| {
            *rank < footprint.nearest
                || (end - counted..end).contains(rank)
                || hit.distance < radius
        });
        ids.extend(majority.ids(reached.map(|(_, hit)| hit.row as usize)));
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

/// Checks rows that a part made against `example`, any row of the data.
pub(crate) fn check_values<F: Float>(space: &Space, example: &[F], values: &[F]) -> Checked {
    for (value, column) in values.iter().zip((0..space.columns()).cycle()) {
        prop_assert!(value.is_finite(), "a value is unwritten or not finite: {}", value);
        if !space.varies(column) {
            prop_assert_eq!(value, &example[column], "a constant column must stay constant");
        }
    }
    Ok(())
}
