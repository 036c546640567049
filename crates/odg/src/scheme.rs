use std::cmp::Reverse;

use odg_core::{Float, RowId, Seed};
use rand::seq::index;

use crate::View;

odg_core::choice! {
    /// Which rows a class is set against when there are more than two classes. With two, of which
    /// one grows, all schemes agree.
    pub enum Scheme {
        /// All other classes, as they were before the step. A row that several rounds move keeps
        /// the move of the last class.
        Original = "original",
        /// MC-ODG's way. Classes take turns, largest first. For the one at position i, the majority
        /// is ⌊largest / i⌋ random rows of each class before it, new and moved rows included.
        Sampling = "sampling",
        /// Classes take turns, largest first, against all other rows as they then stand.
        Complete = "complete",
    }
}

impl Scheme {
    /// The classes that have a budget, in groups that each see the same rows.
    pub(crate) fn turns(self, sizes: &[usize], budgets: &[usize]) -> Vec<Vec<usize>> {
        let grows = |class: &usize| budgets[*class] > 0;
        match self {
            Self::Original => vec![(0..sizes.len()).filter(grows).collect()],
            _ => largest_first(sizes).into_iter().filter(grows).map(|class| vec![class]).collect(),
        }
    }

    /// Whether each class that grows has the same majority as under [`Self::Original`].
    pub(crate) fn acts_as_original(self, sizes: &[usize], budgets: &[usize]) -> bool {
        let count = |amounts: &[usize]| amounts.iter().filter(|&&amount| amount > 0).count();
        match (self, count(budgets)) {
            (Self::Original, _) | (_, 0) | (Self::Complete, 1) => true,
            (_, growing) => growing == 1 && count(sizes) == 2,
        }
    }

    /// The rows in `class`'s round, its own included, or `None` for all. `sizes` are those before
    /// the step.
    pub(crate) fn sampled_rows<F: Float>(
        self,
        view: View<'_, F>,
        sizes: &[usize],
        class: usize,
        seed: Seed,
    ) -> Option<Vec<RowId>> {
        let order = (self == Self::Sampling).then(|| largest_first(sizes))?;
        let position =
            order.iter().position(|&other| other == class).filter(|&position| position > 0)?;
        let each = (sizes[order[0]] / position).max(1);
        let mut rng = seed.named("field").child(class as u64).rng();
        let mut rows = view.members[class].clone();
        for members in order[..position].iter().map(|&earlier| &view.members[earlier]) {
            match each < members.len() {
                true => rows.extend(
                    index::sample(&mut rng, members.len(), each).iter().map(|i| members[i]),
                ),
                false => rows.extend(members),
            }
        }
        (rows.len() < view.points.len()).then(|| {
            rows.sort_unstable();
            rows
        })
    }
}

fn largest_first(sizes: &[usize]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&class| Reverse(sizes[class]));
    order
}
