//! Search for a few queries, where sorting the points would cost more than it saves: every point
//! is packed into a tile once, scored against all the queries, and forgotten.

use odg_core::{Control, Float, Result, RowId, parallel};

use crate::collector::{Collector, Search};
use crate::tile::{Scanner, Tile};

pub(crate) fn sweep<F: Float>(search: Search<'_, F>, control: &Control) -> Result<()> {
    let Search { points, space, .. } = search;
    let queries: Vec<RowId> = (0..search.queries.len() as RowId).collect();
    let work = points.len() * queries.len() * space.columns() / 16;
    let slabs = if parallel::worthwhile(work) { 4 * rayon::current_num_threads() } else { 1 };
    let slab_size = points.len().div_ceil(slabs).next_multiple_of(Tile::CAPACITY);
    let advance = control.stage("searching", points.len());

    let collectors = parallel::try_map(parallel::blocks(points.len(), slab_size), work, |slab| {
        let mut collector = Collector::new(search, &queries);
        let (slots, mut scanner) = (collector.slots(), Scanner::new(&collector));
        for start in slab.clone().step_by(Tile::CAPACITY) {
            let rows: Vec<RowId> =
                (start as RowId..slab.end.min(start + Tile::CAPACITY) as RowId).collect();
            let centre = points.row(start).iter().map(|value| value.to_f64()).collect();
            Tile::new(points, space, &rows, centre).scan(
                &rows,
                &mut collector,
                &slots,
                None,
                &mut scanner,
            );
            advance(rows.len())?;
        }
        Ok(collector)
    })?;
    let mut merged = Collector::new(search, &queries);
    collectors.iter().for_each(|collector| merged.absorb(collector));
    merged.finish();
    Ok(())
}
