//! Cleaners that move or remove the majority rows inside the minority's spheres.
//!
//! ODG and CCR share these; they differ only in the [`Reach`] that sizes the spheres. A cleaner
//! also runs alone:
//!
//! ```
//! use odg_clean::{MajorityCleaner, Reach, Remove, Samples};
//!
//! let rows = ndarray::array![[0.0], [1.0], [2.0], [4.9], [5.0], [6.0]];
//! let samples = Samples::new(&rows, &["no", "no", "no", "no", "yes", "yes"])?;
//! let edits = Remove::new(Reach::energy(0.5)?).clean(&samples.scene()?)?;
//! assert_eq!(edits.removed, [3]);
//! # Ok::<(), odg_core::Error>(())
//! ```

mod containing;
mod exit;
mod push;
mod remove;
mod summed;

odg_core::built_in! { MajorityCleaner<F>:
    remove::Leave,
    push::Push,
    summed::SummedPush,
    remove::Remove,
}

use odg_core::{Float, Part, Result, RowId};
pub use odg_scene::{Reach, Samples, Scene};
pub use {odg_core, odg_scene};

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

odg_core::kind!(MajorityCleaner, "cleaner");

impl<F: Float, P: MajorityCleaner<F> + ?Sized> MajorityCleaner<F> for std::sync::Arc<P> {
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        (**self).clean(scene)
    }
}
