use odg_core::{Fallback, Float, Result, Rng, RowId, parallel, part};
use odg_scene::{Reach, Scene, Spheres, random_direction};

use crate::{Edits, MajorityCleaner};

/// The papers' move: each sphere pushes the opponents inside it to its surface, and the pushes add
/// up. A row can end inside a sphere; [`Push`](crate::Push) rules that out.
#[derive(Debug, Clone, Copy)]
pub struct SummedPush {
    reach: Reach,
}

part!(SummedPush, "summed-push", [reach], |part| part.reach.footprint());

impl SummedPush {
    /// Takes the spheres from `reach`.
    pub fn new(reach: Reach) -> Self {
        Self { reach }
    }
}

impl<F: Float> MajorityCleaner<F> for SummedPush {
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        let moved = intruders(scene, &*scene.spheres(self.reach)?).into_iter().map(|intruder| {
            let origin = scene.matrix().row(intruder.id);
            let mut values = origin.to_vec();
            scene.space().displace(origin, &intruder.push, 1.0, &mut values);
            (intruder.id, values)
        });
        Ok(Edits { moved: moved.collect(), ..Edits::default() })
    }
}

/// An opponent inside at least one sphere.
pub(crate) struct Intruder {
    pub id: RowId,
    /// The distinct spheres that hold it.
    pub spheres: Vec<usize>,
    /// The sum of their pushes, as a normalised vector.
    pub push: Vec<f64>,
    /// Keyed by the intruder's rank, which stays the same when far-away rows are left out.
    pub rng: Rng,
}

/// The intruders in the order of their ids.
pub(crate) fn intruders<F: Float>(scene: &Scene<'_, F>, spheres: &Spheres) -> Vec<Intruder> {
    let (space, seed) = (scene.space(), scene.seed("push"));
    let mut pairs: Vec<(RowId, u32)> = (spheres.distinct.iter().zip(0..))
        .flat_map(|(sphere, number)| sphere.inside.iter().map(move |hit| (hit.row, number)))
        .collect();
    if !pairs.is_empty() && !(0..space.columns()).any(|column| space.varies(column)) {
        scene.fall_back(Fallback::NowhereToPush);
        return Vec::new();
    }
    parallel::sort(&mut pairs);

    let by_row = pairs.chunk_by(|a, b| a.0 == b.0).zip(0..);
    parallel::map(by_row, pairs.len() * space.columns(), |(pairs, rank)| {
        let (id, mut rng) = (pairs[0].0, seed.child(rank).rng());
        let holders: Vec<usize> = pairs.iter().map(|pair| pair.1 as usize).collect();
        let (mut push, mut away) = (vec![0.0; space.columns()], vec![0.0; space.columns()]);
        for sphere in holders.iter().map(|&number| &spheres.distinct[number]) {
            space.offset(scene.minority().row(sphere.centre), scene.matrix().row(id), &mut away);
            let distance = space.norm(&away);
            if distance > 0.0 {
                away.iter_mut().for_each(|value| *value /= distance);
            } else {
                random_direction(space, &mut rng, &mut away);
            }
            let length = (sphere.radius / space.unit() - distance) * sphere.copies as f64;
            push.iter_mut().zip(&away).for_each(|(push, away)| *push += away * length);
        }
        Intruder { id, spheres: holders, push, rng }
    })
}
