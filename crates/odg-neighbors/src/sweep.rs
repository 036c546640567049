//! Search for a few queries, where sorting the points would cost more than it saves: every point
//! is packed into a tile once, scored against all the queries, and forgotten.

use std::sync::Mutex;

use odg_core::parallel::{self, lock};
use odg_core::{Control, Float, Result, RowId};

use crate::collector::{Collector, Search};
use crate::tile::{Scanner, Tile};

pub(crate) fn sweep<F: Float>(search: Search<'_, F>, control: &Control) -> Result<()> {
    let Search { points, space, .. } = search;
    let queries: Vec<RowId> = (0..search.queries.len() as RowId).collect();
    let work = points.len() * (queries.len() + 16) * space.columns() / 16;
    let tiles = points.len().div_ceil(Tile::CAPACITY);
    // Each collector starts with no bounds, so there are no more of them than threads.
    let threads =
        if parallel::worthwhile(work) { rayon::current_num_threads().min(tiles) } else { 1 };
    let waiting = Mutex::new(parallel::blocks(points.len(), Tile::CAPACITY));
    let next = || lock(&waiting).next();
    let advance = control.stage("searching", points.len());

    let collectors = parallel::try_map(0..threads, work, |_| {
        let mut collector = Collector::new(search, &queries);
        let (mut slots, mut scanner) = (collector.slots(), Scanner::new(&collector));
        while !slots.is_empty()
            && let Some(tile) = next()
        {
            let rows: Vec<RowId> = (tile.start as RowId..tile.end as RowId).collect();
            let tile = Tile::new(points, space, &rows, points.mean(tile.step_by(8)));
            tile.scan(&rows, &mut collector, &slots, None, &mut scanner);
            slots.retain(|&slot| !collector.is_settled(slot));
            advance(rows.len())?;
        }
        Ok(collector)
    })?;
    let merged = collectors.into_iter().reduce(Collector::absorb);
    merged.into_iter().for_each(Collector::finish);
    Ok(())
}
