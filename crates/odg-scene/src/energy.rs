//! CCR's spheres, which grow until their energy is spent.

use odg_core::{Float, Points, Result};
use odg_neighbors::{Context, Distinct, Hit};

use crate::{Sphere, Spheres};

/// Most spheres hold fewer opponents than this, and are settled by one search.
const FIRST_LOOK: usize = 14;
/// Radii are cut to this normalised length, so that the squares of distances within them stay finite.
const LARGEST_RADIUS: f64 = 1e100;

impl Spheres {
    /// The spheres of [`Reach::energy`](crate::Reach::energy) around `minority`.
    pub fn by_energy<F: Float>(
        minority: Points<'_, F>,
        opponents: Points<'_, F>,
        context: Context<'_, F>,
        energy: f64,
    ) -> Result<Self> {
        let energy = energy.min(LARGEST_RADIUS * context.space.unit());
        let Distinct { firsts, numbers } = Distinct::of(minority);
        let searcher = context.searcher(opponents)?;
        let grow = |centre: usize, hits: &[Hit]| {
            let (radius, inside) = spend(energy, hits);
            let by_id = |hit: &Hit| Hit { row: opponents.id(hit.row as usize), ..*hit };
            Sphere { centre, radius, copies: 0, inside: hits[..inside].iter().map(by_id).collect() }
        };

        let ids = minority.ids(firsts.iter().map(|&first| first as usize));
        let nearest = searcher.nearest_within(
            Points::select(minority.matrix(), &ids)?,
            FIRST_LOOK,
            energy,
        )?;
        let mut distinct: Vec<Sphere> = firsts
            .iter()
            .zip(nearest.iter())
            .map(|(&first, hits)| grow(first as usize, hits))
            .collect();

        // More opponents can only shrink a sphere, so its radius so far bounds the second search.
        let crowded: Vec<&mut Sphere> =
            distinct.iter_mut().filter(|s| s.inside.len() == FIRST_LOOK).collect();
        let ids = minority.ids(crowded.iter().map(|sphere| sphere.centre));
        let radii: Vec<f64> = crowded.iter().map(|sphere| sphere.radius).collect();
        let within = searcher.within(Points::select(minority.matrix(), &ids)?, &radii)?;
        for (sphere, hits) in crowded.into_iter().zip(within.iter()) {
            *sphere = grow(sphere.centre, hits);
        }

        numbers.iter().for_each(|&number| distinct[number].copies += 1);
        Ok(Self {
            radii: numbers.iter().map(|&number| Some(distinct[number].radius)).collect(),
            distinct,
        })
    }
}

/// The radius at which the energy runs out, and how many of the sorted `hits` it took in.
fn spend(energy: f64, hits: &[Hit]) -> (f64, usize) {
    let (mut radius, mut inside) = (energy, 0);
    for hit in hits {
        if hit.distance >= radius {
            break;
        }
        inside += 1;
        // The radius is the running mean of the energy and the distances. Rounding must not let
        // it fall to a distance that it has taken in, or the rows inside would not determine it.
        let mean = radius - (radius - hit.distance) / (inside + 1) as f64;
        radius = mean.max(hit.distance.next_up());
    }
    (radius, inside)
}
