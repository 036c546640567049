//! The suite for [`NeighborIndex`].

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use odg::neighbors::{Hit, Lists, Searcher};
use odg::{
    Control, Float, Matrix, Metric, NeighborIndex, Points, Rng, RowId, Scaling, Seed, Space,
};
use odg_core::parallel;
use proptest::prelude::{Just, Strategy, any, prop_assert, prop_assert_eq, prop_oneof};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::reference::ranked;
use crate::{Awkward, Checked, Layout, Sample, Scale, Violation, awkward, for_all, geometries};

/// Checks that `index` finds exactly the hits of brute force, ties and limits included.
pub fn check_index<F: Float>(index: &dyn NeighborIndex<F>) -> Result<(), Violation> {
    let queries = prop_oneof![
        6 => Just(Queries::Points),
        3 => (0..20usize).prop_map(Queries::Rows),
        3 => (0..20usize).prop_map(Queries::OtherRows),
        1 => Just(Queries::OtherRows(641)),
    ];
    let k = prop_oneof![4 => 1..8usize, 1 => 0..200usize];
    let trials = (awkward(), geometries(), queries, any::<bool>(), k).prop_map(
        |(data, geometry, queries, selected, k)| Trial { data, geometry, queries, selected, k },
    );
    for_all(64, trials, |trial| trial.run(index))
}

/// Like [`check_index`], on up to 36,000 rows and on one to four threads. Indexes switch algorithms
/// with the size of the data, so each trial has a different shape. The widest has 131 columns;
/// trials past `max_columns` are skipped, for an index that is slow on them.
pub fn check_index_at_scale<F: Float>(
    index: &dyn NeighborIndex<F>,
    max_columns: usize,
) -> Result<(), Violation> {
    use {Layout::*, Metric::*, Queries::*, Scale::*};
    let (none, min_max) = (Scaling::None, Scaling::MinMax);
    let trials = [
        // A few queries against many points.
        (20_000, 3, Grid, Offset, (none, Euclidean), Rows(60)),
        (6_000, 30, Duplicates, Huge, (min_max, L1), OtherRows(60)),
        // Many queries against few points.
        (900, 7, Grid, Tiny, (none, L1), OtherRows(3_300)),
        // Many of both, in few columns.
        (36_000, 2, Grid, Unit, (min_max, Euclidean), Rows(1_200)),
        (20_000, 3, Blobs, Offset, (none, L1), OtherRows(700)),
        (700, 2, Outlier, Huge, (none, Euclidean), Points),
        (3_000, 1, Duplicates, Tiny, (none, Euclidean), Points),
        // In more columns.
        (2_500, 6, Blobs, Mixed, (min_max, Euclidean), Points),
        (6_000, 14, Duplicates, Offset, (none, Euclidean), Rows(3_300)),
        (1_500, 16, Line, Huge, (none, L1), Points),
        // In so many columns that one matrix product serves two blocks (the mirror).
        (1_700, 24, Grid, Offset, (none, Euclidean), Points),
        (1_500, 25, Outlier, Tiny, (min_max, Euclidean), Points),
        (4_400, 24, Duplicates, Unit, (none, Euclidean), Points),
        // With so many rows to each neighbour that coarse filters decide.
        (9_000, 9, Blobs, Unit, (none, Euclidean), OtherRows(700)),
        (5_000, 21, Blobs, Tiny, (none, Euclidean), Points),
        (3_000, 65, Blobs, Offset, (min_max, Euclidean), Rows(130)),
        (1_500, 131, Blobs, Huge, (none, Euclidean), Points),
    ];
    let trials = trials.into_iter().filter(|&(_, columns, ..)| columns <= max_columns);
    for (number, (rows, columns, layout, scale, geometry, queries)) in (0..).zip(trials) {
        let plain = Awkward::blobs(&[rows], columns);
        let data = Awkward { layout, scale, seed: number as u64, ..plain };
        let trial = Trial { data, geometry, queries, selected: number % 3 == 1, k: 1 + number % 7 };
        let threads = 1 + (number + size_of::<F>() / 4) % 4;
        for_all(1, Just((trial, threads)), |(trial, threads)| {
            parallel::pool(threads)?.install(|| trial.run(index))
        })?;
    }
    Ok(())
}

/// Brute force answers at most this many queries of a batch.
const CHECKED: usize = 64;

#[derive(Debug, Clone)]
struct Trial {
    data: Awkward,
    geometry: (Scaling, Metric),
    queries: Queries,
    /// Whether the points are most of the rows in random order, instead of the whole matrix.
    selected: bool,
    k: usize,
}

#[derive(Debug, Clone, Copy)]
enum Queries {
    /// The indexed points themselves.
    Points,
    /// Random rows of the same matrix, repeats included.
    Rows(usize),
    /// Rows of another matrix: on, between and far beyond the points.
    OtherRows(usize),
}

impl Trial {
    fn run<F: Float>(&self, index: &dyn NeighborIndex<F>) -> Checked {
        let (sample, mut rng) = (self.data.sample::<F>(), Seed(self.data.seed).child(1).rng());
        let (matrix, space) = (sample.matrix()?, sample.space(self.geometry.0, self.geometry.1)?);
        let all = sample.rows_where(|_| true);
        let mut most = all.clone();
        most.shuffle(&mut rng);
        most.truncate(all.len() * 7 / 8);
        let points = if self.selected { Points::select(matrix, &most)? } else { matrix.into() };
        let (ids, values): (Vec<RowId>, Vec<F>);
        let queries = match self.queries {
            Queries::Points => points,
            Queries::Rows(count) => {
                ids = (0..count).filter_map(|_| all.choose(&mut rng).copied()).collect();
                Points::select(matrix, &ids)?
            }
            Queries::OtherRows(count) => {
                values = (0..count).flat_map(|_| stranger(&sample, &mut rng)).collect();
                Matrix::new(&values, sample.columns)?.into()
            }
        };
        self.compare(&*index.build(points, &space, &Control::default())?, &space, points, queries)
    }

    fn compare<F: Float>(
        &self,
        searcher: &dyn Searcher<F>,
        space: &Space,
        points: Points<'_, F>,
        queries: Points<'_, F>,
    ) -> Checked {
        let k = self.k;
        let checked = (0..queries.len()).step_by(queries.len().div_ceil(CHECKED).max(1));
        let truth: Vec<(usize, Vec<Hit>)> = checked
            .map(|query| (query, ranked(space, points, queries.row(query), k + 1)))
            .collect();
        let agrees =
            |search: &str, lists: Lists, most: usize, keep: &dyn Fn(usize, &Hit) -> bool| {
                prop_assert_eq!(lists.len(), queries.len());
                for (query, hits) in &truth {
                    let expected = hits.iter().copied().filter(|hit| keep(*query, hit)).take(most);
                    let expected: Vec<Hit> = expected.collect();
                    let found = lists.get(*query);
                    prop_assert_eq!(found, expected, "`{}` differs from brute force", search);
                }
                Ok(())
            };

        if let Queries::OtherRows(_) = self.queries {
            agrees("nearest", searcher.nearest(queries, k)?, k, &|_, _| true)?;
        } else {
            let is_other = |query, hit: &Hit| points.id(hit.row as usize) != queries.id(query);
            agrees("nearest_others", searcher.nearest_others(queries, k)?, k, &is_other)?;
            self.compare_near_enough(searcher, space, queries, &truth)?;
        }

        // Each radius is exactly the distance of a hit, or the number just below it.
        let mut radii = vec![0.0; queries.len()];
        for (number, (query, hits)) in truth.iter().enumerate() {
            let distance = hits.get(number % (k + 1)).map_or(0.0, |hit| hit.distance);
            radii[*query] = if number % 3 == 2 { distance.next_down().max(0.0) } else { distance };
        }
        let in_radius = |query: usize, hit: &Hit| hit.distance <= radii[query];
        agrees("within", searcher.within(queries, &radii)?, usize::MAX, &in_radius)?;

        let limit = truth.get(k.saturating_sub(1)).map_or(0.0, |(query, _)| radii[*query]);
        let in_limit = |_, hit: &Hit| hit.distance <= limit;
        agrees("nearest_within", searcher.nearest_within(queries, k, limit)?, k, &in_limit)?;

        let visits: Vec<AtomicUsize> = radii.iter().map(|_| AtomicUsize::new(0)).collect();
        searcher.visit_nearest(queries, k, 0.0, &|query, _| {
            visits[query].fetch_add(1, Relaxed);
        })?;
        let once = visits.iter().all(|visits| visits.load(Relaxed) == 1);
        prop_assert!(once, "`visit_nearest` must visit each query once, even with no hit");
        Ok(())
    }

    /// Half of the checked queries have more than `k` points near enough, and the others too few.
    fn compare_near_enough<F: Float>(
        &self,
        searcher: &dyn Searcher<F>,
        space: &Space,
        queries: Points<'_, F>,
        truth: &[(usize, Vec<Hit>)],
    ) -> Checked {
        let (points, mut enough) = (searcher.points(), vec![0.0; queries.len()]);
        for (number, (query, hits)) in truth.iter().enumerate() {
            let furthest = hits.iter().take(self.k).next_back().map_or(0.0, |hit| hit.distance);
            enough[*query] = furthest * if number % 2 == 0 { 1.0 } else { 1.5 };
        }
        let lists = searcher.near_enough(queries, self.k, &enough)?;
        for (query, hits) in truth {
            let is_other = |hit: &Hit| points.id(hit.row as usize) != queries.id(*query);
            let nearest = Vec::from_iter(hits.iter().copied().filter(is_other).take(self.k));
            let will_do = |hit: &Hit| {
                let distance = space.distance(queries.row(*query), points.row(hit.row as usize));
                is_other(hit) && distance == hit.distance && distance < enough[*query]
            };
            let found = lists.get(*query);
            let differ = found.is_sorted_by(|a, b| a.order(b).is_lt());
            let settled = found.len() == self.k && differ && found.iter().all(will_do);
            prop_assert!(found == nearest || settled, "`near_enough` gave {:?}", found);
        }
        Ok(())
    }
}

fn stranger<F: Float>(sample: &Sample<F>, rng: &mut Rng) -> Vec<F> {
    let [from, to] = [(); 2].map(|()| sample.row(rng.random_range(0..sample.classes.len() as u32)));
    let step = [0.0, 0.5, 0.5, 0.01, 3.0, 1e4][rng.random_range(0..6)];
    let along = |(from, to): (&F, &F)| from.to_f64() + step * (to.to_f64() - from.to_f64());
    from.iter().zip(to).map(along).map(F::from_f64).collect()
}
