//! The driver: one class's round, the same for every method.

use odg_clean::Edits;
use odg_cluster::Role;
use odg_core::{Error, Float, Points, Result, RowId, Seed, parallel};
use odg_generate::{Block, Draw};
use odg_scene::Scene;

use crate::{Draft, NewRow, Oversampler, RoundReport, SphereSet};

/// Each block of new rows has its own random stream. Changing this changes every seeded result.
pub(crate) const BLOCK_ROWS: usize = 512;

/// A round that is ready to draw any of its blocks.
pub(crate) struct Round<'s, F> {
    pub class: u32,
    pub budget: usize,
    minority: Points<'s, F>,
    /// For each minority row, the number of new rows that it and those before it seed.
    ends: Vec<usize>,
    draw: Box<dyn Draw<F> + 's>,
    generator: String,
    seed: Seed,
}

/// What a round changes and reports, apart from its new rows.
pub(crate) struct Outcome<F> {
    class: u32,
    edits: Edits<F>,
    spheres: Vec<SphereSet<F>>,
    roles: Vec<(RowId, Role)>,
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
        let mut total = 0usize;
        let ends: Vec<usize> = counts
            .iter()
            .map(|&count| {
                total = total.saturating_add(count);
                total
            })
            .collect();
        if counts.len() != minority.len() || total != budget {
            let problem = format!(
                "gave {} counts that sum to {total}, for {} rows and a budget of {budget}",
                counts.len(),
                minority.len()
            );
            return Err(Error::part(self.policy.spec().name, problem));
        }

        let edits = self.cleaner.clean(scene)?;
        let mut edited = edits.moved.iter().map(|(id, _)| id).chain(&edits.removed);
        if edited.any(|&id| !scene.is_majority(id))
            || !edits.moved.iter().all(|(_, row)| is_finite(row))
        {
            let problem =
                "edited a row that is no majority row, or gave one a value that is not finite";
            return Err(Error::part(self.cleaner.spec().name, problem));
        }

        let draw = self.generator.prepare(scene, &counts)?;
        let mut report = RoundReport::from(scene.notes());
        let mut roles = Vec::new();
        if let Some(clustering) = scene.clustering_used() {
            roles.extend(
                minority.ids(0..minority.len()).into_iter().zip(clustering.roles().iter().copied()),
            );
            report.clusters = Some(clustering.clusters().len());
            report.roles = Some(roles.iter().map(|&(_, role)| (role, 1)).collect());
            report.drawn = Some(roles.iter().map(|&(_, role)| role).zip(counts).collect());
        }
        let spheres = scene
            .spheres_used()
            .iter()
            .map(|spheres| SphereSet::new(scene, class, spheres))
            .collect();
        let (generator, seed) = (self.generator.spec().name, scene.seed("draw"));
        Ok((
            Round { class, budget, minority, ends, draw, generator, seed },
            Outcome { class, edits, spheres, roles, report },
        ))
    }
}

impl<F: Float> Round<'_, F> {
    /// Draws one block. `new` has its length: [`BLOCK_ROWS`], or less for the last.
    pub fn draw_block(&self, block: usize, values: &mut [F], new: &mut [NewRow]) -> Result<()> {
        let first = block * BLOCK_ROWS;
        let mut row = self.ends.partition_point(|&end| end <= first);
        let parent_of = |index: usize| {
            while self.ends[row] <= index {
                row += 1;
            }
            row
        };
        let parents: Vec<usize> = (first..first + new.len()).map(parent_of).collect();
        let mut partners = vec![None; new.len()];
        let mut rng = self.seed.child(block as u64).rng();
        self.draw.fill(Block { parents: &parents, values, partners: &mut partners }, &mut rng);

        let rows = self.minority.matrix().rows();
        if !is_finite(values) || partners.iter().flatten().any(|&id| id as usize >= rows) {
            return Err(Error::part(
                &self.generator,
                "drew a value that is not finite, or a partner that does not exist",
            ));
        }
        for ((new, parent), partner) in new.iter_mut().zip(parents).zip(partners) {
            *new = NewRow { class: self.class, parent: self.minority.id(parent), partner };
        }
        Ok(())
    }

    /// Draws all blocks in place, on all threads, and tells `advance` of each.
    pub fn draw_all(
        &self,
        values: &mut [F],
        new: &mut [NewRow],
        advance: impl Fn(usize) -> Result<()> + Sync,
    ) -> Result<()> {
        let (work, columns) = (values.len() * 4, self.minority.columns());
        let blocks = values.chunks_mut(BLOCK_ROWS * columns).zip(new.chunks_mut(BLOCK_ROWS));
        let draw = |(block, (values, new)): (usize, (&mut [F], &mut [NewRow]))| {
            advance(new.len())?;
            self.draw_block(block, values, new)
        };
        parallel::try_map(blocks.enumerate(), work, draw).map(drop)
    }
}

impl<F: Float> Outcome<F> {
    pub fn record(self, draft: &mut Draft<'_, F>) -> Result<()> {
        draft.report(self.class as usize, self.report);
        self.spheres.into_iter().for_each(|spheres| draft.add_spheres(spheres));
        draft.add_roles(self.roles);
        draft.edit(self.edits)
    }
}

fn is_finite<F: Float>(values: &[F]) -> bool {
    // Without an early exit the loop vectorises.
    values.iter().fold(true, |all, value| all & value.is_finite())
}
