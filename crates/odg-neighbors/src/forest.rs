//! Search for many queries. Points and queries are both sorted into cells. A block of queries
//! walks the points' tree together, and each query drops out where nothing can be near enough.
//! A cell gets its filter only when the first query reaches it.

use std::sync::{Mutex, OnceLock};

use odg_core::parallel::{self, lock};
use odg_core::{Control, Error, Float, Metric, Points, Result, RowId, Space};

use crate::collector::{Collector, Goal, Search};
use crate::distinct::{Copies, collapse};
use crate::kd::{self, KdCell};
use crate::partition::{Content, Node, Partition};
use crate::tile::{Scratch, Tile};

/// From this many columns on, a product costs enough that using it for both its tiles pays.
const MIRROR_COLUMNS: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FilterKind {
    KdTree,
    Tile,
}

enum Filter {
    KdTree(KdCell),
    Tile(Tile),
}

pub(crate) struct Forest {
    kind: FilterKind,
    copies: Copies,
    partition: Partition,
    filters: Vec<OnceLock<Result<Filter>>>,
}

/// A block of queries that has not had its turn. It is taken out when it does.
type Waiting<'a, F> = Mutex<Option<Block<'a, F>>>;

struct Block<'a, F> {
    collector: Collector<'a, F>,
    /// The cells that have already offered their rows, as mirrors.
    served: Vec<usize>,
}

impl Forest {
    pub fn new<F: Float>(points: Points<'_, F>, space: &Space, kind: FilterKind) -> Self {
        let cell_size = match kind {
            FilterKind::KdTree => kd::CELL_SIZE,
            FilterKind::Tile => Tile::capacity(space.columns()),
        };
        let (firsts, copies) = collapse(points);
        let partition = Partition::new(points, space, firsts, cell_size);
        Self {
            kind,
            copies,
            filters: partition.cells().map(|_| OnceLock::new()).collect(),
            partition,
        }
    }

    pub fn search<F: Float>(&self, search: Search<'_, F>, control: &Control) -> Result<()> {
        let Search { points, queries, space, goal, .. } = search;
        let search = Search { point_copies: &self.copies, ..search };
        let block_size = Tile::capacity(space.columns());
        if self.kind == FilterKind::Tile && queries.is(&points) {
            let mirror = matches!(goal, Goal::Nearest { .. })
                && space.metric() == Metric::Euclidean
                && space.columns() >= MIRROR_COLUMNS;
            let search = Search { query_copies: &self.copies, ..search };
            self.run(search, self.partition.cells().collect(), mirror, control)
        } else if points.len() <= 4 * block_size {
            let in_order: Vec<RowId> = (0..queries.len() as RowId).collect();
            self.run(search, in_order.chunks(block_size).collect(), false, control)
        } else {
            let (firsts, copies) = collapse(queries);
            let blocks = Partition::new(queries, space, firsts, block_size);
            self.run(
                Search { query_copies: &copies, ..search },
                blocks.cells().collect(),
                false,
                control,
            )
        }
    }

    fn run<F: Float>(
        &self,
        search: Search<'_, F>,
        blocks: Vec<&[RowId]>,
        mirror: bool,
        control: &Control,
    ) -> Result<()> {
        let start =
            |queries| Block { collector: Collector::new(search, queries), served: Vec::new() };
        let mirrors: Vec<Waiting<'_, F>> = match mirror {
            true => blocks.iter().map(|queries| Mutex::new(Some(start(queries)))).collect(),
            false => Vec::new(),
        };
        let total = blocks.iter().map(|queries| queries.len()).sum();
        let advance = control.stage("searching", total);
        let work = total * (search.points.len().min(4096) * search.space.columns() / 16 + 200);
        let walk = |number: usize| {
            let queries = blocks[number];
            control.check()?;
            let waiting = mirrors.get(number).and_then(|block| lock(block).take());
            let Block { collector, mut served } = waiting.unwrap_or_else(|| start(queries));
            served.sort_unstable();
            let (slots, scratch) = (collector.slots(), Scratch::default());
            let centre = search.queries.mean(queries.iter().map(|&query| query as usize));
            let mut walk = Walk {
                forest: self,
                number,
                collector,
                centre,
                served,
                mirrors: &mirrors,
                scratch,
                control,
            };
            walk.visit(&self.partition.root, &slots)?;
            walk.collector.finish();
            advance(queries.len())
        };
        parallel::try_map(0..blocks.len(), work, walk).map(drop)
    }

    fn filter<F: Float>(&self, search: Search<'_, F>, cell: usize, node: &Node) -> Result<&Filter> {
        let (Search { points, space, .. }, rows) = (search, self.partition.cell(cell));
        // Building a filter uses no threads, so waiting for another thread's cannot deadlock.
        let filter = self.filters[cell].get_or_init(|| match self.kind {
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

struct Walk<'a, 's, F> {
    forest: &'a Forest,
    number: usize,
    collector: Collector<'s, F>,
    centre: Vec<f64>,
    served: Vec<usize>,
    mirrors: &'a [Waiting<'s, F>],
    scratch: Scratch,
    control: &'a Control,
}

impl<F: Float> Walk<'_, '_, F> {
    fn visit(&mut self, node: &Node, slots: &[u32]) -> Result<()> {
        if matches!(&node.content, Content::Cell(cell) if self.served.binary_search(cell).is_ok()) {
            return Ok(());
        }
        let slots = self.reaching(node, slots);
        if slots.is_empty() {
            return Ok(());
        }
        match &node.content {
            Content::Cell(cell) => self.scan(*cell, node, &slots),
            Content::Halves(halves) => {
                // The nearer half goes first, because its hits tighten the bounds for the other.
                let space = self.collector.search.space;
                let key = |half: &Node| {
                    (half.gap(space, &self.centre), space.distance(&half.centre, &self.centre))
                };
                let near = usize::from(key(&halves[1]) < key(&halves[0]));
                self.visit(&halves[near], &slots)?;
                self.visit(&halves[1 - near], &slots)
            }
        }
    }

    fn reaching(&self, node: &Node, slots: &[u32]) -> Vec<u32> {
        let (collector, space) = (&self.collector, self.collector.search.space);
        let mut kept = vec![0; slots.len()];
        let mut count = 0;
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for &slot in slots {
                    kept[count] = slot;
                    count += usize::from(node.may_reach(
                        space,
                        collector.row(slot),
                        collector.bound(slot),
                    ));
                }
            },
        );
        kept.truncate(count);
        kept
    }

    fn scan(&mut self, cell: usize, node: &Node, slots: &[u32]) -> Result<()> {
        self.control.check()?;
        let (rows, collector) = (self.forest.partition.cell(cell), &mut self.collector);
        match self.forest.filter(collector.search, cell, node)? {
            Filter::KdTree(tree) => tree.scan(rows, collector, slots),
            Filter::Tile(tile) => {
                // If most of this block needs that cell, most of that cell will need this block.
                let mirror = self.mirrors.get(cell).filter(|_| 2 * slots.len() > collector.len());
                let mut mirror = mirror.and_then(|block| block.try_lock().ok());
                match mirror.as_deref_mut().and_then(Option::as_mut) {
                    Some(other) => {
                        let all = collector.slots();
                        tile.scan(
                            rows,
                            collector,
                            &all,
                            Some(&mut other.collector),
                            &mut self.scratch,
                        );
                        other.served.push(self.number);
                    }
                    None => tile.scan(rows, collector, slots, None, &mut self.scratch),
                }
            }
        }
        Ok(())
    }
}
