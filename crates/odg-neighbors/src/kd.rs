//! The filter for few columns: a kiddo tree over one cell, in `f32`.
//!
//! The tree sees only the columns that vary in the cell, and at most [`MAX_COLUMNS`] of them.
//! Leaving columns out can only shorten distances, so it remains a valid filter.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, Manhattan, SquaredEuclidean};
use odg_core::{Error, Float, Metric, Points, Ranges, Result, RowId, Space};

use crate::collector::{Collector, Goal};

const MAX_COLUMNS: usize = 8;
pub(crate) const CELL_SIZE: usize = 16_384;

pub(crate) struct KdCell {
    axes: Vec<Axis>,
    /// Turns distances into cell units, in which no coordinate exceeds 1.
    scale: f64,
    tree: Box<dyn Tree>,
}

struct Axis {
    column: usize,
    origin: f64,
    factor: f64,
}

type Coordinates = [f32; MAX_COLUMNS];

impl KdCell {
    pub fn new<F: Float>(
        points: Points<'_, F>,
        space: &Space,
        rows: &[RowId],
        bounds: &Ranges,
    ) -> Result<Self> {
        let widths = bounds.widths().zip(space.weights()).map(|(width, weight)| width * weight);
        let mut widths: Vec<(usize, f64)> = widths.enumerate().collect();
        widths.sort_by(|a, b| b.1.total_cmp(&a.1));
        widths.truncate(widths.partition_point(|&(_, width)| width > 0.0).clamp(1, MAX_COLUMNS));
        let scale = if widths[0].1 > 0.0 { 1.0 / widths[0].1.max(1e-140) } else { 1.0 };
        // Rounding errors grow with the distance from the origin, so an outlier must not shift it.
        let median = |column: usize| {
            let sample = rows.iter().step_by(rows.len().div_ceil(31));
            let mut values: Vec<f64> =
                sample.map(|&row| points.row(row as usize)[column].to_f64()).collect();
            values.sort_unstable_by(f64::total_cmp);
            values[values.len() / 2]
        };
        let axis = |&(column, _): &(usize, f64)| Axis {
            column,
            origin: median(column),
            factor: space.weights()[column],
        };
        let axes: Vec<Axis> = widths.iter().map(axis).collect();
        let located = rows.iter().map(|&row| locate(&axes, scale, points.row(row as usize)));
        let tree = build(axes.len(), &located.collect::<Vec<_>>())?;
        Ok(Self { axes, scale, tree })
    }

    /// Offers each query in `slots` the cell's `rows` that may lie within its bound.
    pub fn scan<F: Float>(&self, rows: &[RowId], collector: &mut Collector<'_, F>, slots: &[u32]) {
        let (space, metric) = (collector.search.space, collector.search.space.metric());
        let mut found = Vec::new();
        for &slot in slots {
            let query = locate(&self.axes, self.scale, collector.row(slot));
            let size: f64 = query.iter().map(|value| f64::from(value.abs())).sum();
            if size > 1e15 {
                // The query is so far away that `f32` squares could overflow, so measure every row.
                rows.iter().for_each(|&row| _ = collector.offer(slot, row));
                continue;
            }
            // Rounding to `f32` moves the query, and a row near it, by at most size · EPSILON / 2.
            let slack = 2.0 * size * f64::from(f32::EPSILON) + 1e-18;
            let reach = |bound: f64| {
                let reach = ((bound / space.unit() + 1e-150) * self.scale + slack) * (1.0 + 1e-5);
                (if metric.squares() { reach * reach } else { reach } as f32).min(f32::MAX)
            };
            if let Goal::Nearest { k, .. } = collector.search.goal {
                // Ask for k + 1: the extra hit shows whether a tie or rounding may hide another.
                let count = NonZero::<usize>::MIN.saturating_add(k);
                let radius = reach(collector.bound(slot));
                self.tree.search(&query, metric, radius, Some(count), &mut found);
                found.iter().for_each(|&(item, _)| _ = collector.offer(slot, rows[item as usize]));
                if found.get(k).is_none_or(|&(_, last)| last > reach(collector.bound(slot))) {
                    continue;
                }
            }
            self.tree.search(&query, metric, reach(collector.bound(slot)), None, &mut found);
            found.iter().for_each(|&(item, _)| _ = collector.offer(slot, rows[item as usize]));
        }
    }
}

fn locate<F: Float>(axes: &[Axis], scale: f64, row: &[F]) -> Coordinates {
    let mut coordinates = [0.0; MAX_COLUMNS];
    for (out, axis) in coordinates.iter_mut().zip(axes) {
        *out = ((row[axis.column].to_f64() - axis.origin) * axis.factor * scale) as f32;
    }
    coordinates
}

trait Tree: Send + Sync {
    /// Finds the items within `reach`: the `count` nearest in order, or all in any order.
    fn search(
        &self,
        query: &Coordinates,
        metric: Metric,
        reach: f32,
        count: Option<NonZero<usize>>,
        found: &mut Vec<(u32, f32)>,
    );
}

/// kiddo takes the dimension as a constant, and padding to a larger one is several times slower.
macro_rules! trees {
    ($($columns:literal)+) => {
        $(impl Tree for ImmutableKdTree<f32, $columns> {
            fn search(
                &self,
                query: &Coordinates,
                metric: Metric,
                reach: f32,
                count: Option<NonZero<usize>>,
                found: &mut Vec<(u32, f32)>,
            ) {
                let point: [f32; $columns] = std::array::from_fn(|axis| query[axis]);
                let query = self.query(&point);
                let hits = match (metric, count) {
                    (Metric::Euclidean, Some(count)) => {
                        query.nearest_n::<SquaredEuclidean<f32>>(count).within(reach).execute()
                    }
                    (Metric::Euclidean, None) => {
                        query.within::<SquaredEuclidean<f32>>(reach).unsorted().execute()
                    }
                    (Metric::L1, Some(count)) => {
                        query.nearest_n::<Manhattan<f32>>(count).within(reach).execute()
                    }
                    (Metric::L1, None) => query.within::<Manhattan<f32>>(reach).unsorted().execute(),
                };
                found.clear();
                found.extend(hits.iter().map(|hit| (hit.item, hit.distance)));
            }
        })+

        fn build(columns: usize, rows: &[Coordinates]) -> Result<Box<dyn Tree>> {
            match columns {
                $($columns => {
                    let narrow = |row: &Coordinates| std::array::from_fn(|axis| row[axis]);
                    let rows: Vec<[f32; $columns]> = rows.iter().map(narrow).collect();
                    let tree = ImmutableKdTree::<f32, $columns>::new_from_slice(&rows);
                    Ok(Box::new(tree.map_err(|error| Error::part("kd-tree", error))?))
                })+
                _ => Err(Error::part("kd-tree", format!("no tree has {columns} columns"))),
            }
        }
    };
}

trees!(1 2 3 4 5 6 7 8);
