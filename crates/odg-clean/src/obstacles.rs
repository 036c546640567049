use odg_core::{Domain, Fallback, Float, Points, Result, Rng, Seed};
use odg_scene::{Context, Scene, Sphere, Spheres, random_direction};

/// A ray in a domain ends after this many diameters of the data. Bounds stop the columns one by one,
/// so those that move slowly still gain after one diameter.
const DIAMETERS: f64 = 4.0;

/// Spheres that rows have to leave, with all that it takes to move a row.
#[derive(Clone, Copy)]
pub struct Obstacles<'a, F> {
    pub(crate) centres: Points<'a, F>,
    pub(crate) spheres: &'a [Sphere],
    pub(crate) context: Context<'a, F>,
    pub(crate) domain: Option<&'a dyn Domain<F>>,
    pub(crate) seed: Seed,
    /// The normalised length after which a row gives up a ray.
    pub(crate) longest_ray: f64,
}

impl<'a, F: Float> Obstacles<'a, F> {
    /// Each sphere's centre is a position in `centres`.
    pub fn new(
        centres: Points<'a, F>,
        spheres: &'a [Sphere],
        context: Context<'a, F>,
        domain: Option<&'a dyn Domain<F>>,
        seed: Seed,
    ) -> Result<Self> {
        centres.checked_ids(&Vec::from_iter(spheres.iter().map(|sphere| sphere.centre)))?;
        let space = context.space;
        let diameter = space.distance(space.ranges().low(), space.ranges().high()) / space.unit();
        let longest_ray = if domain.is_some() { DIAMETERS * diameter } else { f64::INFINITY };
        Ok(Self { centres, spheres, context, domain, seed, longest_ray })
    }

    /// The spheres of a scene and the rows inside them, unless no row could move at all.
    pub(crate) fn of(
        scene: &'a Scene<'_, F>,
        spheres: &'a Spheres,
    ) -> Result<Option<(Self, Points<'a, F>)>> {
        let (space, enclosed) = (scene.space(), Points::select(scene.matrix(), &spheres.enclosed)?);
        if !enclosed.is_empty() && !(0..space.columns()).any(|column| space.varies(column)) {
            scene.fall_back(Fallback::NowhereToPush);
            return Ok(None);
        }
        let (centres, seed) = (scene.minority(), scene.seed("push"));
        let obstacles =
            Self::new(centres, &spheres.distinct, scene.context(), scene.domain(), seed);
        Ok(Some((obstacles?, enclosed)))
    }

    pub(crate) fn centre(&self, sphere: &Sphere) -> &'a [F] {
        self.centres.row(sphere.centre)
    }

    /// The random stream of a row, by its rank among those that move. That rank is the same in a
    /// streamed run.
    pub(crate) fn rng(&self, rank: usize) -> Rng {
        self.seed.child(rank as u64).rng()
    }

    /// The sum of the pushes on `row` of the spheres `containing` it, as a normalised vector.
    pub(crate) fn push(&self, row: &[F], containing: &[u32], rng: &mut Rng) -> Vec<f64> {
        let space = self.context.space;
        let (mut push, mut away) = (vec![0.0; space.columns()], vec![0.0; space.columns()]);
        for sphere in containing.iter().map(|&number| &self.spheres[number as usize]) {
            space.offset(self.centre(sphere), row, &mut away);
            let distance = space.norm(&away);
            if distance > 0.0 {
                away.iter_mut().for_each(|value| *value /= distance);
            } else {
                random_direction(space, rng, &mut away);
            }
            let length = (sphere.radius / space.unit() - distance) * sphere.copies as f64;
            push.iter_mut().zip(&away).for_each(|(push, away)| *push += away * length);
        }
        push
    }
}
