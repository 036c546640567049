//! How each class lies: its core, border and noise rows, as ODG's clustering finds them.

use arrow_array::BooleanArray;
use arrow_select::filter::filter_record_batch;
use odg::cluster::{Clusterer, Dbscan, Role};
use odg::neighbors::{Auto, Cloud, Context};
use odg_core::{Control, Matrix, Metric, Points, Scaling, Seed, Space};
use serde::Serialize;

use crate::{Chunk, Plan, Result, pipeline};

/// Of a larger class, a random sample of about this many rows is clustered.
const SAMPLE_ROWS: f64 = 30_000.0;

/// The roles of one class's rows, or of a sample of a class that has over 30,000.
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

impl Plan {
    /// Clusters each class with ODG's defaults. `chunks` are those of the whole table, which
    /// holds its label column.
    pub fn roles(
        &self,
        chunks: impl Iterator<Item = Result<Chunk>> + Send,
        control: &Control,
    ) -> Result<Vec<Roles>> {
        let width = self.encoder().width();
        let sample = |chunk: Chunk| {
            let mut classes = self.classes_of(&chunk.batch)?;
            let is_drawn = |(row, &class): (u64, &u32)| {
                Seed(0).child(row).0 as f64 / u64::MAX as f64
                    * self.classes()[class as usize].rows as f64
                    <= SAMPLE_ROWS
            };
            let drawn = Vec::from_iter((chunk.start..).zip(&classes).map(is_drawn));
            let mut keep = drawn.iter();
            classes.retain(|_| keep.next() == Some(&true));
            Ok((
                classes,
                self.encode(&filter_record_batch(&chunk.batch, &BooleanArray::from(drawn))?)?,
            ))
        };
        let mut samples = vec![Vec::new(); self.classes().len()];
        pipeline::run(chunks, sample, |(classes, values)| {
            classes
                .iter()
                .zip(values.chunks_exact(width))
                .for_each(|(&class, row)| samples[class as usize].extend(row));
            Ok(())
        })?;
        let space = Space::new(self.encoder().ranges(), Scaling::MinMax, Metric::Euclidean);
        let roles = |values: &Vec<f64>| {
            let rows = Matrix::new(values, width)?;
            let cloud = Cloud::new(rows.into(), Context { space: &space, index: &Auto, control });
            let found = Dbscan::default().cluster(&cloud, Points::select(rows, &[])?, Seed(0))?;
            let [core, border, noise] =
                [Role::Core, Role::Border, Role::Noise].map(|role| found.rows_with(role).len());
            Ok(Roles { core, border, noise, clusters: found.clusters().len() })
        };
        samples.iter().map(roles).collect()
    }
}
