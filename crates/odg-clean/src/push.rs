use std::sync::Mutex;

use odg_core::parallel::lock;
use odg_core::{Error, Float, Matrix, Result, RowId, part};
use odg_scene::{Reach, Scene, Sphere, random_direction};

use crate::containing::{Bands, ContainingSpheres};
use crate::exit::exit_time;
use crate::summed::{EnclosedRow, map_enclosed};
use crate::{Edits, MajorityCleaner};

part! {
    /// Moves majority rows until they are outside every sphere.
    ///
    /// The summed push gives only the direction. The row walks along it to the first point that is
    /// inside no sphere, as its values are stored. With one sphere, that is the move of
    /// [`SummedPush`](crate::SummedPush).
    #[part("push", new, footprint = |part| part.reach.footprint())]
    pub struct Push {
        /// Which rows have spheres, and how large they are.
        reach: Reach = Reach::NEIGHBOR,
    }
}

/// Rows stop this fraction of the radius beyond a sphere's surface, so that they are still outside
/// when the distance is computed with different rounding.
const CLEARANCE: f64 = 1e-11;

impl<F: Float> MajorityCleaner<F> for Push {
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        let all = scene.spheres(self.reach)?;
        let (spheres, columns) = (&all.distinct, scene.space().columns());
        let bands = Bands::new(scene, spheres);
        let containing = ContainingSpheres::new(scene, &bands)?;

        let mut walking = map_enclosed(scene, &all, &containing, |enclosed| {
            let inside = enclosed.spheres;
            let mut walker = Walker::new(scene, spheres, enclosed);
            walker.advance(scene, spheres, inside).map(|()| walker)
        })?;
        let mut moved = Vec::with_capacity(walking.len());
        while !walking.is_empty() {
            let stops: Vec<F> = walking.iter().flat_map(|walker| &walker.values).copied().collect();
            let walkers = Vec::from_iter(walking.iter_mut().map(Mutex::new));
            let advance = |nth: usize, inside: &[_]| match inside {
                [] => Ok(true),
                _ => lock(&walkers[nth]).advance(scene, spheres, inside).map(|()| false),
            };
            let have_arrived = containing.map(Matrix::new(&stops, columns)?.into(), advance)?;
            let mut have_arrived = have_arrived.into_iter();
            let arrived = walking.extract_if(.., |_| have_arrived.next() == Some(true));
            moved.extend(arrived.map(|walker| (walker.id, walker.values)));
        }
        moved.sort_unstable_by_key(|(id, _)| *id);
        Ok(Edits { moved, ..Edits::default() })
    }
}

/// A row that is being pushed out of the spheres along a ray. Lengths are normalised.
struct Walker<F> {
    id: RowId,
    direction: Vec<f64>,
    walked: f64,
    /// The next step to take when rounding has put the row back inside. It doubles each time.
    nudge: f64,
    values: Vec<F>,
}

impl<F: Float> Walker<F> {
    fn new(scene: &Scene<'_, F>, spheres: &[Sphere], enclosed: EnclosedRow<'_>) -> Self {
        let EnclosedRow { id, spheres: containing, push: mut direction, mut rng } = enclosed;
        let space = scene.space();
        let first = containing.first().map_or(0.0, |&first| spheres[first as usize].radius);
        let (length, radius) = (space.norm(&direction), first / space.unit());
        if length > radius * CLEARANCE {
            direction.iter_mut().for_each(|value| *value /= length);
        } else {
            random_direction(space, &mut rng, &mut direction);
        }
        let nudge = (radius * F::EPSILON).max(f64::MIN_POSITIVE);
        Self { id, direction, walked: 0.0, nudge, values: scene.matrix().row(id).to_vec() }
    }

    /// Moves the row along its ray until its stored values are outside all the `inside` spheres.
    fn advance(&mut self, scene: &Scene<'_, F>, spheres: &[Sphere], inside: &[u32]) -> Result<()> {
        let (space, origin) = (scene.space(), scene.matrix().row(self.id));
        let containing = || inside.iter().map(|&number| &spheres[number as usize]);
        let centre = |sphere: &Sphere| scene.minority().row(sphere.centre);

        let (mut start, mut reached) = (vec![0.0; space.columns()], vec![0.0; space.columns()]);
        for sphere in containing() {
            space.offset(centre(sphere), origin, &mut start);
            let radius = sphere.radius / space.unit() * (1.0 + CLEARANCE);
            let ray = reached.iter_mut().zip(&start).zip(&self.direction);
            ray.for_each(|((reached, start), step)| *reached = start + self.walked * step);
            // A sphere is convex, so the ray cannot re-enter one that the row has left.
            if space.norm(&reached) <= radius {
                let exit = exit_time(space.metric(), &start, &self.direction, radius);
                self.walked = self.walked.max(exit);
            }
        }
        while self.walked.is_finite() {
            space.displace(origin, &self.direction, self.walked, &mut self.values);
            if containing()
                .all(|sphere| space.distance(&self.values, centre(sphere)) >= sphere.radius)
            {
                return Ok(());
            }
            self.walked += self.nudge;
            self.nudge *= 2.0;
        }
        let problem = format!("row {} cannot leave the spheres without overflowing", self.id);
        Err(Error::part("push", problem))
    }
}
