use odg_core::{Float, Footprint, Result, part};
use odg_scene::{Reach, Scene};

use crate::{Edits, MajorityCleaner};

part! {
    /// Removes the majority rows inside spheres.
    #[part("remove", new, footprint = |part| part.reach.footprint())]
    pub struct Remove {
        /// Which rows have spheres, and how large they are.
        reach: Reach = Reach::NEIGHBOR,
    }
}

impl<F: Float> MajorityCleaner<F> for Remove {
    fn clears(&self) -> Option<Reach> {
        Some(self.reach)
    }

    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        let removed = scene.spheres(self.reach)?.enclosed.clone();
        Ok(Edits { removed, ..Edits::default() })
    }
}

part! {
    /// Leaves every row as it is.
    #[part("none", footprint = |_| Footprint::NOTHING)]
    pub struct Leave;
}

impl<F: Float> MajorityCleaner<F> for Leave {
    fn clean(&self, _: &Scene<'_, F>) -> Result<Edits<F>> {
        Ok(Edits::default())
    }
}
