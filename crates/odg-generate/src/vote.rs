//! SMOTE-NC and SMOTE-N (Chawla, Bowyer, Hall and Kegelmeyer, 2002), whose new rows take the
//! categories that are most frequent around their parents.

use std::cmp::Reverse;
use std::f64::consts::SQRT_2;

use odg_core::{
    Attribute, Copied, Float, Footprint, Matrix, Points, Ranges, Result, Scaling, Space, part,
};
use odg_scene::{CachedIndex, Context, Scene};
use rand::seq::IndexedRandom;

use crate::segment::between;
use crate::value_difference::{ValueDifference, levels};
use crate::{Prepared, SampleGenerator, by_row, note_if_alone, seeding};

part! {
    /// Numbers between the parent and a near row; categories by the neighbours' vote.
    ///
    /// This is SMOTE-NC's generator. A differing category counts in distances as much as the median
    /// standard deviation of the class's numeric columns. With no categories it is
    /// [`Segment`](crate::Segment).
    #[part("voted-segment", footprint = |_| Footprint::NOTHING)]
    pub struct VotedSegment {
        /// The number of nearest minority rows that vote, and are drawn towards.
        k: usize = 5 => AtLeast(1),
    }
}

impl<F: Float> SampleGenerator<F> for VotedSegment {
    fn copies(&self) -> Copied {
        Copied::Categories
    }

    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, counts: &[usize]) -> Result<Prepared<'s, F>> {
        let minority = scene.minority();
        let partners = nearest(scene, weigh_categories(scene), counts, self.k)?;
        let voters = |parent: usize| partners[parent].clone();
        let votes = Votes::count(scene, counts, |attribute| attribute.is_nominal, voters);
        Ok(by_row(move |parent, rng, values| {
            let partner = partners[parent].choose(rng).map(|&row| minority.id(row));
            between(minority.matrix(), minority.id(parent), partner, 1.0, rng, values);
            votes.write(minority, parent, values);
            partner
        }))
    }
}

part! {
    /// Every column by a vote of the parent and its neighbours.
    ///
    /// This is SMOTE-N's generator. It takes each distinct value for a category, and finds
    /// neighbours by the value difference metric.
    #[part("voted")]
    pub struct Voted {
        /// The number of nearest minority rows that vote with the parent.
        k: usize = 5 => AtLeast(1),
    }
}

impl<F: Float> SampleGenerator<F> for Voted {
    fn copies(&self) -> Copied {
        Copied::Everything
    }

    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, counts: &[usize]) -> Result<Prepared<'s, F>> {
        let points = scene.shared(|| Ok(ValueDifference::new(scene)))?.points(scene.minority())?;
        let neighbors = nearest(scene, points, counts, self.k)?;
        let voters = |parent: usize| [&[parent], &neighbors[parent][..]].concat();
        let (minority, votes) = (scene.minority(), Votes::count(scene, counts, |_| true, voters));
        Ok(by_row(move |parent, _, values| {
            votes.write(minority, parent, values);
            None
        }))
    }
}

/// The minority rows, with their categories weighted as in SMOTE-NC, and their ranges.
fn weigh_categories<F: Float>(scene: &Scene<'_, F>) -> (Vec<F>, Ranges) {
    let (minority, mut ranges) = (scene.minority(), scene.space().ranges().clone());
    let (low, widths) = (ranges.low(), Vec::from_iter(ranges.widths()));
    let columns = |nominal: bool| {
        let attributes = scene.attributes().iter().filter(move |of| of.is_nominal == nominal);
        attributes.flat_map(|attribute| attribute.columns.clone())
    };
    let deviation = |column: usize| {
        let (width, rows) = (widths[column].max(f64::MIN_POSITIVE), minority.len() as f64);
        let cells = || minority.iter().map(|row| (row[column].to_f64() - low[column]) / width);
        let mean = cells().sum::<f64>() / rows;
        let variance = cells().map(|cell| (cell - mean).powi(2)).sum::<f64>() / rows;
        variance.sqrt() * if scene.space().scaling() == Scaling::MinMax { 1.0 } else { width }
    };
    // Two one-hot categories lie √2 apart.
    let weight = median(columns(false).map(deviation).collect()).unwrap_or(1.0) / SQRT_2;
    let nominal = Vec::from_iter(columns(true).filter(|&column| widths[column] > 0.0));
    let mut values = Vec::with_capacity(minority.len() * widths.len());
    minority.iter().for_each(|row| values.extend_from_slice(row));
    for row in values.chunks_exact_mut(widths.len()) {
        nominal.iter().for_each(|&at| row[at] = F::from_f64(row[at].to_f64() * weight));
        ranges.include(row);
    }
    (values, ranges)
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}

/// Each seeding row's `k` nearest minority rows, with `values` as the minority's coordinates.
fn nearest<F: Float>(
    scene: &Scene<'_, F>,
    (values, ranges): (Vec<F>, Ranges),
    counts: &[usize],
    k: usize,
) -> Result<Vec<Vec<usize>>> {
    scene.note_if_lowered(k, counts.len());
    note_if_alone(scene);
    let space = Space::new(&ranges, scene.space().scaling(), scene.space().metric());
    let (points, rows) = (Matrix::new(&values, space.columns())?.into(), seeding(counts));
    let index = CachedIndex::new(points, Context { space: &space, ..scene.context() });
    let mut nearest = vec![Vec::new(); counts.len()];
    for (&row, hits) in rows.iter().zip(index.neighbors_of(&rows, k)?.iter()) {
        nearest[row] = hits.iter().map(|hit| hit.row as usize).collect();
    }
    Ok(nearest)
}

/// For each attribute that is voted on, the minority row whose value wins around each parent.
struct Votes<'s>(Vec<(&'s Attribute, Vec<u32>)>);

impl<'s> Votes<'s> {
    /// Of equally frequent values, that of the first voter wins. With no voter, the parent's does.
    fn count<F: Float>(
        scene: &'s Scene<'_, F>,
        counts: &[usize],
        is_voted_on: fn(&Attribute) -> bool,
        voters: impl Fn(usize) -> Vec<usize>,
    ) -> Self {
        let (minority, parents) = (scene.minority(), seeding(counts));
        let voters = Vec::from_iter(parents.iter().map(|&parent| voters(parent)));
        let voted = Vec::from_iter(scene.attributes().iter().filter(|of| is_voted_on(of)));
        let levels = levels(minority, &voted);
        let (voted, work) =
            (voted.into_iter().zip(levels), 8 * minority.len() * minority.columns());
        let votes = odg_core::parallel::map(voted, work, |(attribute, levels)| {
            let (mut tally, mut winners) = (vec![0u32; levels.len()], vec![0; levels.len()]);
            for (&parent, voters) in parents.iter().zip(&voters) {
                voters.iter().for_each(|&row| tally[levels[row] as usize] += 1);
                let winner = voters.iter().min_by_key(|&&row| Reverse(tally[levels[row] as usize]));
                voters.iter().for_each(|&row| tally[levels[row] as usize] = 0);
                winners[parent] = *winner.unwrap_or(&parent) as u32;
            }
            (attribute, winners)
        });
        Self(votes)
    }

    fn write<F: Float>(&self, minority: Points<'_, F>, parent: usize, values: &mut [F]) {
        for (Attribute { columns, .. }, winners) in &self.0 {
            let winner = minority.row(winners[parent] as usize);
            values[columns.clone()].copy_from_slice(&winner[columns.clone()]);
        }
    }
}
