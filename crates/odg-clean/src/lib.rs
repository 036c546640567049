//! Cleaners that move or remove the majority rows inside the minority's spheres.
//!
//! ODG and CCR share these; they differ only in the [`Reach`](odg_scene::Reach) that sizes the spheres.

mod containing;
mod exit;
mod push;
mod remove;
mod summed;

pub use push::Push;
pub use remove::{Leave, Remove};
pub use summed::SummedPush;

use odg_core::{Float, Part, Result, RowId};
use odg_scene::Scene;

/// Edits the majority rows around a minority.
pub trait MajorityCleaner<F: Float>: Part {
    /// The edits. They may name only majority rows.
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>>;
}

/// Changes to rows, which are named by id.
#[derive(Debug, Clone, PartialEq)]
pub struct Edits<F> {
    /// The rows that move, each with its new values.
    pub moved: Vec<(RowId, Vec<F>)>,
    /// The rows that go.
    pub removed: Vec<RowId>,
}

impl<F> Default for Edits<F> {
    fn default() -> Self {
        Self { moved: Vec::new(), removed: Vec::new() }
    }
}

impl<F: Float, P: MajorityCleaner<F> + ?Sized> MajorityCleaner<F> for std::sync::Arc<P> {
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        (**self).clean(scene)
    }
}
