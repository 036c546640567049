//! Resampling data that does not fit in memory, in chunks and on any number of machines.
//!
//! A round needs only the minority and the majority rows near it, so the in-memory code can run on
//! those alone:
//!
//! 1. [`ClassStatistics`] take the class sizes, the column ranges and the minority rows.
//! 2. A [`CandidateScan`] gathers the [`Candidates`]: the majority rows that may matter.
//! 3. [`CandidateScan::plan`] runs the method on the minority and the candidates.
//! 4. The [`Plan`] gives the edits of any chunk, and draws any of the new rows.
//!
//! The statistics and the candidates of different chunks merge in any order. Rows are named by
//! their number in the whole input. The result equals the in-memory one bit for bit. No round sees
//! another's output, so more than two classes need [`Scheme::Original`](crate::Scheme::Original).
//!
//! ```
//! use odg::stream::{ClassStatistics, Chunk, CandidateScan};
//! use odg::{Matrix, Resampler, Target, methods};
//!
//! let chunks = [
//!     Chunk::new(0, Matrix::new(&[0.0, 1.0, 2.0], 1)?, &[0, 0, 1])?,
//!     Chunk::new(3, Matrix::new(&[3.0, 4.0, 5.0], 1)?, &[0, 1, 0])?,
//! ];
//! let resampler = Resampler::new(methods::adasyn(2)?);
//! let mut statistics = ClassStatistics::new(&resampler, 1, 1 << 20)?;
//! chunks.iter().try_for_each(|chunk| statistics.add(chunk))?;
//!
//! let scan = CandidateScan::new(statistics, resampler, Target::balanced())?;
//! let mut candidates = scan.start();
//! chunks.iter().try_for_each(|chunk| scan.add(&mut candidates, chunk))?;
//!
//! let plan = scan.plan(candidates)?;
//! assert_eq!(plan.draw(0..plan.new_rows())?.values.len(), 2);
//! # Ok::<(), odg::Error>(())
//! ```

mod candidates;
mod held;
mod plan;
mod scan;
mod statistics;
mod subset;

pub use candidates::Candidates;
pub use held::Chunk;
use odg_core::{Error, Float, Footprint, Part, Result};
pub use plan::{ChunkEdits, Drawn, Plan};
pub use scan::CandidateScan;
pub use statistics::ClassStatistics;

use crate::{Resampler, Streamed, Target};

impl<F: Float> Resampler<F> {
    /// Fails, with the reason, if this resampler cannot run on data larger than memory.
    pub fn check_streamable(&self) -> Result<()> {
        self.streamed().map(drop)
    }

    /// Like [`Self::check_streamable`], with the checks that need the class `sizes` too.
    pub fn check_streamable_on(&self, sizes: &[usize], target: &Target<usize>) -> Result<()> {
        match self.streamed()? {
            Streamed::Oversample(method)
                if method.footprint() != Footprint::NOTHING
                    && !method.scheme.acts_as_original(sizes, &target.additions(sizes)) =>
            {
                Err(Error::Unsupported(
                    "this method cannot run on data larger than memory: its classes take turns, and \
                     each turn needs the whole result of the one before; with scheme=original it \
                     can, and gives the same rows in memory too"
                        .into(),
                ))
            }
            _ => Ok(()),
        }
    }

    fn streamed(&self) -> Result<Streamed<'_, F>> {
        const WHOLE: &str = "it needs all majority rows at once";
        let reason = match &self.stages[..] {
            [stage] => match stage.step.streamed() {
                Some(Streamed::Oversample(method)) if method.footprint().everything => WHOLE,
                Some(streamed) => return Ok(streamed),
                None => WHOLE,
            },
            _ => {
                "only a method of one step can, as a later step needs the whole result of the one before"
            }
        };
        Err(Error::Unsupported(format!(
            "this method cannot run on data larger than memory: {reason}"
        )))
    }
}
