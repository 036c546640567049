//! Brute-force search for a few queries, where building a tree would cost more than it saves. Each
//! point is packed into a tile once, scored against all the queries, and then dropped.

use odg_core::{Control, Float, Points, Result, RowId, parallel};

use crate::collector::{Collector, Goal, Search};
use crate::distinct::collapse;
use crate::simd::LANES;
use crate::tile::{Scanner, Tile};

/// The tiles that are held at once have about this many values for each thread.
const VALUES_PER_THREAD: usize = 1 << 18;
/// Queries are split into this many blocks per thread, as some blocks finish sooner than others.
const BLOCKS_PER_THREAD: usize = 4;

/// The prefilter is worthwhile if at most one pair in this many passes it.
const PAIRS_PER_MEASURE: usize = 200;
const TRIAL_QUERIES: usize = 4 * LANES;

pub(crate) fn sweep<F: Float>(search: Search<'_, F>, control: &Control) -> Result<()> {
    let Search { points, space, .. } = search;
    let queries: Vec<RowId> = (0..search.queries.len() as RowId).collect();
    let work = points.len() * (queries.len() + 64) * space.columns() / 16;
    let threads = if parallel::worthwhile(work) { rayon::current_num_threads() } else { 1 };
    let block = queries.len().div_ceil(BLOCKS_PER_THREAD * threads).next_multiple_of(LANES);
    let mut blocks = parallel::map(queries.chunks(block), work, |queries| {
        let collector = Collector::new(search, queries);
        (collector.slots(), Scanner::new(&collector), collector)
    });
    let wave =
        threads * (VALUES_PER_THREAD / space.columns()).max(1).next_multiple_of(Tile::CAPACITY);
    let advance = control.stage("searching", points.len());

    for wave in parallel::blocks(points.len(), wave) {
        let rows = Vec::from_iter(wave.start as RowId..wave.end as RowId);
        let tiles =
            parallel::map(rows.chunks(Tile::CAPACITY), work, |rows| (rows, tile_of(search, rows)));
        parallel::map(&mut blocks, work, |(open, scanner, collector)| {
            for (rows, tile) in &tiles {
                if open.is_empty() {
                    break;
                }
                tile.scan(rows, collector, open, None, scanner);
                open.retain(|&slot| !collector.is_settled(slot));
            }
        });
        advance(rows.len())?;
        if blocks.iter().all(|(open, ..)| open.is_empty()) {
            break;
        }
    }
    parallel::map(blocks, work, |(.., collector)| collector.finish());
    Ok(())
}

/// Whether, on a sample, the prefilter rules out so many pairs that a sweep beats the tree. Radius
/// searches only. The tree is faster for k-NN, for duplicate rows and for tight clusters.
pub(crate) fn prefilter_suffices<F: Float>(search: Search<'_, F>) -> bool {
    let Search { points, queries, goal: Goal::Within { radii, .. }, .. } = search else {
        return false;
    };
    let sample =
        |len: usize, most: usize| Vec::from_iter((0..len as RowId).step_by(len.div_ceil(most)));
    let (rows, queries) =
        (sample(points.len(), Tile::CAPACITY), sample(queries.len(), TRIAL_QUERIES));
    let ids = points.ids(rows.iter().map(|&row| row as usize));
    let distinct = Points::select(points.matrix(), &ids).map_or(0, |rows| collapse(rows).0.len());
    if 10 * distinct <= 9 * rows.len() {
        return false;
    }

    let goal = Goal::Within { radii, visit: &|_, _| {} };
    let mut collector = Collector::new(Search { goal, ..search }, &queries);
    let (slots, mut scanner) = (collector.slots(), Scanner::new(&collector));
    let left = tile_of(search, &rows).filter(&rows, &mut collector, &slots, None, &mut scanner);
    left.is_some_and(|left| 10 * left.len() < slots.len())
        && collector.measured * PAIRS_PER_MEASURE <= rows.len() * slots.len()
}

fn tile_of<F: Float>(Search { points, space, .. }: Search<'_, F>, rows: &[RowId]) -> Tile {
    Tile::new(points, space, rows, points.mean(rows.iter().step_by(8).map(|&row| row as usize)))
}
