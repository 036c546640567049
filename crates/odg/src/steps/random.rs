use odg_core::{Float, Footprint, Result, Seed, part};
use rand::RngExt;

use super::replace::{Replacement, cut_classes};
use crate::{Draft, Effect, Job, Step, Streamed};

part! {
    /// Keeps a random sample of each class that is too large.
    #[part("random-under", new, footprint = |_| Footprint::NOTHING)]
    pub struct RandomUnder {
        /// Whether a row can be drawn again. Its further copies are new rows.
        replacement: bool = false,
    }
}

/// The rows with the lowest keys stay. No two rows share a key, and each depends on the row's
/// number alone, so chunks of a larger table can be sampled apart.
fn random_key(seed: Seed, row: u64) -> u64 {
    seed.child(row).0
}

impl<F: Float> Step<F> for RandomUnder {
    fn effect(&self) -> Effect {
        Effect::Shrinks
    }

    fn apply(&self, draft: &mut Draft<'_, F>, job: &Job<'_, F>) -> Result<()> {
        cut_classes(draft, job.target, |class, rows, kept| {
            if self.replacement {
                let mut rng = job.seed.child(class as u64).rng();
                return Ok(Replacement::Kept(
                    rows.ids((0..kept).map(|_| rng.random_range(0..rows.len()))),
                ));
            }
            let mut ids = rows.ids(0..rows.len());
            ids.select_nth_unstable_by_key(kept, |&id| random_key(job.seed, id.into()));
            ids.truncate(kept);
            Ok(Replacement::Kept(ids))
        })
    }

    fn streamed(&self) -> Option<Streamed<'_, F>> {
        (!self.replacement).then_some(Streamed::BottomK(random_key))
    }
}
