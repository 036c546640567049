use std::sync::Mutex;

use odg_core::{Error, Float, Matrix, Result, RowId, parallel, part};
use odg_scene::{Reach, Scene, Sphere, random_direction};

use crate::exit::exit_time;
use crate::holders::{Bands, Holders};
use crate::summed::{Intruder, intruders};
use crate::{Edits, MajorityCleaner};

/// The push with a guarantee: every opponent ends outside every sphere, as its values are stored.
///
/// The summed push gives only the direction. The row walks along it to the first point that is
/// inside no sphere. With one sphere, that is the move of [`SummedPush`](crate::SummedPush).
#[derive(Debug, Clone, Copy)]
pub struct Push {
    reach: Reach,
}

part!(Push, "push", [reach], |part| part.reach.footprint());

/// Rows stop this share of the radius beyond a surface, so that they are still outside when
/// someone measures with other rounding.
const CLEARANCE: f64 = 1e-11;

impl Push {
    /// Takes the spheres from `reach`.
    pub fn new(reach: Reach) -> Self {
        Self { reach }
    }
}

impl<F: Float> MajorityCleaner<F> for Push {
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        let all = scene.spheres(self.reach)?;
        let (spheres, columns) = (&all.distinct, scene.space().columns());
        let bands = Bands::new(scene, spheres);
        let holders = Holders::new(scene, &bands)?;

        let start = |intruder| Walker::new(scene, spheres, intruder);
        let mut walking: Vec<Walker<F>> = intruders(scene, &all).into_iter().map(start).collect();
        let mut moved = Vec::with_capacity(walking.len());
        while !walking.is_empty() {
            let work = walking.len() * (columns + 16) * 16;
            parallel::try_map(walking.chunks_mut(64), work, |walkers| {
                walkers.iter_mut().try_for_each(|walker| walker.advance(scene, spheres))
            })?;

            let stops: Vec<F> = walking.iter().flat_map(|walker| &walker.values).copied().collect();
            let lists = walking.iter_mut().map(|walker| Mutex::new(&mut walker.holders));
            holders.find(Matrix::new(&stops, columns)?.into(), &Vec::from_iter(lists))?;
            let arrived = walking.extract_if(.., |walker| walker.holders.is_empty());
            moved.extend(arrived.map(|walker| (walker.id, walker.values)));
        }
        moved.sort_unstable_by_key(|(id, _)| *id);
        Ok(Edits { moved, ..Edits::default() })
    }
}

/// A row on its way out. Lengths are normalised.
struct Walker<F> {
    id: RowId,
    direction: Vec<f64>,
    walked: f64,
    /// The next step to take when rounding has put the row back inside. It doubles each time.
    nudge: f64,
    values: Vec<F>,
    /// The spheres that hold `values`.
    holders: Vec<usize>,
}

impl<F: Float> Walker<F> {
    fn new(scene: &Scene<'_, F>, spheres: &[Sphere], intruder: Intruder) -> Self {
        let Intruder { id, spheres: holders, push: mut direction, mut rng } = intruder;
        let space = scene.space();
        let (length, radius) = (space.norm(&direction), spheres[holders[0]].radius / space.unit());
        if length > radius * CLEARANCE {
            direction.iter_mut().for_each(|value| *value /= length);
        } else {
            random_direction(space, &mut rng, &mut direction);
        }
        let nudge = (radius * F::EPSILON).max(f64::MIN_POSITIVE);
        Self { id, direction, walked: 0.0, nudge, values: scene.matrix().row(id).to_vec(), holders }
    }

    /// Walks on until the stored values are outside all the spheres that held them.
    fn advance(&mut self, scene: &Scene<'_, F>, spheres: &[Sphere]) -> Result<()> {
        let (space, origin) = (scene.space(), scene.matrix().row(self.id));
        let holders = || self.holders.iter().map(|&number| &spheres[number]);
        let centre = |sphere: &Sphere| scene.minority().row(sphere.centre);

        let mut start = vec![0.0; space.columns()];
        for sphere in holders() {
            space.offset(centre(sphere), origin, &mut start);
            let radius = sphere.radius / space.unit() * (1.0 + CLEARANCE);
            self.walked =
                self.walked.max(exit_time(space.metric(), &start, &self.direction, radius));
        }
        while self.walked.is_finite() {
            space.displace(origin, &self.direction, self.walked, &mut self.values);
            if holders().all(|sphere| space.distance(&self.values, centre(sphere)) >= sphere.radius)
            {
                self.holders.clear();
                return Ok(());
            }
            self.walked += self.nudge;
            self.nudge *= 2.0;
        }
        Err(Error::part(
            "push",
            format!("row {} cannot leave the spheres without overflowing", self.id),
        ))
    }
}
