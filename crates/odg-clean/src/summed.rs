use odg_core::{Float, Result, part};
use odg_scene::{Reach, Scene};

use crate::containing::{Bands, ContainingSpheres};
use crate::{Edits, MajorityCleaner, Obstacles};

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
        let Some((obstacles, rows)) = Obstacles::of(scene, &spheres)? else {
            return Ok(Edits::default());
        };
        let bands = Bands::new(scene.minority(), &spheres.distinct);
        let containing = ContainingSpheres::new(scene.matrix(), &bands, scene.context())?;
        let moved = containing.map(rows, |rank, inside| {
            let (origin, mut values) = (rows.row(rank), rows.row(rank).to_vec());
            let push = obstacles.push(origin, inside, &mut obstacles.rng(rank));
            scene.space().displace(origin, &push, 1.0, &mut values);
            Ok((rows.id(rank), values))
        })?;
        Ok(Edits { moved, ..Edits::default() })
    }
}
