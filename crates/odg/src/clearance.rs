//! Keeping a cleaner's promise to the end of a run, and counting the rows for which it fails.

use std::collections::{BTreeMap, BTreeSet};

use odg_clean::{Edits, Obstacles};
use odg_core::{Fallback, Float, Matrix, Result, RowId, Seed};
use odg_neighbors::Context;
use odg_scene::{Reach, Scene, Sphere};

use crate::{Draft, RoundReport, SphereSet};

/// The spheres that one round's cleaner has emptied.
pub(crate) struct Cleared<F> {
    spheres: SphereSet<F>,
    moves: Vec<(RowId, Move<F>)>,
    /// The rows that were inside and did not move.
    unmoved: Vec<RowId>,
    /// Whether that is because they have no valid way out.
    are_stuck: bool,
}

struct Move<F> {
    class: u32,
    from: Vec<F>,
    to: Vec<F>,
}

impl<F: Float> Cleared<F> {
    pub fn new(scene: &Scene<'_, F>, class: u32, reach: Reach, edits: &Edits<F>) -> Result<Self> {
        let all = scene.spheres(reach)?;
        let distinct = all.distinct.iter().map(|sphere| (sphere.centre, sphere.radius));
        let trace = |(id, to): &(RowId, Vec<F>)| {
            let (class, from) = (scene.classes()[*id as usize], scene.matrix().row(*id).to_vec());
            (*id, Move { class, from, to: to.clone() })
        };
        let mut moves = Vec::from_iter(edits.moved.iter().map(trace));
        moves.sort_by_key(|(id, _)| *id);
        let mut unmoved = all.enclosed.clone();
        unmoved.retain(|id| moves.binary_search_by_key(id, |(moved, _)| *moved).is_err());
        let are_stuck = scene.notes().fallbacks.iter().any(is_no_way_out);
        Ok(Self { spheres: SphereSet::around(scene, class, distinct), moves, unmoved, are_stuck })
    }
}

pub(crate) fn is_no_way_out(fallback: &Fallback) -> bool {
    matches!(fallback, Fallback::NoWayOut { .. })
}

/// The spheres that the rounds of one step have emptied.
pub(crate) struct Clearance<F> {
    pub spheres: Vec<SphereSet<F>>,
    /// The only rows that can be inside them, or `None` if any can.
    pub suspects: Option<Vec<RowId>>,
    /// The rows that have found no valid way out so far.
    stuck: BTreeSet<RowId>,
    /// Each moved row, from where it was before the step.
    moves: BTreeMap<RowId, Move<F>>,
}

impl<F: Float> Clearance<F> {
    pub fn new() -> Self {
        Self {
            spheres: Vec::new(),
            suspects: Some(Vec::new()),
            stuck: BTreeSet::new(),
            moves: BTreeMap::new(),
        }
    }

    pub fn extend(&mut self, round: Option<Cleared<F>>) {
        let Some(Cleared { spheres, moves, unmoved, are_stuck }) = round else { return };
        self.spheres.push(spheres);
        self.stuck.extend(unmoved.iter().filter(|_| are_stuck));
        self.suspect(unmoved);
        for (id, next) in moves {
            let from = self.moves.remove(&id).map_or(next.from, |earlier| earlier.from);
            self.moves.insert(id, Move { from, ..next });
        }
    }

    pub fn suspect(&mut self, rows: impl IntoIterator<Item = RowId>) {
        if let Some(suspects) = &mut self.suspects {
            suspects.extend(rows);
        }
    }

    /// Ends the step. One round may have moved a row into the spheres of another, so each moved row
    /// walks on until it is outside those of all other classes. One that cannot goes back.
    pub fn close(
        mut self,
        draft: &mut Draft<'_, F>,
        context: Context<'_, F>,
        seed: Seed,
    ) -> Result<()> {
        let (ids, moves): (Vec<_>, Vec<_>) = std::mem::take(&mut self.moves).into_iter().unzip();
        if self.spheres.len() > 1 && !moves.is_empty() {
            let ends = self.walk_on(&moves, draft, context, seed)?;
            let mut moved = Vec::new();
            for ((id, Move { from, to, .. }), end) in ids.into_iter().zip(moves).zip(ends) {
                self.stuck.remove(&id);
                if end.is_none() {
                    self.stuck.insert(id);
                    self.suspect([id]);
                }
                moved.extend(Some((id, end.unwrap_or(from))).filter(|(_, end)| *end != to));
            }
            draft.edit(Edits { moved, ..Edits::default() })?;
        }
        let mut stuck = BTreeMap::<u32, usize>::new();
        let classes = self.stuck.iter().filter_map(|&id| draft.input_classes().get(id as usize));
        classes.for_each(|&class| *stuck.entry(class).or_default() += 1);
        for (class, rows) in stuck {
            let fallbacks = vec![Fallback::NoWayOut { rows }];
            draft.report(class as usize, RoundReport { fallbacks, ..RoundReport::default() });
        }
        draft.add_clearance(self);
        Ok(())
    }

    fn walk_on(
        &self,
        moves: &[Move<F>],
        draft: &Draft<'_, F>,
        context: Context<'_, F>,
        seed: Seed,
    ) -> Result<Vec<Option<Vec<F>>>> {
        let (mut centres, mut spheres, mut classes) = (Vec::new(), Vec::new(), Vec::new());
        for set in &self.spheres {
            centres.extend_from_slice(&set.centres);
            let sphere = |(centre, &radius)| Sphere { centre, radius, copies: 1 };
            spheres.extend((classes.len()..).zip(&set.radii).map(sphere));
            classes.resize(spheres.len(), set.class);
        }
        let rows = Vec::from_iter(moves.iter().flat_map(|row| &row.to).copied());
        let matrix = |values| Matrix::new(values, context.space.columns());
        let (centres, seed) = (matrix(&centres)?.into(), seed.named("clearance"));
        Obstacles::new(centres, &spheres, context, draft.domain(), seed)?
            .walk_out(matrix(&rows)?.into(), |row, sphere| moves[row].class != classes[sphere])
    }
}
