//! Tests, many queries at a time, which queries of a block may still have hits under a tree node.

use odg_core::{Float, Metric, Space};

use crate::collector::Collector;
use crate::partition::Node;
use crate::scores::{error_share, unit_scale};
use crate::simd::{Group, LANES, Lanes, greater, lesser, narrow_column, vectorised};

/// Node coordinates are clamped to this to keep squares finite. Clamping only shortens distances.
const FAR: f64 = 1e15;

/// A block's queries in `f32`, measured from the block's centre in units of its size.
pub(crate) struct Screen {
    pub centre: Vec<f64>,
    pub scale: f64,
    /// For each group of queries, its columns.
    pub columns: Vec<Group>,
    /// How far rounding can have moved a query.
    pub slack: f64,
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
        let positions = slots.clone().map(|slot| collector.position(slot) as usize);
        let centre = collector.search.queries.mean(positions);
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
        let lanes = |first| Lanes((1 << LANES.min(queries - first)) - 1);
        (0..queries).step_by(LANES).map(lanes).collect()
    }

    /// Keeps those of the `active` queries whose `bounds` may reach both the node's box and its ball.
    pub fn keep_reaching(
        &mut self,
        node: &Node,
        space: &Space,
        bounds: &[f64],
        active: &mut [Lanes],
    ) {
        let (slack, margin) = (self.slack, 1.0 + error_share(space.columns()));
        let (to_block, radius) =
            (self.scale / space.unit(), node.radius / space.unit() * self.scale);
        let (bounds, squares) = (bounds.as_chunks::<LANES>().0, space.metric().squares());
        let given = active.to_vec();
        self.measure(
            node,
            space,
            &given,
            #[inline(always)]
            |group, to_box, to_centre| {
                let (mut box_limits, mut ball_limits) = ([0.0; LANES], [0.0; LANES]);
                let limit = |reach: f64| {
                    (reach * margin * if squares { reach * margin } else { 1.0 }) as f32
                };
                for (lane, bound) in bounds[group].iter().enumerate() {
                    let reach = bound * to_block + slack;
                    (box_limits[lane], ball_limits[lane]) = (limit(reach), limit(reach + radius));
                }
                active[group].0 &= Lanes::at_most(to_box, &box_limits).0
                    & Lanes::at_most(to_centre, &ball_limits).0;
            },
        );
    }

    /// Splits the `active` queries between the two child nodes, each to the nearer one.
    pub fn divide(
        &mut self,
        halves: &[Node; 2],
        space: &Space,
        active: &[Lanes],
    ) -> [Vec<Lanes>; 2] {
        let [first, second] = halves.each_ref().map(|half| {
            let mut keys = vec![[0.0; LANES]; active.len()];
            // Where the boxes overlap, the distance to the centre breaks the tie.
            self.measure(
                half,
                space,
                active,
                #[inline(always)]
                |group, to_box, to_centre| {
                    keys[group] = std::array::from_fn(|lane| to_box[lane] + 0.01 * to_centre[lane]);
                },
            );
            keys
        });
        let groups = active.iter().zip(first.iter().zip(&second));
        let dealt = groups.map(|(active, (first, second))| {
            let nearer = Lanes::at_most(first, second).0;
            (Lanes(active.0 & nearer), Lanes(active.0 & !nearer))
        });
        <(Vec<_>, Vec<_>)>::into(dealt.unzip())
    }

    /// Visits each group that has active queries, with their distances to the node's box and to
    /// its centre; squared, for the Euclidean metric.
    #[inline(always)]
    fn measure(
        &mut self,
        node: &Node,
        space: &Space,
        active: &[Lanes],
        mut visit: impl FnMut(usize, &Group, &Group),
    ) {
        vectorised(
            #[inline(always)]
            || {
                self.locate(node, space);
                let groups = self.columns.chunks_exact(space.columns()).enumerate();
                for (group, columns) in groups.filter(|(group, _)| active[*group].0 != 0) {
                    let (to_box, to_centre) = match space.metric() {
                        Metric::Euclidean => self.sums(columns, |x| x * x),
                        Metric::L1 => self.sums(columns, f32::abs),
                    };
                    visit(group, &to_box, &to_centre);
                }
            },
        );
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
    fn sums(&self, columns: &[Group], term: impl Fn(f32) -> f32) -> (Group, Group) {
        let (mut to_box, mut to_centre) = ([0.0; LANES], [0.0; LANES]);
        for (values, &[low, high, centre]) in columns.iter().zip(&self.node) {
            for lane in 0..LANES {
                to_box[lane] += term(values[lane] - lesser(greater(values[lane], low), high));
                to_centre[lane] += term(values[lane] - centre);
            }
        }
        (to_box, to_centre)
    }
}
