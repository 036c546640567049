//! Resampling a table that is in memory.

use odg::stream::Plan;
use odg::{Footprint, Method};

use crate::decode::RowDecoder;
use crate::stream::{Execution, Minority, Passes};
use crate::{Labelled, Output, Report, Result, Rows};

/// A minority of up to one row in this many is searched faster in passes than in the whole matrix.
const RARE: usize = 50;

/// The result of resampling a table.
#[non_exhaustive]
pub struct Resampled {
    /// The surviving input rows in order, then the new rows by class.
    pub rows: Vec<Rows>,
    /// What was done.
    pub report: Report,
    /// The same changes on the encoded rows, with the spheres and roles.
    pub plan: Plan<f64>,
}

impl Labelled {
    /// Runs `method`, and gives the rows as Arrow record batches.
    pub fn resample(&self, method: &Method) -> Result<Resampled> {
        let execution = self.execute(method)?;
        let rows = execution.rows(self, method.control())?;
        Ok(Resampled { rows, report: execution.report()?, plan: execution.plan })
    }

    /// Runs `method`, and writes the rows without holding them in memory.
    pub fn resample_into(&self, method: &Method, output: Output<'_>) -> Result<Report> {
        self.execute(method)?.write(self, method.control(), output)
    }

    /// Runs the method on the rows in its footprint or, where that is no faster, on all rows.
    fn execute(&self, method: &Method) -> Result<Execution> {
        let typing = self.typing().clone();
        if self.has_small_footprint(method) {
            return Passes::new(typing, method.clone(), u64::MAX)?.run(self);
        }
        let patch = method.apply(&self.dataset(&self.matrix()?)?.audited())?;
        // A new row may have the cells of any row of its class.
        let gains = &patch.report().classes;
        let sources = Minority::gather(&typing, self, method.control(), |chunk, classes| {
            Minority::of(&typing, chunk, classes, |_, class| gains[class as usize].new > 0)
        })?;
        let (cells, members) = sources.into_rows(&typing)?;
        let decoder = RowDecoder::new(&typing, cells, &members)?;
        Ok(Execution::new(typing.into(), patch.into(), decoder.into()))
    }

    fn has_small_footprint(&self, method: &Method) -> bool {
        let (sizes, resampler) = (self.typing().class_sizes(), method.resampler());
        let minority = match method.additions(&sizes)[..] {
            [(1..), 0] => sizes[0],
            [0, (1..)] => sizes[1],
            _ => return false,
        };
        // Spheres may hold much of the table, and passes would find them several times.
        let footprint = resampler.footprint();
        let is_small = footprint.spheres == 0.0 && minority * RARE <= self.table().rows();
        resampler.check_streamable().is_ok() && (footprint == Footprint::NOTHING || is_small)
    }
}
