//! How each class lies: its core, border and noise rows, as ODG's clustering finds them.

use odg::cluster::{Clusterer, Dbscan, Role};
use odg::neighbors::{Auto, CachedIndex, Context};
use odg_core::{Control, Matrix, Metric, Points, Scaling, Seed, Space};
use odg_rules::Sampling;
use serde::Serialize;

use crate::{Chunk, Result, THREAD_BYTES, Typing, pipeline};

/// Of a larger class, a random sample of about this many rows is clustered.
const SAMPLE_ROWS: u64 = 30_000;
/// Memory as a multiple of the samples' size: they are also held while gathered, and by the index.
const COPIES: u64 = 4;

/// The roles of one class's rows, or of a sample of a class that is too large.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Roles {
    /// Rows with many others near them.
    pub core: usize,
    /// Other rows near a core row.
    pub border: usize,
    /// The rest.
    pub noise: usize,
    /// The number of clusters.
    pub clusters: usize,
}

impl Typing {
    /// Clusters each class with ODG's defaults. `chunks` are those of the whole table, which
    /// holds its label column. The samples are cut to fit in about `memory` bytes.
    pub fn roles(
        &self,
        chunks: impl Iterator<Item = Result<Chunk>> + Send,
        memory: u64,
        control: &Control,
    ) -> Result<Vec<Roles>> {
        let width = self.encoder().width();
        let sizes = |most: u64| self.classes().iter().map(move |class| class.rows.min(most));
        let fits = |&most: &u64| {
            sizes(most).sum::<u64>() * self.matrix_row_bytes() <= memory.max(THREAD_BYTES) / COPIES
        };
        let most = Vec::from_iter(1..=SAMPLE_ROWS).partition_point(fits).max(1) as u64;
        let sampling = Sampling::per_class(&self.class_sizes(), most as f64);
        let sample = |chunk: Chunk| {
            let is_drawn =
                |&(row, class): &(u32, u32)| sampling.picks(chunk.start + u64::from(row), class);
            let (rows, classes): (Vec<_>, Vec<_>) =
                (0..).zip(self.classes_of(&chunk)?).filter(is_drawn).unzip();
            Ok((classes, self.encode(&Chunk::new(chunk.take_rows(rows)?, 0))?))
        };
        let mut samples = Vec::from_iter(
            sizes(most).map(|rows| Vec::with_capacity((rows + rows / 16) as usize * width)),
        );
        pipeline::run(chunks, sample, |(classes, values)| {
            let rows = classes.iter().zip(values.chunks_exact(width));
            rows.for_each(|(&class, row)| samples[class as usize].extend(row));
            Ok(())
        })?;
        let space = Space::new(self.encoder().ranges(), Scaling::MinMax, Metric::Euclidean);
        let roles = |values: &Vec<f64>| {
            let rows = Matrix::new(values, width)?;
            let indexed =
                CachedIndex::new(rows.into(), Context { space: &space, index: &Auto, control });
            let found = Dbscan::default().cluster(&indexed, Points::select(rows, &[])?, Seed(0))?;
            let [core, border, noise] =
                [Role::Core, Role::Border, Role::Noise].map(|role| found.rows_with(role).len());
            Ok(Roles { core, border, noise, clusters: found.clusters().len() })
        };
        samples.iter().map(roles).collect()
    }
}
