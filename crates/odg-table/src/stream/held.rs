//! Passes over a table that is in memory, which spare it the matrices of all rows and all new rows.

use std::borrow::Cow;

use odg_core::{Control, Footprint};
use odg_encode::Features;

use super::Job;
use super::passes::{self, Source};
use crate::{Chunk, Labelled, Method, Output, Report, Result, Typing};

/// Around a minority of more than one row in this many, one search of the whole table is faster.
const RARE: usize = 50;

impl Labelled {
    /// Writes the rows of [`Self::resample`], in less time and memory where the method allows.
    pub fn resample_into(&self, method: &Method, output: Output<'_>) -> Result<Report> {
        if self.suits_passes(method) {
            return passes::run(
                self,
                Job::new(self.typing().clone(), method.clone(), u64::MAX)?,
                output,
            );
        }
        let resampled = self.resample(method)?;
        resampled.write(output)?;
        Ok(resampled.report().clone())
    }

    /// Whether passes give the same rows, and sooner.
    fn suits_passes(&self, method: &Method) -> bool {
        let sizes = self.typing().class_sizes();
        let minority = match method.additions(&sizes)[..] {
            [(1..), 0] => sizes[0],
            [0, (1..)] => sizes[1],
            _ => return false,
        };
        // Spheres may hold much of the table, and passes would find them several times.
        let footprint = method.resampler.footprint();
        let is_small = footprint.energy == 0.0 && minority * RARE <= self.table().rows();
        method.check_streamable().is_ok() && (footprint == Footprint::NOTHING || is_small)
    }
}

impl Source for Labelled {
    fn chunks(
        &self,
        _: &Typing,
        stage: &'static str,
        control: &Control,
    ) -> Result<impl Iterator<Item = Result<Chunk>> + Send> {
        Ok(self.table().watched(stage, control))
    }

    fn classes_of(&self, _: &Typing, chunk: &Chunk) -> Result<Vec<u32>> {
        Ok(self.classes_in(chunk).to_vec())
    }

    fn features(&self, _: &Typing, chunk: &Chunk) -> Result<Cow<'_, Features>> {
        Ok(Cow::Borrowed(self.features_in(chunk)))
    }
}
