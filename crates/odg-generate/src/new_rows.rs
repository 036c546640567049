use ndarray::Array2;
use odg_core::{Copied, Error, Float, Lineage, Result, Rng, RowId, Seed, parallel};
use odg_core::{Domain, Points, Space};
use odg_scene::Scene;

use crate::{Block, Draw, SampleGenerator};

/// How often a row is drawn again if repairs have left only a copy of a real row.
const REDRAWS: usize = 8;

/// The new rows of one class. Any block of them can be drawn at any time, and comes out the same.
pub struct NewRows<'s, F> {
    minority: Points<'s, F>,
    /// For each minority row, the number of new rows that it and those before it seed.
    ends: Vec<usize>,
    draw: Box<dyn Draw<F> + 's>,
    generator: String,
    copied: Copied,
    classes: &'s [u32],
    domain: Option<&'s dyn Domain<F>>,
    space: &'s Space,
    seed: Seed,
}

impl<'s, F: Float> NewRows<'s, F> {
    /// Each block has its own random stream. Changing this changes every seeded result.
    pub const BLOCK_ROWS: usize = 512;

    /// Prepares `generator` to draw `counts[row]` rows from each minority row.
    pub fn prepare(
        generator: &(impl SampleGenerator<F> + ?Sized),
        scene: &'s Scene<'_, F>,
        counts: &[usize],
    ) -> Result<Self> {
        let minority = scene.minority();
        Error::check_length("counts", minority.len(), counts.len())?;
        let ends = counts.iter().scan(0usize, |total, &count| {
            *total = total.saturating_add(count);
            Some(*total)
        });
        Ok(Self {
            minority,
            ends: ends.collect(),
            draw: generator.prepare(scene, counts)?,
            generator: generator.spec().name,
            copied: generator.copies(),
            classes: scene.classes(),
            domain: scene.domain(),
            space: scene.space(),
            seed: scene.seed("draw"),
        })
    }

    /// The number of new rows.
    pub fn rows(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Writes the rows of one block, and gives the id of each one's parent and partner.
    pub fn draw(
        &self,
        block: usize,
        values: &mut [F],
    ) -> Result<impl Iterator<Item = (RowId, Option<RowId>)>> {
        let first = block.saturating_mul(Self::BLOCK_ROWS);
        let rows = self.rows().saturating_sub(first).min(Self::BLOCK_ROWS);
        Error::check_length("values in the block", rows * self.minority.columns(), values.len())?;
        let mut row = self.ends.partition_point(|&end| end <= first);
        let parent_of = |index: usize| {
            while self.ends[row] <= index {
                row += 1;
            }
            row
        };
        let parents: Vec<usize> = (first..first + rows).map(parent_of).collect();
        let seed = self.seed.child(block as u64);
        let (mut rng, mut repairs) = (seed.rng(), seed.named("repairs").rng());
        let mut partners = self.fill(&parents, values, &mut rng)?;

        let columns = self.minority.columns();
        let mut copies = self.conform(values, &parents, &partners, &mut repairs);
        for _ in 0..REDRAWS {
            if copies.is_empty() {
                break;
            }
            let again = Vec::from_iter(copies.iter().map(|&nth| parents[nth]));
            let mut rows = F::zeros(again.len(), columns)?;
            let others = self.fill(&again, &mut rows, &mut rng)?;
            let still = self.conform(&mut rows, &again, &others, &mut repairs);
            for ((&nth, row), other) in copies.iter().zip(rows.chunks_exact(columns)).zip(others) {
                values[nth * columns..][..columns].copy_from_slice(row);
                partners[nth] = other;
            }
            copies = still.into_iter().map(|at| copies[at]).collect();
        }
        Ok(parents.into_iter().map(|parent| self.minority.id(parent)).zip(partners))
    }

    /// Draws a row from each parent, and gives their partners.
    fn fill(
        &self,
        parents: &[usize],
        values: &mut [F],
        rng: &mut Rng,
    ) -> Result<Vec<Option<RowId>>> {
        let mut partners = vec![None; parents.len()];
        self.draw.fill(Block { parents, values, partners: &mut partners }, rng);
        let ids = self.minority.matrix().rows();
        if !F::all_finite(values) || partners.iter().flatten().any(|&id| id as usize >= ids) {
            let problem = "drew a value that is not finite, or a partner that does not exist";
            return Err(Error::part(&self.generator, problem));
        }
        Ok(partners)
    }

    /// Makes rows valid, and gives the positions of those that are to be drawn again.
    fn conform(
        &self,
        rows: &mut [F],
        parents: &[usize],
        partners: &[Option<RowId>],
        rng: &mut Rng,
    ) -> Vec<usize> {
        let Some(domain) = self.domain else { return Vec::new() };
        let drawn = rows.chunks_exact(self.minority.columns()).zip(parents).zip(partners);
        let lineages = Vec::from_iter(
            drawn.map(|((row, &parent), &partner)| self.lineage(parent, partner, row)),
        );
        let mut copies = domain.conform(rows, &lineages, rng);
        copies.retain(|&nth| nth < parents.len());
        copies
    }

    fn lineage(&self, parent: usize, partner: Option<RowId>, row: &[F]) -> Lineage<'s, F> {
        let class = self.classes[self.minority.id(parent) as usize];
        let (mut template, mut other) = (self.minority.row(parent), self.minority.row(parent));
        if let Some(partner) = partner.filter(|&id| self.classes[id as usize] == class) {
            other = self.minority.matrix().row(partner);
            if self.space.distance(row, other) < self.space.distance(row, template) {
                (template, other) = (other, template);
            }
        }
        Lineage { class, template, other, copied: self.copied }
    }

    pub(crate) fn to_array(&self) -> Result<Array2<F>> {
        let (rows, columns) = (self.rows(), self.minority.columns());
        let mut values = F::zeros(rows, columns)?;
        let blocks = values.chunks_mut(Self::BLOCK_ROWS * columns).enumerate();
        let draw = |(block, values)| self.draw(block, values).map(drop);
        parallel::try_map(blocks, rows * columns * 4, draw)?;
        Array2::from_shape_vec((rows, columns), values)
            .map_err(|_| Error::OutputTooLarge { rows, columns })
    }
}
