use odg_core::{Float, Footprint, Matrix, Points, Result, Seed, parallel, part};
use odg_neighbors::{CachedIndex, Context};
use rand::RngExt;
use rand::seq::index;

use crate::partition::Partition;
use crate::{Clusterer, Clustering};

part! {
    /// k-means; every row is core.
    ///
    /// It is Lloyd's iteration from a k-means++ start (Arthur and Vassilvitskii, 2007). Large inputs
    /// are fitted on a sample, and then all rows are assigned.
    #[part("k-means", footprint = |part| {
        if part.with_opponents { Footprint::EVERYTHING } else { Footprint::NOTHING }
    })]
    pub struct KMeans {
        /// The number of clusters.
        clusters: usize = 8 => AtLeast(1),
        /// Whether the other classes' rows are clustered too.
        with_opponents: bool = false,
    }
}

const MAX_ROUNDS: usize = 50;
/// The iteration ends once no more than one row in this many changes its cluster.
const SETTLED: usize = 200;
const SAMPLE_PER_CLUSTER: usize = 64;
const SMALLEST_SAMPLE: usize = 8192;

/// What k-means found.
#[derive(Debug, Clone, PartialEq)]
pub struct Centroids<F> {
    /// The centres, row after row. With fewer distinct rows than clusters, some are equal.
    pub centres: Vec<F>,
    /// The nearest centre of each row.
    pub labels: Vec<usize>,
}

impl KMeans {
    /// Looks for this many clusters, or for one per row if there are fewer rows.
    pub fn new(clusters: usize) -> Result<Self> {
        Self::default().clusters(clusters)
    }

    /// Fits the centres to `points`.
    pub fn centroids<F: Float>(
        &self,
        points: Points<'_, F>,
        context: Context<'_, F>,
        seed: Seed,
    ) -> Result<Centroids<F>> {
        let clusters = self.clusters.min(points.len());
        let size = points.len().min(SMALLEST_SAMPLE.max(clusters * SAMPLE_PER_CLUSTER));
        let mut ids =
            points.ids(index::sample(&mut seed.named("sample").rng(), points.len(), size));
        ids.sort_unstable();
        let sample = Points::select(points.matrix(), &ids)?;

        let mut centres = kmeans_plus_plus(sample, context, clusters, seed.named("start"))?;
        let mut labels = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let next = assign(sample, &centres, context)?;
            let unchanged = next.iter().zip(&labels).filter(|(new, old)| new == old).count();
            if next.len() - unchanged <= next.len() / SETTLED {
                break;
            }
            labels = next;
            let mut members = vec![Vec::new(); clusters];
            labels.iter().enumerate().for_each(|(row, &label)| members[label].push(row));
            let filled = centres.chunks_exact_mut(points.columns()).zip(members);
            for (centre, members) in filled.filter(|(_, members)| !members.is_empty()) {
                let mean = sample.mean(members);
                centre.iter_mut().zip(mean).for_each(|(out, x)| *out = F::from_f64(x));
            }
        }
        Ok(Centroids { labels: assign(points, &centres, context)?, centres })
    }

    fn partition<F: Float>(
        &self,
        points: Points<'_, F>,
        context: Context<'_, F>,
        seed: Seed,
    ) -> Result<Partition> {
        Ok(Partition::new(points, self.centroids(points, context, seed)?.labels))
    }
}

impl<F: Float> Clusterer<F> for KMeans {
    fn cluster(
        &self,
        rows: &CachedIndex<'_, F>,
        majority: Points<'_, F>,
        seed: Seed,
    ) -> Result<Clustering> {
        let points = rows.points();
        let mut ids = points.ids(0..points.len());
        if self.with_opponents {
            ids.extend(majority.ids(0..majority.len()));
        }
        let all = Points::select(points.matrix(), &ids)?;
        self.partition(all, rows.context(), seed)?.cluster(rows, majority, seed)
    }

    fn shared(
        &self,
        all_rows: Points<'_, F>,
        context: Context<'_, F>,
        seed: Seed,
    ) -> Result<Option<Box<dyn Clusterer<F>>>> {
        let partition = || self.partition(all_rows, context, seed);
        Ok(self.with_opponents.then(partition).transpose()?.map(|found| Box::new(found) as _))
    }
}

fn assign<F: Float>(
    points: Points<'_, F>,
    centres: &[F],
    context: Context<'_, F>,
) -> Result<Vec<usize>> {
    let centres = Matrix::new(centres, points.columns())?;
    let nearest = context.searcher(centres.into())?.nearest(points, 1)?;
    Ok(nearest.iter().flatten().map(|hit| hit.row as usize).collect())
}

/// k-means++: picks each row with a chance proportional to its squared distance from earlier picks.
fn kmeans_plus_plus<F: Float>(
    points: Points<'_, F>,
    context: Context<'_, F>,
    count: usize,
    seed: Seed,
) -> Result<Vec<F>> {
    const CHUNK: usize = 1024;
    let (mut rng, space) = (seed.rng(), context.space);
    let mut weights = vec![f64::INFINITY; points.len()];
    let mut sums: Vec<f64> = Vec::new();
    let mut centres = Vec::with_capacity(count * points.columns());
    for _ in 0..count {
        context.control.check()?;
        let total: f64 = sums.iter().sum();
        let picked = if total > 0.0 {
            let mut left = rng.random::<f64>() * total;
            let chunk = position_of(&sums, &mut left);
            let rows = chunk * CHUNK..points.len().min((chunk + 1) * CHUNK);
            rows.start + position_of(&weights[rows], &mut left)
        } else {
            rng.random_range(0..points.len())
        };
        let centre = points.row(picked);
        centres.extend_from_slice(centre);
        let chunks = weights.chunks_mut(CHUNK).enumerate();
        sums = parallel::map(chunks, points.len() * points.columns(), |(chunk, weights)| {
            for (weight, row) in weights.iter_mut().zip(chunk * CHUNK..) {
                *weight =
                    weight.min((space.distance(points.row(row), centre) / space.unit()).powi(2));
            }
            weights.iter().sum()
        });
    }
    Ok(centres)
}

/// The index at which the cumulative weight exceeds `left`. Subtracts earlier weights from `left`.
fn position_of(weights: &[f64], left: &mut f64) -> usize {
    for (position, &weight) in weights.iter().enumerate() {
        if *left < weight {
            return position;
        }
        *left -= weight;
    }
    weights.len() - 1
}
