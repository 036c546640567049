//! Each suite catches parts that are broken on purpose, and names the rule that they break.

mod common;

use std::cell::Cell;

use odg::allocate::{Evenly, by_weight};
use odg::clean::Edits;
use odg::cluster::Clustering;
use odg::generate::{Draw, Duplicate, by_row};
use odg::neighbors::{CachedIndex, Hit, Searcher};
use odg::*;
use odg_testkit::reference::ranked;
use odg_testkit::*;

use crate::common::resample;
use Fault::*;

/// Something to get wrong. It serves as any kind of part.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    Sound,
    TiesReversed,
    OpenRadius,
    IgnoresLatePoints,
    OneShort,
    Unseeded,
    Peeks,
    Drifts,
    WrongRow,
    EditsTwice,
}

impl Part for Fault {
    fn footprint(&self) -> Footprint {
        if matches!(self, Peeks) { Footprint::nearest(1) } else { Footprint::EVERYTHING }
    }
}

impl Fault {
    /// A number that the result should not depend on; 0 in a sound part.
    fn leak(self, majority: Points<'_, f64>) -> usize {
        thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });
        match self {
            Unseeded => CALLS.replace(CALLS.get() + 1),
            Peeks => majority.len(),
            _ => 0,
        }
    }
}

struct Scan<'a>(Fault, Points<'a, f64>, &'a Space);

impl Scan<'_> {
    fn hits(&self, query: &[f64], depth: usize) -> Vec<Hit> {
        let mut hits = ranked(self.2, self.1, query, depth);
        match self.0 {
            TiesReversed => {
                hits.chunk_by_mut(|a, b| a.distance == b.distance).for_each(<[_]>::reverse)
            }
            IgnoresLatePoints => hits.retain(|hit| hit.row < 16_384),
            _ => {}
        }
        hits
    }
}

impl NeighborIndex<f64> for Fault {
    fn build<'a>(
        &self,
        points: Points<'a, f64>,
        space: &'a Space,
        _: &Control,
    ) -> Result<Box<dyn Searcher<f64> + 'a>> {
        Ok(Box::new(Scan(*self, points, space)))
    }
}

impl Searcher<f64> for Scan<'_> {
    fn points(&self) -> Points<'_, f64> {
        self.1
    }

    fn visit_nearest(
        &self,
        queries: Points<'_, f64>,
        k: usize,
        limit: f64,
        visit: &(dyn Fn(usize, &[Hit]) + Sync),
    ) -> Result<()> {
        for (query, row) in queries.iter().enumerate() {
            let hits = self.hits(row, k).into_iter().take(k).filter(|hit| hit.distance <= limit);
            visit(query, &Vec::from_iter(hits));
        }
        Ok(())
    }

    fn visit_within(
        &self,
        queries: Points<'_, f64>,
        radii: &[f64],
        visit: &(dyn Fn(usize, Hit) + Sync),
    ) -> Result<()> {
        for (query, row) in queries.iter().enumerate() {
            let radius = if self.0 == OpenRadius { radii[query].next_down() } else { radii[query] };
            let hits = self.hits(row, usize::MAX).into_iter().filter(|hit| hit.distance <= radius);
            hits.for_each(|hit| visit(query, hit));
        }
        Ok(())
    }
}

impl Clusterer<f64> for Fault {
    fn cluster(
        &self,
        rows: &CachedIndex<'_, f64>,
        others: Points<'_, f64>,
        _: Seed,
    ) -> Result<Clustering> {
        let role = [Role::Core, Role::Border][self.leak(others) % 2];
        let rows = rows.points().len() - usize::from(*self == OneShort);
        Ok(Clustering::new(vec![(Some(0), role); rows]))
    }
}

impl AllocationPolicy<f64> for Fault {
    fn allocate(&self, scene: &Scene<'_, f64>, budget: usize) -> Result<Vec<usize>> {
        let mut weights = vec![0.0; scene.minority().len()];
        weights[self.leak(scene.majority()?) % scene.minority().len()] = 1.0;
        by_weight(scene, &weights, budget - usize::from(*self == OneShort))
    }
}

impl SampleGenerator<f64> for Fault {
    fn prepare<'s>(
        &self,
        scene: &'s Scene<'_, f64>,
        _: &[usize],
    ) -> Result<Box<dyn Draw<f64> + 's>> {
        let (fault, minority, majority) = (*self, scene.minority(), scene.majority()?);
        Ok(by_row(move |parent, _, values: &mut [f64]| {
            let row = minority.row((parent + fault.leak(majority)) % minority.len());
            for (value, from) in values.iter_mut().zip(row).skip(usize::from(fault == OneShort)) {
                *value = if fault == Drifts { from.next_up() } else { *from };
            }
            (fault == WrongRow).then_some(RowId::MAX)
        }))
    }
}

impl MajorityCleaner<f64> for Fault {
    fn clean(&self, scene: &Scene<'_, f64>) -> Result<Edits<f64>> {
        let (minority, majority) = (scene.minority(), scene.majority()?);
        let id = majority.id(self.leak(majority) % 2 % majority.len());
        let mut values = minority.row(0).to_vec();
        let mut removed = Vec::new();
        match self {
            OneShort => drop(values.pop()),
            Drifts => values[0] = values[0].next_up(),
            WrongRow => removed.push(minority.id(0)),
            EditsTwice => removed.push(id),
            _ => {}
        }
        Ok(Edits { moved: vec![(id, values)], removed })
    }
}

impl Step<f64> for Fault {
    fn effect(&self) -> Effect {
        Effect::Grows
    }

    fn apply(&self, _: &mut Draft<'_, f64>, _: &Job<'_, f64>) -> Result<()> {
        Ok(())
    }
}

#[track_caller]
fn catches(suite: impl Fn(&Fault) -> Result<(), Violation>, faults: &[(Fault, &str)]) {
    suite(&Sound).unwrap();
    for (fault, rule) in faults {
        let found = suite(fault).expect_err(rule).to_string();
        assert!(found.contains(rule), "{fault:?} was caught for another reason: {found}");
    }
}

#[test]
fn indexes() {
    catches(|part| check_index(part), &[(TiesReversed, "`nearest"), (OpenRadius, "`within`")]);
    let found = check_index_at_scale(&IgnoresLatePoints, 3).unwrap_err();
    assert!(found.to_string().contains("differs from brute force"));
}

#[test]
fn clusterers() {
    let faults = [(OneShort, "one role"), (Unseeded, "same seed"), (Peeks, "footprint")];
    catches(|part| check_clusterer(part), &faults);
}

#[test]
fn policies() {
    let faults = [(OneShort, "sum to the budget"), (Unseeded, "same seed"), (Peeks, "footprint")];
    catches(|part| check_policy(part), &faults);
}

#[test]
fn generators() {
    let faults = [
        (OneShort, "unwritten"),
        (Drifts, "stay constant"),
        (WrongRow, "partner"),
        (Unseeded, "from `rng`"),
        (Peeks, "footprint"),
    ];
    catches(|part| check_generator(part), &faults);
}

#[test]
fn cleaners() {
    let faults = [
        (OneShort, "all columns"),
        (Drifts, "stay constant"),
        (WrongRow, "only majority"),
        (EditsTwice, "twice"),
        (Unseeded, "same seed"),
        (Peeks, "footprint"),
    ];
    catches(|part| check_cleaner(part), &faults);
}

#[test]
fn an_oversampler_that_does_nothing() {
    let found = check_resampler(&Resampler::new(Sound)).unwrap_err();
    assert!(found.to_string().contains("misses its target"), "{found}");
}

#[test]
fn a_result_with_a_changed_original() {
    let (sample, copies) =
        (Awkward::blobs(&[9, 3], 2).sample(), Oversampler::new(Evenly, Duplicate));
    let mut result = resample::<f64>(&copies.into(), &sample, &Target::balanced()).unwrap();
    result.rows[(4, 1)] = result.rows[(4, 1)].next_up();
    let found = check_result(&sample, &[Effect::Grows], &result).unwrap_err();
    assert!(found.to_string().contains("row 4 has changed"), "{found}");
}

#[test]
fn an_oversampler_refuses_broken_parts_by_name() {
    let (sample, sound) =
        (Awkward::blobs(&[9, 3], 2).sample(), Oversampler::new(Evenly, Duplicate));
    let broken: [Oversampler<f64>; _] = [
        sound.clone().policy(OneShort),
        sound.clone().generator(WrongRow),
        sound.cleaner(WrongRow),
    ];
    for oversampler in broken {
        let error = resample(&oversampler.into(), &sample, &Target::balanced()).unwrap_err();
        assert!(matches!(&error, Error::Part { part, .. } if part.ends_with("Fault")), "{error}");
    }
}
