//! One class's round of oversampling, which is the same for every method.

use odg_clean::Edits;
use odg_cluster::Role;
use odg_core::{Error, Float, Result, RowId, parallel};
use odg_generate::NewRows;
use odg_scene::Scene;

use crate::clearance::{Clearance, Cleared, is_no_way_out};
use crate::{Draft, NewRow, Oversampler, RoundReport, SphereSet};

/// A round that is ready to draw.
pub(crate) struct Round<'s, F> {
    pub class: u32,
    pub rows: NewRows<'s, F>,
}

/// What a round changes and reports, apart from its new rows.
pub(crate) struct Outcome<F> {
    class: u32,
    edits: Edits<F>,
    spheres: Vec<SphereSet<F>>,
    roles: Vec<(RowId, Role)>,
    cleared: Option<Cleared<F>>,
    report: RoundReport,
}

impl<F: Float> Oversampler<F> {
    /// Allocates, cleans and prepares to draw. The scene clusters when a part first asks.
    pub(crate) fn round<'s>(
        &self,
        scene: &'s Scene<'_, F>,
        class: u32,
        budget: usize,
    ) -> Result<(Round<'s, F>, Outcome<F>)> {
        let minority = scene.minority();
        let counts = self.policy.allocate(scene, budget)?;
        let total = counts.iter().copied().fold(0, usize::saturating_add);
        if counts.len() != minority.len() || total != budget {
            let (given, rows) = (counts.len(), minority.len());
            let problem = format!(
                "gave {given} counts that sum to {total}, for {rows} rows and a budget of {budget}"
            );
            return Err(Error::part(self.policy.spec().name, problem));
        }

        let edits = self.cleaner.clean(scene)?;
        let mut edited = edits.moved.iter().map(|(id, _)| id).chain(&edits.removed);
        if edited.any(|&id| !scene.is_majority(id))
            || !edits.moved.iter().all(|(_, row)| F::all_finite(row))
        {
            let problem =
                "edited a row that is no majority row, or gave one a value that is not finite";
            return Err(Error::part(self.cleaner.spec().name, problem));
        }
        let cleared = |reach| Cleared::new(scene, class, reach, &edits);
        let cleared = self.cleaner.clears().map(cleared).transpose()?;

        let rows = NewRows::prepare(&*self.generator, scene, &counts)?;
        let mut report = RoundReport::from(scene.notes());
        // The clearance reports these rows once, when no later round can free them.
        report.fallbacks.retain(|fallback| cleared.is_none() || !is_no_way_out(fallback));
        let mut roles = Vec::new();
        if let Some(clustering) = scene.clustering_used() {
            roles.extend((0..).zip(clustering.roles()).map(|(at, &role)| (minority.id(at), role)));
            report.clusters = Some(clustering.clusters().len());
            report.roles = Some(roles.iter().map(|&(_, role)| (role, 1)).collect());
            report.drawn = Some(roles.iter().map(|&(_, role)| role).zip(counts).collect());
        }
        let used = scene.spheres_used();
        let spheres = used.iter().map(|spheres| SphereSet::new(scene, class, spheres)).collect();
        Ok((Round { class, rows }, Outcome { class, edits, spheres, roles, cleared, report }))
    }
}

impl<F: Float> Round<'_, F> {
    /// Fills `values` and `new` in parallel with the blocks from number `first` on, and calls
    /// `advance` after each block.
    pub fn draw_all(
        &self,
        first: usize,
        values: &mut [F],
        new: &mut [NewRow],
        advance: impl Fn(usize) -> Result<()> + Sync,
    ) -> Result<()> {
        let (work, columns) = (values.len() * 4, (values.len() / new.len().max(1)).max(1));
        let rows = NewRows::<F>::BLOCK_ROWS;
        let blocks = values.chunks_mut(rows * columns).zip(new.chunks_mut(rows));
        let draw = |(block, (values, new)): (usize, (&mut [F], &mut [NewRow]))| {
            advance(new.len())?;
            for (new, (parent, partner)) in new.iter_mut().zip(self.rows.draw(block, values)?) {
                *new = NewRow { class: self.class, parent, partner };
            }
            Ok(())
        };
        parallel::try_map((first..).zip(blocks), work, draw).map(drop)
    }
}

impl<F: Float> Outcome<F> {
    pub fn record(self, draft: &mut Draft<'_, F>, clearance: &mut Clearance<F>) -> Result<()> {
        draft.report(self.class as usize, self.report);
        self.spheres.into_iter().for_each(|spheres| draft.add_spheres(spheres));
        draft.add_roles(self.roles);
        clearance.extend(self.cleared);
        draft.edit(self.edits)
    }
}
