//! The points sorted into cells. Each cell has a filter, which cheaply rules out rows that are too
//! far from a query. A cell's filter is built when the first query reaches it.

use std::sync::OnceLock;

use odg_core::{Error, Float, Points, Result, RowId, Space};

use crate::collector::Search;
#[cfg(feature = "kd-tree")]
use crate::kd::{self, KdCell};
use crate::partition::{Node, Partition};
use crate::tile::Tile;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FilterKind {
    #[cfg(feature = "kd-tree")]
    KdTree,
    Tile,
}

impl FilterKind {
    pub fn fastest(space: &Space) -> Self {
        match (0..space.columns()).filter(|&column| space.varies(column)).count() {
            #[cfg(feature = "kd-tree")]
            0..=3 => Self::KdTree,
            _ => Self::Tile,
        }
    }
}

pub(crate) enum Filter {
    #[cfg(feature = "kd-tree")]
    KdTree(KdCell),
    Tile(Tile),
}

pub(crate) struct Cells {
    pub kind: FilterKind,
    pub partition: Partition,
    filters: Vec<OnceLock<Result<Filter>>>,
}

impl Cells {
    /// Sorts the points at the positions `rows`.
    pub fn new<F: Float>(
        points: Points<'_, F>,
        space: &Space,
        rows: Vec<RowId>,
        kind: FilterKind,
    ) -> Self {
        let cell_size = match kind {
            #[cfg(feature = "kd-tree")]
            FilterKind::KdTree => kd::CELL_SIZE,
            FilterKind::Tile if space.metric().squares() => Tile::CAPACITY,
            // L1 uses no matrix product, so smaller cells cost little and let more rows be skipped.
            FilterKind::Tile => Tile::CAPACITY / 3,
        };
        let partition = Partition::new(points, space, rows, cell_size);
        Self { kind, filters: partition.cells().map(|_| OnceLock::new()).collect(), partition }
    }

    pub fn filter<F: Float>(
        &self,
        search: Search<'_, F>,
        cell: usize,
        node: &Node,
    ) -> Result<&Filter> {
        let (Search { points, space, .. }, rows) = (search, self.partition.cell(cell));
        // Building a filter is single-threaded, so waiting for another thread here cannot deadlock.
        let filter = self.filters[cell].get_or_init(|| match self.kind {
            #[cfg(feature = "kd-tree")]
            FilterKind::KdTree => {
                KdCell::new(points, space, rows, &node.bounds).map(Filter::KdTree)
            }
            FilterKind::Tile => {
                Ok(Filter::Tile(Tile::new(points, space, rows, node.centre.clone())))
            }
        });
        filter.as_ref().map_err(Error::clone)
    }
}
