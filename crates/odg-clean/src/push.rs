use odg_core::{Fallback, Float, Result, part};
use odg_scene::{Reach, Scene};

use crate::{Edits, MajorityCleaner, Obstacles};

part! {
    /// Moves majority rows until they are outside every sphere.
    ///
    /// The summed push gives only the direction. The row walks along it to the first point that is
    /// inside no sphere, as its values are stored. With one sphere, that is the move of
    /// [`SummedPush`](crate::SummedPush). In a table the row steps only on valid rows, and tries
    /// other directions if it must. A row that finds no way out stays, which is reported.
    #[part("push", new, footprint = |part| part.reach.footprint())]
    pub struct Push {
        /// Which rows have spheres, and how large they are.
        reach: Reach = Reach::NEIGHBOR,
    }
}

impl<F: Float> MajorityCleaner<F> for Push {
    fn clears(&self) -> Option<Reach> {
        Some(self.reach)
    }

    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        let spheres = scene.spheres(self.reach)?;
        let Some((obstacles, rows)) = Obstacles::of(scene, &spheres)? else {
            return Ok(Edits::default());
        };
        let ends = spheres.enclosed.iter().zip(obstacles.walk_out(rows, |_, _| true)?);
        let moved = Vec::from_iter(ends.filter_map(|(&id, end)| Some((id, end?))));
        if moved.len() < rows.len() {
            scene.fall_back(Fallback::NoWayOut { rows: rows.len() - moved.len() });
        }
        Ok(Edits { moved, ..Edits::default() })
    }
}
