//! Decides which queries of a block can still find anything below a node, many queries at a time.

use odg_core::{Float, Metric, Space};

use crate::collector::Collector;
use crate::partition::Node;
use crate::scores::{error_share, unit_scale};
use crate::simd::{Group, LANES, Lanes, greater, lesser, narrow_column, vectorised};

/// Node coordinates are cut off here, which only brings them nearer, so that squares stay finite.
const FAR: f64 = 1e15;

/// A block's queries in `f32`, measured from the block's centre in units of its size.
pub(crate) struct Screen {
    pub centre: Vec<f64>,
    scale: f64,
    /// For each group of queries, its columns.
    columns: Vec<Group>,
    /// How far rounding can have moved a query.
    slack: f64,
    /// The lowest value, highest value and centre of the node in each column.
    node: Vec<[f32; 3]>,
}

impl Screen {
    pub fn new<F: Float>(collector: &Collector<'_, F>) -> Self {
        vectorised(
            #[inline(always)]
            || Self::lay_out(collector),
        )
    }

    #[inline(always)]
    fn lay_out<F: Float>(collector: &Collector<'_, F>) -> Self {
        let (space, width) = (collector.search.space, collector.search.space.columns());
        let slots = 0..collector.len() as u32;
        let centre = collector
            .search
            .queries
            .mean(slots.clone().map(|slot| collector.position(slot) as usize));
        let mut offsets = vec![0.0; collector.len() * width];
        let mut longest = 0.0f64;
        for (slot, out) in slots.zip(offsets.chunks_exact_mut(width)) {
            space.offset(&centre, collector.row(slot), out);
            longest = longest.max(space.norm(out));
        }
        let scale = unit_scale(&offsets);
        let mut columns = vec![[0.0; LANES]; collector.len().div_ceil(LANES) * width];
        for (columns, offsets) in columns.chunks_exact_mut(width).zip(offsets.chunks(LANES * width))
        {
            for (column, out) in columns.iter_mut().enumerate() {
                narrow_column(offsets, width, column, scale, out);
            }
        }
        let slack = (2.0 * longest * f64::from(f32::EPSILON) + 1e-150) * scale + 1e-18;
        Self { centre, scale, columns, slack, node: vec![[0.0; 3]; width] }
    }

    /// Every query of the block, as a set of lanes for each group.
    pub fn all(queries: usize) -> Vec<Lanes> {
        (0..queries)
            .step_by(LANES)
            .map(|first| Lanes((1 << LANES.min(queries - first)) - 1))
            .collect()
    }

    /// Those of the `active` queries whose `bounds` may reach both the node's box and its ball.
    pub fn reaching(
        &mut self,
        node: &Node,
        space: &Space,
        bounds: &[f64],
        active: &[Lanes],
    ) -> Vec<Lanes> {
        let mut reaching = active.to_vec();
        vectorised(
            #[inline(always)]
            || {
                self.locate(node, space);
                match space.metric() {
                    Metric::Euclidean => self.narrow(node, space, bounds, &mut reaching, |x| x * x),
                    Metric::L1 => self.narrow(node, space, bounds, &mut reaching, f32::abs),
                }
            },
        );
        reaching
    }

    #[inline(always)]
    fn locate(&mut self, node: &Node, space: &Space) {
        let extent = node.bounds.low().iter().zip(node.bounds.high()).zip(&node.centre);
        let frame = self.centre.iter().zip(space.weights());
        for ((out, ((low, high), centre)), (origin, weight)) in
            self.node.iter_mut().zip(extent).zip(frame)
        {
            let place =
                |value: &f64| ((value - origin) * weight * self.scale).clamp(-FAR, FAR) as f32;
            *out = [place(low), place(high), place(centre)];
        }
    }

    #[inline(always)]
    fn narrow(
        &self,
        node: &Node,
        space: &Space,
        bounds: &[f64],
        active: &mut [Lanes],
        term: impl Fn(f32) -> f32,
    ) {
        let (width, margin) = (space.columns(), 1.0 + error_share(space.columns()));
        let (to_block, radius) =
            (self.scale / space.unit(), node.radius / space.unit() * self.scale);
        let groups = self.columns.chunks_exact(width).zip(bounds.as_chunks::<LANES>().0);
        for (active, (columns, bounds)) in
            active.iter_mut().zip(groups).filter(|(active, _)| active.0 != 0)
        {
            let (mut to_box, mut to_centre) = ([0.0; LANES], [0.0; LANES]);
            for (values, &[low, high, centre]) in columns.iter().zip(&self.node) {
                for lane in 0..LANES {
                    to_box[lane] += term(values[lane] - lesser(greater(values[lane], low), high));
                    to_centre[lane] += term(values[lane] - centre);
                }
            }
            let (mut box_limits, mut ball_limits) = ([0.0; LANES], [0.0; LANES]);
            for lane in 0..LANES {
                let reach = bounds[lane] * to_block + self.slack;
                box_limits[lane] = term((reach * margin) as f32);
                ball_limits[lane] = term(((reach + radius) * margin) as f32);
            }
            active.0 &=
                Lanes::at_most(&to_box, &box_limits).0 & Lanes::at_most(&to_centre, &ball_limits).0;
        }
    }
}
