//! Generators that draw on the segment between two rows.

use odg_core::{Fallback, Float, Footprint, Matrix, Points, Result, Rng, RowId, part};
use odg_scene::Scene;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::{Prepared, SampleGenerator, by_row, seeding};

odg_core::choice! {
    /// Where a row's nearest rows are looked for.
    pub enum Among {
        /// In its class.
        Minority = "minority",
        /// In its cluster. Noise rows look in their class.
        Cluster = "cluster",
        /// In all classes.
        All = "all",
    }
}

part! {
    /// Between the parent and a near row.
    ///
    /// This is SMOTE's generator. The point is uniform on the segment.
    #[part("segment", footprint = |part| {
        if part.among == Among::All { Footprint::nearest(part.k) } else { Footprint::NOTHING }
    })]
    pub struct Segment {
        /// The number of nearest rows to draw towards.
        k: usize = 5 => AtLeast(1),
        /// Where those rows are looked for.
        among: Among = Among::Minority,
        /// How much of the way to a majority row a draw may go.
        ///
        /// Below 1, each such draw first takes a limit of its own, uniformly up to this one.
        /// Borderline-SMOTE 2 takes 0.5.
        opponent_step: f64 = 1.0 => Between(0.0, 1.0),
    }
}

impl Segment {
    /// Draws towards one of the parent's `k` nearest rows, which are looked for as `among` says.
    pub fn new(k: usize, among: Among) -> Result<Self> {
        Self::default().among(among).k(k)
    }

    /// The ids of the rows that each seeding row may draw towards.
    fn partners<F: Float>(
        &self,
        scene: &Scene<'_, F>,
        counts: &[usize],
    ) -> Result<Vec<Vec<RowId>>> {
        let (minority, mut rows) = (scene.minority(), seeding(counts));
        let mut partners = vec![Vec::new(); minority.len()];
        let mut record = |rows: &[usize], lists: odg_scene::Lists, among: Points<'_, F>| {
            for (&row, hits) in rows.iter().zip(lists.iter()) {
                partners[row] = among.ids(hits.iter().map(|hit| hit.row as usize));
            }
        };
        if self.among == Among::Cluster {
            let clustering = scene.clustering()?;
            let is_used = |members: &&Vec<usize>| members.iter().any(|&row| counts[row] > 0);
            for members in clustering.clusters().iter().filter(is_used) {
                let ids = minority.ids(members.iter().copied());
                let points = Points::select(scene.matrix(), &ids)?;
                scene.note_if_lowered(self.k, members.len());
                let lists = scene.context().searcher(points)?.nearest_others(points, self.k)?;
                record(members, lists, points);
            }
            rows.retain(|&row| clustering.labels()[row].is_none());
        }
        if self.among == Among::All {
            record(&rows, scene.neighbors_in_all(&rows, self.k)?, scene.all_rows());
        } else if !rows.is_empty() {
            record(&rows, scene.neighbors_of(&rows, self.k)?, minority);
        }
        Ok(partners)
    }
}

impl<F: Float> SampleGenerator<F> for Segment {
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, counts: &[usize]) -> Result<Prepared<'s, F>> {
        let partners = self.partners(scene, counts)?;
        if partners.iter().zip(counts).any(|(partners, &count)| partners.is_empty() && count > 0) {
            scene.fall_back(Fallback::CopiedRow);
        }
        let (minority, opponent_step) = (scene.minority(), self.opponent_step);
        Ok(by_row(move |parent, rng, values| {
            let partner = partners[parent].choose(rng).copied();
            let is_cut_short =
                opponent_step < 1.0 && partner.is_some_and(|id| scene.is_majority(id));
            let step = if is_cut_short { opponent_step * rng.random::<f64>() } else { 1.0 };
            between(minority.matrix(), minority.id(parent), partner, step, rng, values)
        }))
    }
}

part! {
    /// Between the parent and any row of its cluster.
    ///
    /// This is ProWSyn's generator. Noise rows pair with each other.
    #[part("cluster-segment", footprint = |_| Footprint::NOTHING)]
    pub struct ClusterSegment;
}

impl<F: Float> SampleGenerator<F> for ClusterSegment {
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, counts: &[usize]) -> Result<Prepared<'s, F>> {
        let (minority, clustering) = (scene.minority(), scene.clustering()?);
        let noise = clustering.rows_with(odg_scene::Role::Noise);
        let cluster_of =
            move |row: usize| clustering.labels()[row].map(|label| &clustering.clusters()[label]);
        if seeding(counts).into_iter().any(|row| cluster_of(row).unwrap_or(&noise).len() == 1) {
            scene.fall_back(Fallback::CopiedRow);
        }
        Ok(by_row(move |parent, rng, values| {
            // If the parent is picked, the last member replaces it, so all others are as likely.
            let others = cluster_of(parent).unwrap_or(&noise).split_last();
            let partner = others.and_then(|(&last, others)| {
                others.choose(rng).map(|&row| minority.id(if row == parent { last } else { row }))
            });
            between(minority.matrix(), minority.id(parent), partner, 1.0, rng, values)
        }))
    }
}

#[inline(always)]
pub(crate) fn between<F: Float>(
    matrix: Matrix<'_, F>,
    parent: RowId,
    partner: Option<RowId>,
    longest_step: f64,
    rng: &mut Rng,
    values: &mut [F],
) -> Option<RowId> {
    let step = longest_step * rng.random::<f64>();
    let ends = matrix.row(parent).iter().zip(matrix.row(partner.unwrap_or(parent)));
    for (out, (from, to)) in values.iter_mut().zip(ends) {
        *out = F::from_f64(from.to_f64() + step * (to.to_f64() - from.to_f64()));
    }
    partner
}
