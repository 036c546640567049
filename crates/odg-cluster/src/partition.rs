use odg_core::{Error, Float, Footprint, Points, Result, RowId, Seed, part};
use odg_neighbors::CachedIndex;

use crate::{Clusterer, Clustering, Role};

/// Clusters that were found among the rows of all classes together. Every row is core.
#[derive(Debug)]
pub(crate) struct Partition {
    /// Each row's id and cluster, by rising id.
    labels: Vec<(RowId, usize)>,
    sizes: Vec<usize>,
}

part!(Partition, "partition", [], |_| Footprint::NOTHING);

impl Partition {
    /// `labels` has the cluster of each of `points`.
    pub fn new<F: Float>(points: Points<'_, F>, labels: Vec<usize>) -> Self {
        let mut sizes = vec![0; labels.iter().max().map_or(0, |last| last + 1)];
        labels.iter().for_each(|&label| sizes[label] += 1);
        let mut labels = Vec::from_iter(points.ids(0..points.len()).into_iter().zip(labels));
        labels.sort_unstable();
        Self { labels, sizes }
    }
}

impl<F: Float> Clusterer<F> for Partition {
    fn cluster(&self, rows: &CachedIndex<'_, F>, _: Points<'_, F>, _: Seed) -> Result<Clustering> {
        let (points, mut others) = (rows.points(), self.sizes.clone());
        let label = |id| {
            let at = self.labels.binary_search_by_key(&id, |&(id, _)| id);
            let at = at.map_err(|_| Error::part("partition", "a row was not clustered"))?;
            let label = self.labels[at].1;
            others[label] = others[label].saturating_sub(1);
            Ok((Some(label), Role::Core))
        };
        let labels =
            points.ids(0..points.len()).into_iter().map(label).collect::<Result<Vec<_>>>()?;
        Ok(Clustering::with_majority(labels, |cluster| others[cluster]))
    }
}
