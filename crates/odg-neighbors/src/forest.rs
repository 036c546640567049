//! Search for many queries. Points and queries are both sorted into cells.

use std::sync::Mutex;

use odg_core::parallel::{self, lock};
use odg_core::{Control, Float, Points, Result, RowId, Space};

use crate::collector::{Collector, Goal, Search};
use crate::distinct::{Copies, collapse};
use crate::filter::{Cells, FilterKind};
use crate::partition::Partition;
use crate::tile::Tile;
use crate::walk::{Block, Walk};

/// From this many columns on, a product is costly enough to be worth reusing for the mirror block.
const MIRROR_COLUMNS: usize = 12;

pub(crate) struct Forest {
    cells: Cells,
    copies: Copies,
}

impl Forest {
    pub fn new<F: Float>(points: Points<'_, F>, space: &Space, kind: FilterKind) -> Self {
        let (firsts, copies) = collapse(points);
        Self { cells: Cells::new(points, space, firsts, kind), copies }
    }

    pub fn search<F: Float>(&self, search: Search<'_, F>, control: &Control) -> Result<()> {
        let Search { points, queries, space, goal, .. } = search;
        let search = Search { point_copies: &self.copies, ..search };
        if self.cells.kind == FilterKind::Tile && queries.is(&points) {
            let mirror = matches!(goal, Goal::Nearest { .. })
                && space.metric().squares()
                && space.columns() >= MIRROR_COLUMNS;
            let search = Search { query_copies: &self.copies, ..search };
            self.run(search, self.cells.partition.cells().collect(), mirror, control)
        } else if points.len() <= Tile::CAPACITY {
            let in_order: Vec<RowId> = (0..queries.len() as RowId).collect();
            self.run(search, in_order.chunks(Tile::CAPACITY).collect(), false, control)
        } else {
            let (firsts, copies) = collapse(queries);
            let blocks = Partition::new(queries, space, firsts, Tile::CAPACITY);
            let search = Search { query_copies: &copies, ..search };
            self.run(search, blocks.cells().collect(), false, control)
        }
    }

    fn run<F: Float>(
        &self,
        search: Search<'_, F>,
        blocks: Vec<&[RowId]>,
        mirror: bool,
        control: &Control,
    ) -> Result<()> {
        let total = blocks.iter().map(|queries| queries.len()).sum();
        let work = total * (search.points.len().min(4096) * search.space.columns() / 16 + 200);
        let start = |number: usize| Block::new(Collector::new(search, blocks[number]));
        // A mirror with loose bounds would measure many far rows, so tighten all bounds first.
        let mirrors =
            parallel::try_map(0..if mirror { blocks.len() } else { 0 }, work, |number| {
                let mut walk = Walk::new(&self.cells, start(number), None, control);
                walk.scan_own_cells()?;
                Ok(Mutex::new(Some(walk.pause())))
            })?;
        let advance = control.stage("searching", total);
        let walk = |number: usize| {
            control.check()?;
            let waiting = mirrors.get(number).and_then(|block| lock(block).take());
            let mirrors = mirror.then_some((number, &mirrors[..]));
            Walk::new(&self.cells, waiting.unwrap_or_else(|| start(number)), mirrors, control)
                .finish()?;
            advance(blocks[number].len())
        };
        parallel::try_map(0..blocks.len(), work, walk).map(drop)
    }
}
