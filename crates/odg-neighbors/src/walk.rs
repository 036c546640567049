//! Traverses the tree with a whole block of queries at once. A query skips each subtree that lies
//! beyond its bound.

use std::collections::BTreeMap;
use std::sync::Mutex;

use odg_core::{Control, Float, Result};

use crate::collector::{Collector, Goal};
use crate::filter::{Cells, Filter};
use crate::partition::{Content, Node};
use crate::screen::Screen;
use crate::simd::{LANES, Lanes};
use crate::tile::Scanner;

/// What a block of queries has found so far.
pub(crate) struct Block<'s, F> {
    collector: Collector<'s, F>,
    /// For each cell that some queries scanned early, the queries that have yet to scan it.
    pending: BTreeMap<usize, Vec<Lanes>>,
    has_bounds: bool,
}

impl<'s, F: Float> Block<'s, F> {
    pub fn new(collector: Collector<'s, F>) -> Self {
        Self { collector, pending: BTreeMap::new(), has_bounds: false }
    }
}

/// When points are searched against themselves, each block is a cell. This holds the current
/// block's number, and the blocks whose traversal has not started.
pub(crate) type Mirrors<'a, 's, F> = (usize, &'a [Mutex<Option<Block<'s, F>>>]);

pub(crate) struct Walk<'a, 's, F> {
    cells: &'a Cells,
    block: Block<'s, F>,
    all: Vec<Lanes>,
    scanner: Scanner,
    mirrors: Option<Mirrors<'a, 's, F>>,
    control: &'a Control,
}

impl<'a, 's, F: Float> Walk<'a, 's, F> {
    pub fn new(
        cells: &'a Cells,
        block: Block<'s, F>,
        mirrors: Option<Mirrors<'a, 's, F>>,
        control: &'a Control,
    ) -> Self {
        let scanner = Scanner::new(&block.collector);
        Self { cells, all: Screen::all(block.collector.len()), block, scanner, mirrors, control }
    }

    /// Scans, for each query, the cell that it seems to lie in, to get a tight bound early.
    pub fn scan_own_cells(&mut self) -> Result<()> {
        self.block.has_bounds = true;
        self.descend(&self.cells.partition.root, &self.all.clone())
    }

    pub fn pause(self) -> Block<'s, F> {
        self.block
    }

    /// Walks the whole tree and hands over the results.
    pub fn finish(mut self) -> Result<()> {
        if !self.block.has_bounds
            && matches!(self.block.collector.search.goal, Goal::Nearest { .. })
        {
            self.scan_own_cells()?;
        }
        self.visit(&self.cells.partition.root, &self.all.clone())?;
        self.block.collector.finish();
        Ok(())
    }

    fn descend(&mut self, node: &Node, active: &[Lanes]) -> Result<()> {
        match &node.content {
            _ if is_empty(active) => Ok(()),
            Content::Cell(cell) => {
                let others =
                    self.all.iter().zip(active).map(|(all, active)| Lanes(all.0 & !active.0));
                self.block.pending.insert(*cell, others.collect());
                self.scan(*cell, node, active)
            }
            Content::Halves(halves) => {
                let dealt =
                    self.scanner.screen.divide(halves, self.block.collector.search.space, active);
                halves.iter().zip(dealt).try_for_each(|(half, active)| self.descend(half, &active))
            }
        }
    }

    fn visit(&mut self, node: &Node, active: &[Lanes]) -> Result<()> {
        let (space, mut active) = (self.block.collector.search.space, active.to_vec());
        if let Content::Cell(cell) = &node.content
            && let Some(pending) = self.block.pending.get(cell)
        {
            for (group, active) in active.iter_mut().enumerate() {
                active.0 &= pending.get(group).map_or(0, |lanes| lanes.0);
            }
        }
        self.scanner.screen.keep_reaching(node, space, self.block.collector.bounds(), &mut active);
        match &node.content {
            _ if is_empty(&active) => Ok(()),
            Content::Cell(cell) => self.scan(*cell, node, &active),
            Content::Halves(halves) => {
                // The nearer half goes first, because its hits tighten the bounds for the other.
                let centre = &self.scanner.screen.centre;
                let key = |half: &Node| {
                    let to_box = space.distance_to_box(centre, &half.bounds);
                    (to_box, space.distance(&half.centre, centre))
                };
                let near = usize::from(key(&halves[1]) < key(&halves[0]));
                self.visit(&halves[near], &active)?;
                self.visit(&halves[1 - near], &active)
            }
        }
    }

    fn scan(&mut self, cell: usize, node: &Node, active: &[Lanes]) -> Result<()> {
        self.control.check()?;
        let (rows, collector) = (self.cells.partition.cell(cell), &mut self.block.collector);
        let mut slots = Vec::with_capacity(collector.len());
        for (first, lanes) in (0..).step_by(LANES).zip(active) {
            slots.extend(lanes.map(|lane| (first + lane) as u32));
        }
        let filter = self.cells.filter(collector.search, cell, node)?;
        #[allow(clippy::infallible_destructuring_match, reason = "kd-trees are optional")]
        let tile = match filter {
            Filter::Tile(tile) => tile,
            #[cfg(feature = "kd-tree")]
            Filter::KdTree(tree) => {
                tree.scan(rows, collector, &slots);
                return Ok(());
            }
        };
        // If most of this block needs the cell, the reverse is likely too, so serve both at once.
        if 5 * slots.len() > 3 * collector.len()
            && let Some((own, blocks)) = self.mirrors
            && let Ok(mut waiting) = blocks[cell].try_lock()
            && let Some(mirror) = waiting.as_mut()
        {
            let (slots, other) = (collector.slots(), Some(&mut mirror.collector));
            tile.scan(rows, collector, &slots, other, &mut self.scanner);
            mirror.pending.insert(own, Vec::new());
        } else {
            tile.scan(rows, collector, &slots, None, &mut self.scanner);
        }
        Ok(())
    }
}

fn is_empty(active: &[Lanes]) -> bool {
    active.iter().all(|lanes| lanes.0 == 0)
}
