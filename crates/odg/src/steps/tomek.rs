use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use odg_core::{Float, Result, part};

use super::Filtered;
use crate::{Draft, Effect, Job, Step};

part! {
    /// Removes the ends of Tomek links.
    ///
    /// Two rows of different classes that are each other's nearest form a link (Tomek, 1976). Only
    /// ends in a filtered class go, and no class is emptied.
    #[part("tomek", new)]
    pub struct TomekLinks {
        /// The classes to filter.
        classes: Filtered = Filtered::NotMinority,
    }
}

impl<F: Float> Step<F> for TomekLinks {
    fn effect(&self) -> Effect {
        Effect::Filters
    }

    fn apply(&self, draft: &mut Draft<'_, F>, job: &Job<'_, F>) -> Result<()> {
        let is_filtered = self.classes.classes(draft.sizes(), job.target);
        let view = draft.view()?;
        let points = view.points;
        let nearest: Vec<AtomicU32> = (0..points.len() as u32).map(AtomicU32::new).collect();
        job.context.searcher(points)?.visit_nearest_others(points, 1, &|row, hits| {
            hits.iter().for_each(|hit| nearest[row].store(hit.row, Relaxed));
        })?;
        let nearest = |row: usize| nearest[row].load(Relaxed) as usize;
        let class = |row: usize| view.classes[points.id(row) as usize] as usize;
        let is_linked =
            |row: usize| nearest(nearest(row)) == row && class(nearest(row)) != class(row);
        let removed =
            points.ids((0..points.len()).filter(|&row| is_filtered[class(row)] && is_linked(row)));
        draft.remove(removed)
    }
}
