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
use crate::screen::Screen;
use crate::simd::{LANES, Lanes};
use crate::tile::{Scanner, Tile};

/// From this many columns on, a product costs enough that using it for both its tiles pays.
const MIRROR_COLUMNS: usize = 12;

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
            FilterKind::Tile => Tile::CAPACITY,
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
        if self.kind == FilterKind::Tile && queries.is(&points) {
            let mirror = matches!(goal, Goal::Nearest { .. })
                && space.metric() == Metric::Euclidean
                && space.columns() >= MIRROR_COLUMNS;
            let search = Search { query_copies: &self.copies, ..search };
            self.run(search, self.partition.cells().collect(), mirror, control)
        } else if points.len() <= Tile::CAPACITY {
            let in_order: Vec<RowId> = (0..queries.len() as RowId).collect();
            self.run(search, in_order.chunks(Tile::CAPACITY).collect(), false, control)
        } else {
            let (firsts, copies) = collapse(queries);
            let blocks = Partition::new(queries, space, firsts, Tile::CAPACITY);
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
        let total = blocks.iter().map(|queries| queries.len()).sum();
        let work = total * (search.points.len().min(4096) * search.space.columns() / 16 + 200);
        // A mirror with loose bounds would measure many far rows, so each first meets its own cell.
        let cells = if mirror { self.partition.root.cells() } else { Vec::new() };
        let mirrors = parallel::try_map(cells, work, |(cell, node)| {
            control.check()?;
            let mut collector = start(blocks[cell]).collector;
            if let Filter::Tile(tile) = self.filter(search, cell, node)? {
                let (slots, mut scanner) = (collector.slots(), Scanner::new(&collector));
                tile.scan(blocks[cell], &mut collector, &slots, None, &mut scanner);
            }
            Ok(Mutex::new(Some(Block { collector, served: vec![cell] })))
        })?;
        let advance = control.stage("searching", total);
        let walk = |number: usize| {
            let queries = blocks[number];
            control.check()?;
            let waiting = mirrors.get(number).and_then(|block| lock(block).take());
            let Block { collector, mut served } = waiting.unwrap_or_else(|| start(queries));
            served.sort_unstable();
            let (screen, scanner) = (Screen::new(&collector), Scanner::new(&collector));
            let mut walk = Walk {
                forest: self,
                number,
                collector,
                screen,
                scanner,
                served,
                mirrors: &mirrors,
                control,
            };
            walk.visit(&self.partition.root, &Screen::all(queries.len()))?;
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
    /// The block's number, which in a search with mirrors is also its cell's.
    number: usize,
    collector: Collector<'s, F>,
    screen: Screen,
    scanner: Scanner,
    served: Vec<usize>,
    mirrors: &'a [Waiting<'s, F>],
    control: &'a Control,
}

impl<F: Float> Walk<'_, '_, F> {
    fn visit(&mut self, node: &Node, active: &[Lanes]) -> Result<()> {
        if matches!(&node.content, Content::Cell(cell) if self.served.binary_search(cell).is_ok()) {
            return Ok(());
        }
        let space = self.collector.search.space;
        let active = self.screen.reaching(node, space, self.collector.bounds(), active);
        if active.iter().all(|lanes| lanes.0 == 0) {
            return Ok(());
        }
        match &node.content {
            Content::Cell(cell) => self.scan(*cell, node, &active),
            Content::Halves(halves) => {
                // The nearer half goes first, because its hits tighten the bounds for the other.
                let centre = &self.screen.centre;
                let key = |half: &Node| {
                    (
                        space.distance_to_box(centre, &half.bounds),
                        space.distance(&half.centre, centre),
                    )
                };
                let near = usize::from(key(&halves[1]) < key(&halves[0]));
                self.visit(&halves[near], &active)?;
                self.visit(&halves[1 - near], &active)
            }
        }
    }

    fn scan(&mut self, cell: usize, node: &Node, active: &[Lanes]) -> Result<()> {
        self.control.check()?;
        let (rows, collector) = (self.forest.partition.cell(cell), &mut self.collector);
        let mut slots = Vec::with_capacity(collector.len());
        for (first, lanes) in (0..).step_by(LANES).zip(active) {
            slots.extend(lanes.map(|lane| (first + lane) as u32));
        }
        match self.forest.filter(collector.search, cell, node)? {
            Filter::KdTree(tree) => tree.scan(rows, collector, &slots),
            Filter::Tile(tile) => {
                // If most of this block needs that cell, most of that cell will need this block.
                let mirror =
                    self.mirrors.get(cell).filter(|_| 5 * slots.len() > 3 * collector.len());
                let mut mirror = mirror.and_then(|block| block.try_lock().ok());
                match mirror.as_deref_mut().and_then(Option::as_mut) {
                    Some(other) => {
                        let all = collector.slots();
                        tile.scan(
                            rows,
                            collector,
                            &all,
                            Some(&mut other.collector),
                            &mut self.scanner,
                        );
                        other.served.push(self.number);
                    }
                    None => tile.scan(rows, collector, &slots, None, &mut self.scanner),
                }
            }
        }
        Ok(())
    }
}
