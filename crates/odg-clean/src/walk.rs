//! Walking rows along rays, from valid row to valid row, until they are inside no sphere.

use std::sync::Mutex;

use odg_core::parallel::lock;
use odg_core::{Error, Float, Matrix, Points, Result, Rng};
use odg_scene::random_direction;
use rand::seq::IndexedRandom;

use crate::Obstacles;
use crate::containing::{Bands, ContainingSpheres};
use crate::exit::exit_time;

/// Rows stop this fraction of the radius beyond a sphere's surface, so that they are still outside
/// when the distance is computed with different rounding.
const CLEARANCE: f64 = 1e-11;
/// The rays that a row tries in a domain from where it is, and in all before it gives up.
const RAYS_FROM_ORIGIN: usize = 16;
const RAYS: usize = 64;
/// A later ray starts from the numbers of another row: the furthest of this many that are valid.
const JUMPS: usize = 16;
/// In a domain, the first step past a sphere's surface, as a fraction of its radius.
const FIRST_STEP: f64 = 1.0 / 64.0;

impl<F: Float> Obstacles<'_, F> {
    /// For each of `rows`, a valid place outside every sphere for which `applies(row, sphere)`
    /// holds, or `None` if it finds none. A row that is outside already stays.
    pub fn walk_out(
        &self,
        rows: Points<'_, F>,
        applies: impl Fn(usize, usize) -> bool + Sync,
    ) -> Result<Vec<Option<Vec<F>>>> {
        let bands = Bands::new(self.centres, self.spheres);
        let containing = ContainingSpheres::new(self.centres.matrix(), &bands, self.context)?;
        let applying = |rank: usize, inside: &[u32]| {
            Vec::from_iter(inside.iter().copied().filter(|&sphere| applies(rank, sphere as usize)))
        };
        let mut walking = containing.map(rows, |rank, inside| {
            let inside = applying(rank, inside);
            let mut walker = Walker::new(self, rank, rows.row(rank), &inside);
            walker.advance(self, &inside).map(|()| walker)
        })?;
        let mut ends = vec![None; rows.len()];
        loop {
            for walker in walking.extract_if(.., |walker| walker.state != State::Walking) {
                ends[walker.rank] = (walker.state == State::Outside).then_some(walker.values);
            }
            if walking.is_empty() {
                return Ok(ends);
            }
            let stops: Vec<F> = walking.iter().flat_map(|walker| &walker.values).copied().collect();
            let walkers = Vec::from_iter(walking.iter_mut().map(Mutex::new));
            containing.map(Matrix::new(&stops, rows.columns())?.into(), |nth, inside| {
                let mut walker = lock(&walkers[nth]);
                let inside = applying(walker.rank, inside);
                walker.advance(self, &inside)
            })?;
        }
    }
}

#[derive(PartialEq)]
enum State {
    Walking,
    Outside,
    Stuck,
}

/// A row that is being pushed out of the spheres along a ray. Lengths are normalised.
struct Walker<'r, F> {
    rank: usize,
    origin: &'r [F],
    /// Where the ray starts.
    start: Vec<F>,
    values: Vec<F>,
    state: State,
    /// The radius of the first sphere that contains the origin, which sets the scale of steps.
    radius: f64,
    rng: Rng,
    rays: usize,
    /// The shortest walk that has changed the row. Much shorter steps are lost in rounding.
    grain: Option<f64>,
    direction: Vec<f64>,
    walked: f64,
    /// The next step to take when rounding has put the row back inside. It doubles each time.
    nudge: f64,
}

impl<'r, F: Float> Walker<'r, F> {
    fn new(obstacles: &Obstacles<'_, F>, rank: usize, origin: &'r [F], inside: &[u32]) -> Self {
        let first = inside.first().map_or(0.0, |&first| obstacles.spheres[first as usize].radius);
        let mut rng = obstacles.rng(rank);
        let mut walker = Self {
            rank,
            origin,
            start: origin.to_vec(),
            values: origin.to_vec(),
            state: State::Walking,
            radius: first / obstacles.context.space.unit(),
            direction: obstacles.push(origin, inside, &mut rng),
            rng,
            rays: 0,
            grain: None,
            walked: 0.0,
            nudge: 0.0,
        };
        match walker.confine(obstacles) > walker.radius * CLEARANCE {
            true => walker.start_ray(obstacles),
            false => walker.turn(obstacles),
        }
        walker
    }

    /// Keeps the direction to the columns that can move, and normalises it. Returns its old length.
    fn confine(&mut self, obstacles: &Obstacles<'_, F>) -> f64 {
        if let Some(domain) = obstacles.domain {
            let attributes = domain.attributes().iter().enumerate();
            let fixed = attributes.filter(|&(nth, _)| !domain.can_move(nth, self.origin));
            fixed.for_each(|(_, attribute)| self.direction[attribute.columns.clone()].fill(0.0));
        }
        let length = obstacles.context.space.norm(&self.direction);
        self.direction.iter_mut().for_each(|value| *value /= length);
        length
    }

    fn start_ray(&mut self, obstacles: &Obstacles<'_, F>) {
        let step = if obstacles.domain.is_some() { FIRST_STEP } else { F::EPSILON };
        let least = self.grain.map_or(f64::MIN_POSITIVE, |grain| grain / 2.0);
        (self.walked, self.nudge) = (0.0, (self.radius * step).max(least));
        self.rays += 1;
    }

    /// Starts a ray in a random direction, or gives up.
    fn turn(&mut self, obstacles: &Obstacles<'_, F>) {
        if self.rays >= RAYS {
            self.state = State::Stuck;
            return;
        }
        // Columns that rules tie together can only change at once, to values that a real row has.
        if let Some(domain) = obstacles.domain.filter(|_| self.rays >= RAYS_FROM_ORIGIN) {
            let jump = |sphere| {
                let mut row = obstacles.centre(sphere).to_vec();
                domain.settle(&mut row, self.origin);
                (obstacles.context.space.distance(&row, self.origin), row)
            };
            let jumps = obstacles.spheres.sample(&mut self.rng, JUMPS).map(jump);
            if let Some((_, furthest)) = jumps.max_by(|a, b| a.0.total_cmp(&b.0)) {
                self.start = furthest;
            }
        }
        let can_turn =
            random_direction(obstacles.context.space, &mut self.rng, &mut self.direction)
                && (obstacles.domain.is_none() || self.confine(obstacles) > 0.0);
        if can_turn { self.start_ray(obstacles) } else { self.state = State::Stuck }
    }

    /// Moves the row on until its stored values are outside all the `inside` spheres.
    fn advance(&mut self, obstacles: &Obstacles<'_, F>, inside: &[u32]) -> Result<()> {
        if inside.is_empty() {
            self.state = State::Outside;
        }
        while self.state == State::Walking && !self.follow_ray(obstacles, inside)? {
            self.turn(obstacles);
        }
        Ok(())
    }

    /// Like [`Self::advance`], on this ray alone. Returns false if the ray ends first.
    fn follow_ray(&mut self, obstacles: &Obstacles<'_, F>, inside: &[u32]) -> Result<bool> {
        let (space, origin) = (obstacles.context.space, &self.start[..]);
        let containing = || inside.iter().map(|&number| &obstacles.spheres[number as usize]);

        let (mut offset, mut reached) = (vec![0.0; space.columns()], vec![0.0; space.columns()]);
        for sphere in containing() {
            space.offset(obstacles.centre(sphere), origin, &mut offset);
            let radius = sphere.radius / space.unit() * (1.0 + CLEARANCE);
            let ray = reached.iter_mut().zip(&offset).zip(&self.direction);
            ray.for_each(|((reached, start), step)| *reached = start + self.walked * step);
            // A sphere is convex, so the ray cannot re-enter one that the row has left.
            if space.norm(&reached) <= radius {
                let exit = exit_time(space.metric(), &offset, &self.direction, radius);
                self.walked = self.walked.max(exit);
            }
        }
        while self.walked.is_finite() {
            space.displace(origin, &self.direction, self.walked, &mut self.values);
            obstacles.domain.inspect(|domain| domain.settle(&mut self.values, origin));
            if self.grain.is_none_or(|grain| self.walked < grain) && self.values != origin {
                self.grain = Some(self.walked.max(f64::MIN_POSITIVE));
            }
            let distance = |sphere| space.distance(&self.values, obstacles.centre(sphere));
            if containing().all(|sphere| distance(sphere) >= sphere.radius) {
                return Ok(true);
            }
            if self.walked > obstacles.longest_ray {
                return Ok(false);
            }
            self.walked += self.nudge;
            self.nudge *= 2.0;
        }
        Err(Error::part("push", "a row cannot leave the spheres without overflowing"))
    }
}
