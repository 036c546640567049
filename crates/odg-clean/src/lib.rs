#![doc = include_str!("../README.md")]

mod containing;
mod exit;
mod obstacles;
mod push;
mod remove;
mod summed;
mod walk;

odg_core::built_in! { MajorityCleaner<F>:
    remove::Leave,
    push::Push,
    summed::SummedPush,
    remove::Remove,
}

pub use obstacles::Obstacles;
use odg_core::{Float, Part, Result, RowId};
pub use odg_scene::{Reach, Samples, Scene};
pub use {odg_core, odg_scene};

/// Edits the majority rows around a minority.
#[auto_impl::auto_impl(Arc)]
pub trait MajorityCleaner<F: Float>: Part {
    /// Returns the rows to move and to remove, which must all be majority rows.
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>>;

    /// The spheres that it leaves empty, if it promises that. The driver then keeps the rounds of
    /// other classes from moving rows back in, and reports the rows that end inside.
    fn clears(&self) -> Option<Reach> {
        None
    }
}

/// Changes to rows, which are named by id.
#[derive(Debug, Clone, PartialEq)]
pub struct Edits<F> {
    /// The rows that move, each with its new values.
    pub moved: Vec<(RowId, Vec<F>)>,
    /// The rows to remove.
    pub removed: Vec<RowId>,
}

impl<F> Default for Edits<F> {
    fn default() -> Self {
        Self { moved: Vec::new(), removed: Vec::new() }
    }
}

odg_core::kind!(MajorityCleaner, "cleaner");
