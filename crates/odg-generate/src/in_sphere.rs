use odg_core::{Fallback, Float, Result, part};
use odg_scene::{Reach, Scene, random_direction};
use rand::RngExt;

use crate::{Prepared, SampleGenerator, by_block, seeding};

part! {
    /// Inside the parent's sphere.
    ///
    /// This is CCR's generator: a random direction from the parent, and a distance that is uniform up
    /// to the radius. A row with no sphere is copied.
    #[part("in-sphere", new, footprint = |part| part.reach.footprint())]
    pub struct InSphere {
        /// Which rows have spheres, and how large they are.
        reach: Reach = Reach::ENERGY,
    }
}

impl<F: Float> SampleGenerator<F> for InSphere {
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, counts: &[usize]) -> Result<Prepared<'s, F>> {
        let (minority, space, spheres) =
            (scene.minority(), scene.space(), scene.spheres(self.reach)?);
        if seeding(counts).into_iter().any(|row| spheres.radii[row].is_none()) {
            scene.fall_back(Fallback::CopiedRow);
        }
        Ok(by_block(move |block, rng| {
            let mut direction = vec![0.0; space.columns()];
            block.each(|parent, values| {
                random_direction(space, rng, &mut direction);
                let distance = rng.random::<f64>() * spheres.radii[parent].unwrap_or(0.0);
                space.displace(minority.row(parent), &direction, distance / space.unit(), values);
                None
            });
        }))
    }
}
