//! CCR's spheres, which grow until their energy is spent.

use odg_core::parallel::Flags;
use odg_core::{Float, Points, Result, RowId};
use odg_neighbors::{Context, Distinct, Hit, reduce_hits};

use crate::{Sphere, Spheres};

/// Most spheres hold fewer majority rows than this, so one k-NN search finds their radius.
const INITIAL_K: usize = 14;
/// Radii are capped at this normalised length, so that squared distances within them stay finite.
const LARGEST_RADIUS: f64 = 1e100;

impl Spheres {
    /// The spheres of [`Reach::energy`](crate::Reach::energy) around `minority`.
    pub fn by_energy<F: Float>(
        minority: Points<'_, F>,
        majority: Points<'_, F>,
        context: Context<'_, F>,
        energy: f64,
    ) -> Result<Self> {
        let energy = energy.min(LARGEST_RADIUS * context.space.unit());
        let Distinct { firsts, numbers } = Distinct::of(minority);
        let searcher = context.searcher(majority)?;
        let enclosed = Flags::new(majority.len());
        // `hits` are the nearest majority rows. All others are `beyond` or further away.
        let grow = |hits: &[Hit], beyond: f64| {
            let (radius, inside) = spend(energy, hits);
            if radius <= beyond {
                hits[..inside].iter().for_each(|hit| enclosed.set(hit.row as usize));
            }
            Growth { radius, searched: beyond }
        };

        let ids = minority.ids(firsts.iter().map(|&first| first as usize));
        let centres = Points::select(minority.matrix(), &ids)?;
        let beyond = |hits: &[Hit]| hits.get(INITIAL_K - 1).map_or(energy, |hit| hit.distance);
        let nearest = searcher.nearest_within(centres, INITIAL_K, energy)?;
        let mut growths = Vec::from_iter(nearest.iter().map(|hits| grow(hits, beyond(hits))));
        drop(nearest);

        loop {
            let open = (0..growths.len()).filter(|&at| growths[at].radius > growths[at].searched);
            let (open, reaches): (Vec<_>, Vec<_>) =
                open.map(|at| (at, growths[at].reach())).unzip();
            if open.is_empty() {
                break;
            }
            let search = |batch: &[usize], visit: &(dyn Fn(usize, Hit) + Sync)| {
                let ids = centres.ids(batch.iter().map(|&nth| open[nth]));
                let reaches = Vec::from_iter(batch.iter().map(|&nth| reaches[nth]));
                searcher.visit_within(Points::select(minority.matrix(), &ids)?, &reaches, visit)
            };
            let grown = reduce_hits(open.len(), search, |nth, mut hits| {
                hits.sort_unstable_by_key(|hit| hit.distance.to_bits());
                Ok(grow(&hits, reaches[nth]))
            })?;
            open.into_iter().zip(grown).for_each(|(at, growth)| growths[at] = growth);
        }

        let sphere = |(&first, growth): (&RowId, Growth)| Sphere {
            centre: first as usize,
            radius: growth.radius,
            copies: 0,
        };
        let mut distinct = Vec::from_iter(firsts.iter().zip(growths).map(sphere));
        let mut enclosed = majority.ids(enclosed.positions());
        enclosed.sort_unstable();
        numbers.iter().for_each(|&number| distinct[number].copies += 1);
        let radii = numbers.iter().map(|&number| Some(distinct[number].radius)).collect();
        Ok(Self { radii, distinct, enclosed })
    }
}

/// A sphere's radius given the majority rows within `searched`. Further rows can only shrink it.
struct Growth {
    radius: f64,
    searched: f64,
}

impl Growth {
    /// How far to search next. In a dense region the radius so far may be far too large.
    fn reach(&self) -> f64 {
        (2.0 * self.searched).max(self.radius / 32.0).max(f64::MIN_POSITIVE).min(self.radius)
    }
}

/// The radius at which the energy runs out, and how many of the sorted `hits` are inside it.
fn spend(energy: f64, hits: &[Hit]) -> (f64, usize) {
    let (mut radius, mut inside) = (energy, 0);
    for hit in hits {
        if hit.distance >= radius {
            break;
        }
        inside += 1;
        // The radius is the running mean of the energy and the distances. Rounding must not let it
        // fall to a counted row's distance, as that row would then no longer be inside.
        let mean = radius - (radius - hit.distance) / (inside + 1) as f64;
        radius = mean.max(hit.distance.next_up());
    }
    (radius, inside)
}
