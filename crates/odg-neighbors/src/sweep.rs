//! Search for a few queries, where sorting the points would cost more than it saves: every point
//! is packed into a tile once, scored against all the queries, and forgotten.

use odg_core::{Control, Float, Result, RowId, parallel};

use crate::collector::{Collector, Search};
use crate::simd::LANES;
use crate::tile::{Scanner, Tile};

/// The tiles that are held at once have about this many values for each thread.
const VALUES_PER_THREAD: usize = 1 << 18;
/// Queries are shared out in this many blocks for each thread, as some are settled sooner.
const BLOCKS_PER_THREAD: usize = 4;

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
        let tiles = parallel::map(rows.chunks(Tile::CAPACITY), work, |rows| {
            let centre = points.mean(rows.iter().step_by(8).map(|&row| row as usize));
            (rows, Tile::new(points, space, rows, centre))
        });
        parallel::map(&mut blocks, work, |(open, scanner, collector)| {
            for (rows, tile) in &tiles {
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
