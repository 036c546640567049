use std::cmp::Reverse;

use odg_core::parallel::Flags;
use odg_core::{Float, Points, Result, RowId, part};

use super::Filtered;
use crate::{Draft, Effect, Job, Step};

odg_core::choice! {
    /// What a row needs from its neighbours to stay.
    pub enum Vote {
        /// All are of its class.
        All = "all",
        /// Its class is the most frequent. In a tie, the first class in sorted order wins.
        Mode = "mode",
    }
}

part! {
    /// Removes rows that their neighbours vote against.
    ///
    /// This is edited nearest neighbours (Wilson, 1972). Unlike imbalanced-learn's, it never empties
    /// a class, and a duplicate of a row counts as a neighbour while the row itself never does.
    #[part("enn")]
    pub struct Enn {
        /// The number of nearest rows that vote.
        k: usize = 3 => AtLeast(1),
        /// What keeps a row: all neighbours agree, or the mode does.
        vote: Vote = Vote::All,
        /// The classes to filter.
        classes: Filtered = Filtered::NotMinority,
    }
}

impl Enn {
    fn keeps(&self, class: u32, mut voters: impl Iterator<Item = u32>) -> bool {
        match self.vote {
            Vote::All => voters.all(|voter| voter == class),
            Vote::Mode => {
                let mut votes: Vec<u32> = voters.collect();
                votes.sort_unstable();
                let winners = votes.chunk_by(u32::eq).min_by_key(|same| Reverse(same.len()));
                winners.is_none_or(|winners| winners[0] == class)
            }
        }
    }
}

impl<F: Float> Step<F> for Enn {
    fn effect(&self) -> Effect {
        Effect::Filters
    }

    fn apply(&self, draft: &mut Draft<'_, F>, job: &Job<'_, F>) -> Result<()> {
        let is_filtered = self.classes.classes(draft.sizes(), job.target);
        let view = draft.view()?;
        let (points, class_of) = (view.points, |id: RowId| view.classes[id as usize]);
        let members = view.members.iter().zip(&is_filtered);
        let tested = members.filter_map(|(ids, filtered)| filtered.then_some(ids));
        // Searching all rows uses each distance twice, so it costs no more than searching half.
        let few: Option<Vec<RowId>> = (2 * tested.clone().map(Vec::len).sum::<usize>()
            < points.len())
        .then(|| tested.flatten().copied().collect());
        let queries =
            few.as_ref().map_or(Ok(points), |ids| Points::select(points.matrix(), ids))?;

        let goes = Flags::new(queries.len());
        job.context.searcher(points)?.visit_nearest_others(queries, self.k, &|query, hits| {
            let class = class_of(queries.id(query));
            let voters = hits.iter().map(|hit| class_of(points.id(hit.row as usize)));
            if is_filtered[class as usize] && !self.keeps(class, voters) {
                goes.set(query);
            }
        })?;
        let removed = queries.ids(goes.positions());
        draft.remove(removed)
    }
}
