//! Filters and undersamplers: steps that look at the whole data set, before or after oversampling.

mod centroids;
mod enn;
mod random;
mod replace;
mod tomek;

odg_core::built_in! { Step<F>:
    enn::Enn,
    tomek::TomekLinks,
    random::RandomUnder,
    centroids::ClusterCentroids,
}

pub use centroids::Voting;
pub use enn::Vote;

use crate::target::smallest_class;
use crate::{Step, Target};

odg_core::choice! {
    /// The classes that a filter removes rows from.
    pub enum Filtered {
        /// All but the smallest.
        NotMinority = "not-minority",
        /// All.
        All = "all",
    }
}

impl Filtered {
    /// Whether each class is filtered. A list of classes in the target overrides this choice.
    fn classes(self, sizes: &[usize], target: &Target<usize>) -> Vec<bool> {
        let spared = smallest_class(sizes).filter(|_| self == Self::NotMinority);
        let is_filtered =
            |class| target.filtered().map_or(Some(class) != spared, |named| named.contains(&class));
        (0..sizes.len()).map(is_filtered).collect()
    }
}
