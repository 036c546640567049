use odg_cluster::KMeans;
use odg_core::{Float, Matrix, Result, part};

use super::replace::{Replacement, cut_classes};
use crate::{Draft, Effect, Job, Step};

odg_core::choice! {
    /// What stands for a cluster in [`ClusterCentroids`].
    pub enum Voting {
        /// Its centre, as a new row whose parent is the nearest real one.
        Soft = "soft",
        /// The real row nearest to its centre.
        Hard = "hard",
    }
}

part! {
    /// Replaces rows by k-means centres.
    ///
    /// As in imbalanced-learn, but large classes are fitted on a sample of 64 rows per centre.
    #[part("cluster-centroids", new)]
    pub struct ClusterCentroids {
        /// Soft keeps the centres, and hard the rows nearest to them.
        voting: Voting = Voting::Soft,
    }
}

impl<F: Float> Step<F> for ClusterCentroids {
    fn effect(&self) -> Effect {
        Effect::Shrinks
    }

    fn apply(&self, draft: &mut Draft<'_, F>, job: &Job<'_, F>) -> Result<()> {
        cut_classes(draft, job.target, |class, rows, kept| {
            let centres = KMeans::new(kept)?
                .centroids(rows, job.context, job.seed.child(class as u64))?
                .centres;
            let queries = Matrix::new(&centres, rows.columns())?.into();
            let nearest = job.context.searcher(rows)?.nearest(queries, 1)?;
            let parents = rows.ids(nearest.iter().flatten().map(|hit| hit.row as usize));
            Ok(match self.voting {
                Voting::Soft => Replacement::New(centres, parents),
                Voting::Hard => Replacement::Kept(parents),
            })
        })
    }
}
