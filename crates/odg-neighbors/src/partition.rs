//! A shallow tree that sorts rows into compact cells.

use std::ops::Range;

use odg_core::{Float, Matrix, Points, Ranges, RowId, Space, parallel};

use crate::simd::vectorised;
use crate::split::split;

const CACHE_BYTES: usize = 4 << 20;

pub(crate) struct Partition {
    order: Vec<RowId>,
    pub root: Node,
    /// Each cell's range in `order`.
    cells: Vec<Range<usize>>,
}

/// A tree node, with a bounding box and a bounding ball that each contain all its rows.
pub(crate) struct Node {
    pub bounds: Ranges,
    pub centre: Vec<f64>,
    pub radius: f64,
    rows: usize,
    pub content: Content,
}

pub(crate) enum Content {
    Cell(usize),
    Halves(Box<[Node; 2]>),
}

impl Partition {
    /// Sorts `rows`, which must not be empty, into cells of at most `cell_size` rows.
    pub fn new<F: Float>(
        points: Points<'_, F>,
        space: &Space,
        mut rows: Vec<RowId>,
        cell_size: usize,
    ) -> Self {
        let mut root = Node::new(points, space, &mut rows, cell_size);
        let mut cells = Vec::new();
        root.number_cells(&mut cells);
        Self { order: rows, root, cells }
    }

    pub fn cell(&self, cell: usize) -> &[RowId] {
        &self.order[self.cells[cell].clone()]
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = &[RowId]> {
        (0..self.cells.len()).map(|cell| self.cell(cell))
    }
}

impl Node {
    fn new<F: Float>(
        points: Points<'_, F>,
        space: &Space,
        rows: &mut [RowId],
        cell_size: usize,
    ) -> Self {
        if rows.len() <= cell_size {
            return vectorised(
                #[inline(always)]
                || Self::cell(points, space, rows),
            );
        }
        let bytes = |rows: usize| rows * points.columns() * size_of::<F>();
        if bytes(rows.len()) <= CACHE_BYTES && bytes(points.matrix().rows()) > CACHE_BYTES {
            // Copy the rows together: scattered, they would miss the cache at every tree level.
            let mut values = Vec::with_capacity(rows.len() * points.columns());
            rows.iter().for_each(|&row| values.extend_from_slice(points.row(row as usize)));
            if let Ok(gathered) = Matrix::new(&values, points.columns()) {
                let (given, mut order) = (rows.to_vec(), Vec::from_iter(0..rows.len() as RowId));
                let node = Self::new(gathered.into(), space, &mut order, cell_size);
                rows.iter_mut().zip(order).for_each(|(row, place)| *row = given[place as usize]);
                return node;
            }
        }
        let work = rows.len() * (space.columns() + 16);
        let middle = split(points, space, rows);
        let (first, second) = rows.split_at_mut(middle);
        let build = |rows| Self::new(points, space, rows, cell_size);
        let halves = match parallel::worthwhile(work) {
            true => rayon::join(|| build(first), || build(second)).into(),
            false => [build(first), build(second)],
        };
        Self::join(space, halves)
    }

    #[inline(always)]
    fn cell<F: Float>(points: Points<'_, F>, space: &Space, rows: &[RowId]) -> Self {
        let centre = points.mean(rows.iter().map(|&row| row as usize));
        let (mut bounds, mut radius) = (Ranges::empty(space.columns()), 0.0f64);
        for row in rows.iter().map(|&row| points.row(row as usize)) {
            bounds.include(row);
            radius = radius.max(space.distance(row, &centre));
        }
        Self { bounds, centre, radius, rows: rows.len(), content: Content::Cell(0) }
    }

    fn join(space: &Space, halves: [Self; 2]) -> Self {
        let [first, second] = &halves;
        let rows = first.rows + second.rows;
        let share = second.rows as f64 / rows as f64;
        let centres = first.centre.iter().zip(&second.centre);
        let centre: Vec<f64> = centres.map(|(a, b)| a + (b - a) * share).collect();
        let reach = |half: &Self| space.distance(&half.centre, &centre) + half.radius;
        let radius = reach(first).max(reach(second));
        let mut bounds = first.bounds.clone();
        bounds.include(second.bounds.low());
        bounds.include(second.bounds.high());
        Self { bounds, centre, radius, rows, content: Content::Halves(Box::new(halves)) }
    }

    fn number_cells(&mut self, cells: &mut Vec<Range<usize>>) {
        match &mut self.content {
            Content::Halves(halves) => halves.iter_mut().for_each(|half| half.number_cells(cells)),
            Content::Cell(number) => {
                let start = cells.last().map_or(0, |cell| cell.end);
                *number = cells.len();
                cells.push(start..start + self.rows);
            }
        }
    }
}
