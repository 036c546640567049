//! Resampling a table that is in memory.

use odg::stream::Plan;
use odg::{Effect, Footprint, Method};

use crate::stream::{Execution, Minority, Passes};
use crate::{Error, Labelled, Output, Report, Result, Rows};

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
        let patch = method.apply(&self.dataset(&self.matrix()?)?)?;
        // Votes are recorded by parent, so they cannot tell the rows of two steps apart.
        let growing = method.resampler().effects().into_iter().filter(|&of| of == Effect::Grows);
        if growing.count() > 1 && !patch.donations().is_empty() {
            let message = "a step that votes on categories must be its chain's only oversampler";
            return Err(Error::Unsupported(message.into()));
        }
        // Only rows that give cells to new ones are decoded.
        let (classes, mut is_source) = (self.classes(), vec![false; self.classes().len()]);
        for row in patch.added() {
            let partner = row.partner.filter(|&partner| classes[partner as usize] == row.class);
            is_source[row.parent as usize] = true;
            is_source[partner.unwrap_or(row.parent) as usize] = true;
        }
        patch.donations().iter().for_each(|donation| is_source[donation.donor as usize] = true);
        let sources = |row, _| is_source[row as usize];
        let sources = Minority::gather(&typing, self, method.control(), sources)?;
        let (decoder, _) = sources.into_decoder(&typing, method.seed())?;
        Execution::new(typing.into(), patch.into(), decoder.into(), method.seed())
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
