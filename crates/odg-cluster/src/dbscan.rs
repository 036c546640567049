use std::sync::Mutex;

use odg_core::parallel::lock;
use odg_core::{Float, Footprint, Points, Result, Seed, part};
use odg_neighbors::{CachedIndex, Hit, Lists};

use crate::components::Components;
use crate::{Clusterer, Clustering, Role};

part! {
    /// DBSCAN, with core, border and noise rows.
    ///
    /// It follows Ester, Kriegel, Sander and Xu (1996), in memory linear in the rows whatever `eps`
    /// is. A row with `min_pts` rows at a distance of at most `eps`, itself included, is core. Core
    /// rows within `eps` of each other share a cluster. Any other row within `eps` of a core row is
    /// a border row, and joins the cluster of the nearest such row.
    #[part("dbscan", footprint = |_| Footprint::NOTHING)]
    pub struct Dbscan {
        /// DBSCAN's radius; auto makes 60% of the rows core.
        eps: Option<f64> = None => Positive,
        /// The rows within `eps`, counting the row itself, that make it core.
        min_pts: usize = 4 => AtLeast(1),
    }
}

/// With `eps` taken from the data, this share of the rows is core.
const CORE_QUANTILE: f64 = 0.6;

impl<F: Float> Clusterer<F> for Dbscan {
    fn cluster(&self, rows: &CachedIndex<'_, F>, _: Points<'_, F>, _: Seed) -> Result<Clustering> {
        let needed = self.min_pts - 1;
        let lists = rows.neighbors(needed.max(rows.depth()))?;
        let eps = self.eps.unwrap_or_else(|| eps_from_data(&lists.truncated(needed.max(1))));
        let is_core: Vec<bool> =
            lists.iter().map(|hits| up_to(hits, eps).len() >= needed).collect();
        let names = connect(rows, &lists, &is_core, eps)?;

        // A non-core row has too few rows within eps to fill its k-NN list, so all are listed.
        let mut clustering = Clustering::new(lists.iter().enumerate().map(|(row, hits)| {
            if is_core[row] {
                return (Some(names[row]), Role::Core);
            }
            let nearest_core = up_to(hits, eps).iter().find(|hit| is_core[hit.row as usize]);
            (nearest_core.map(|hit| names[hit.row as usize]), Role::Border)
        }));
        if self.eps.is_none() {
            clustering.notes.choose("eps", eps);
        }
        Ok(clustering)
    }
}

fn up_to(hits: &[Hit], eps: f64) -> &[Hit] {
    &hits[..hits.partition_point(|hit| hit.distance <= eps)]
}

fn eps_from_data(lists: &Lists) -> f64 {
    let mut radii: Vec<f64> = lists.iter().filter_map(|hits| Some(hits.last()?.distance)).collect();
    radii.sort_unstable_by(f64::total_cmp);
    let position = CORE_QUANTILE * radii.len().saturating_sub(1) as f64;
    match (radii.get(position.floor() as usize), radii.get(position.ceil() as usize)) {
        (Some(below), Some(above)) => below + (above - below) * position.fract(),
        _ => 0.0,
    }
}

/// Finds each core row's cluster.
///
/// The neighbour lists give most links. A radius search looks for the others, but only from rows
/// whose list may have been too short, and never from the largest cluster: a link out of it is
/// found from its other end.
fn connect<F: Float>(
    rows: &CachedIndex<'_, F>,
    lists: &Lists,
    is_core: &[bool],
    eps: f64,
) -> Result<Vec<usize>> {
    let mut components = Components::new(lists.len());
    let mut unsure = Vec::new();
    for (row, hits) in lists.iter().enumerate().filter(|(row, _)| is_core[*row]) {
        let reached = up_to(hits, eps);
        let cores = reached.iter().map(|hit| hit.row as usize).filter(|&other| is_core[other]);
        cores.for_each(|other| components.join(row, other));
        let is_copy =
            hits.first().is_some_and(|hit| hit.distance == 0.0 && (hit.row as usize) < row);
        if reached.len() == hits.len() && !is_copy {
            unsure.push(row);
        }
    }

    let (points, components) = (rows.points(), Mutex::new(components));
    // Clusters merge early when eps is large, so batches start small.
    let mut batch_size = 1024;
    loop {
        let names = lock(&components).names();
        let mut sizes = vec![0; names.len()];
        unsure.iter().for_each(|&row| sizes[names[row]] += 1);
        let largest = (0..sizes.len()).max_by_key(|&name| sizes[name]);
        let outside = unsure.extract_if(.., |row| Some(names[*row]) != largest);
        let batch: Vec<usize> = outside.take(batch_size).collect();
        if batch.is_empty() {
            return Ok(names);
        }
        let ids = points.ids(batch.iter().copied());
        let queries = Points::select(points.matrix(), &ids)?;
        rows.searcher()?.visit_within(queries, &vec![eps; batch.len()], &|query, hit| {
            let (row, other) = (batch[query], hit.row as usize);
            if is_core[other] && names[row] != names[other] {
                lock(&components).join(row, other);
            }
        })?;
        batch_size *= 4;
    }
}
