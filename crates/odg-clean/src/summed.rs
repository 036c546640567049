use odg_core::{Fallback, Float, Points, Result, Rng, RowId, part};
use odg_scene::{Reach, Scene, Spheres, random_direction};

use crate::containing::{Bands, ContainingSpheres};
use crate::{Edits, MajorityCleaner};

part! {
    /// Adds up each sphere's push, with no guarantee.
    ///
    /// This is the papers' move: each sphere pushes the majority rows inside it to its surface. A row
    /// can end inside another sphere, which [`Push`](crate::Push) rules out.
    #[part("summed-push", new, footprint = |part| part.reach.footprint())]
    pub struct SummedPush {
        /// Which rows have spheres, and how large they are.
        reach: Reach = Reach::NEIGHBOR,
    }
}

impl<F: Float> MajorityCleaner<F> for SummedPush {
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        let spheres = scene.spheres(self.reach)?;
        let bands = Bands::new(scene, &spheres.distinct);
        let moved =
            map_enclosed(scene, &spheres, &ContainingSpheres::new(scene, &bands)?, |enclosed| {
                let origin = scene.matrix().row(enclosed.id);
                let mut values = origin.to_vec();
                scene.space().displace(origin, &enclosed.push, 1.0, &mut values);
                Ok((enclosed.id, values))
            })?;
        Ok(Edits { moved, ..Edits::default() })
    }
}

/// A majority row inside at least one sphere.
pub(crate) struct EnclosedRow<'a> {
    pub id: RowId,
    /// The indices of the distinct spheres that contain the row.
    pub spheres: &'a [u32],
    /// The sum of their pushes, as a normalised vector.
    pub push: Vec<f64>,
    /// Seeded by the row's rank among the enclosed rows, which is the same in a streamed run.
    pub rng: Rng,
}

/// Runs `task` on each enclosed row, and returns the results in the order of the rows' ids.
pub(crate) fn map_enclosed<F: Float, U: Send>(
    scene: &Scene<'_, F>,
    spheres: &Spheres,
    containing: &ContainingSpheres<'_, F>,
    task: impl Fn(EnclosedRow<'_>) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    let (space, seed, ids) = (scene.space(), scene.seed("push"), &spheres.enclosed);
    if !ids.is_empty() && !(0..space.columns()).any(|column| space.varies(column)) {
        scene.fall_back(Fallback::NowhereToPush);
        return Ok(Vec::new());
    }
    containing.map(Points::select(scene.matrix(), ids)?, |rank, containing| {
        let (id, mut rng) = (ids[rank], seed.child(rank as u64).rng());
        let (mut push, mut away) = (vec![0.0; space.columns()], vec![0.0; space.columns()]);
        for sphere in containing.iter().map(|&number| &spheres.distinct[number as usize]) {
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
        task(EnclosedRow { id, spheres: containing, push, rng })
    })
}
