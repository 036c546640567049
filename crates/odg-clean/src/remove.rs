use odg_core::{Float, Footprint, Result, part};
use odg_scene::{Reach, Scene};

use crate::{Edits, MajorityCleaner};

/// Removes every majority row that is inside a sphere.
#[derive(Debug, Clone, Copy)]
pub struct Remove {
    reach: Reach,
}

part!(Remove, "remove", [reach], |part| part.reach.footprint());

impl Remove {
    /// Takes the spheres from `reach`.
    pub fn new(reach: Reach) -> Self {
        Self { reach }
    }
}

impl<F: Float> MajorityCleaner<F> for Remove {
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        let removed = scene.spheres(self.reach)?.enclosed.clone();
        Ok(Edits { removed, ..Edits::default() })
    }
}

/// Leaves every row as it is.
#[derive(Debug, Clone, Copy, Default)]
pub struct Leave;

part!(Leave, "none", [], |_| Footprint::NOTHING);

impl<F: Float> MajorityCleaner<F> for Leave {
    fn clean(&self, _: &Scene<'_, F>) -> Result<Edits<F>> {
        Ok(Edits::default())
    }
}
