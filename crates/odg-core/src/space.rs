use crate::{Float, Matrix, Ranges, Result};

crate::choice! {
    /// How the differences in each column add up to a distance.
    pub enum Metric {
        /// The root of the sum of squares.
        Euclidean = "euclidean",
        /// The sum of magnitudes.
        L1 = "l1",
    }
}

impl Metric {
    /// Whether differences are squared before they are summed.
    #[inline(always)]
    pub fn squares(self) -> bool {
        match self {
            Self::Euclidean => true,
            Self::L1 => false,
        }
    }
}

crate::choice! {
    /// How columns are scaled for distances. Output rows are always in the original units.
    pub enum Scaling {
        /// Columns count in their own units.
        None = "none",
        /// Each column is divided by its range.
        MinMax = "minmax",
    }
}

/// The one definition of distance: a metric on scaled columns.
///
/// Differences are taken before scaling, so large offsets cost no precision, and are summed in a
/// fixed order in `f64`, so every machine and index finds the same neighbours.
#[derive(Debug, Clone, PartialEq)]
pub struct Space {
    scaling: Scaling,
    metric: Metric,
    /// Column factors that bring the widest column near 1, so that squares stay representable.
    weights: Vec<f64>,
    /// The power of two that undoes that normalisation.
    unit: f64,
    varies: Vec<bool>,
    ranges: Ranges,
}

impl Space {
    /// The space of rows whose columns span `ranges`.
    pub fn new(ranges: &Ranges, scaling: Scaling, metric: Metric) -> Self {
        let inverse = |width: f64| if width > 0.0 { 1.0 / width.max(1e-300) } else { 0.0 };
        let (unit, weights) = match scaling {
            Scaling::MinMax => (1.0, ranges.widths().map(inverse).collect()),
            Scaling::None => {
                let widest = ranges.widths().fold(0.0, f64::max);
                let unit = if widest > 0.0 { power_of_two_below(widest.max(1e-300)) } else { 1.0 };
                (unit, ranges.widths().map(|_| 1.0 / unit).collect())
            }
        };
        let varies = ranges.widths().map(|width| width > 0.0).collect();
        Self { scaling, metric, weights, unit, varies, ranges: ranges.clone() }
    }

    /// The space of the rows of `matrix`, which must be finite.
    pub fn fit<F: Float>(matrix: Matrix<'_, F>, scaling: Scaling, metric: Metric) -> Result<Self> {
        Ok(Self::new(&Ranges::of(matrix)?, scaling, metric))
    }

    /// How the columns are scaled.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// The metric.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.weights.len()
    }

    /// Whether a column takes more than one value. New and moved rows keep the others constant.
    pub fn varies(&self, column: usize) -> bool {
        self.varies[column]
    }

    /// The ranges that the space was made for.
    pub fn ranges(&self) -> &Ranges {
        &self.ranges
    }

    /// Factors that turn differences into normalised ones, whose squares neither overflow nor
    /// vanish. A normalised length times [`Self::unit`] is a distance.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The distance that a normalised length of 1 stands for.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// The distance between two rows. It is NaN unless both have this space's columns.
    #[inline(always)]
    pub fn distance<A: Float, B: Float>(&self, a: &[A], b: &[B]) -> f64 {
        if a.len() != self.weights.len() || b.len() != self.weights.len() {
            return f64::NAN;
        }
        self.unit * self.measure(a, b, b, |a, b, _, weight| (a - b) * weight)
    }

    /// The distance from `row` to the nearest point of a box; never more than to a row inside it.
    #[inline(always)]
    pub fn distance_to_box<A: Float>(&self, row: &[A], bounds: &Ranges) -> f64 {
        self.unit
            * self.measure(row, bounds.low(), bounds.high(), |value, low, high, weight| {
                let above_low = if value > low { value } else { low };
                (value - if above_low < high { above_low } else { high }) * weight
            })
    }

    /// Writes the normalised vector from `origin` to `row`.
    #[inline(always)]
    pub fn offset<A: Float, B: Float>(&self, origin: &[A], row: &[B], out: &mut [f64]) {
        for (((out, origin), value), weight) in
            out.iter_mut().zip(origin).zip(row).zip(&self.weights)
        {
            *out = (value.to_f64() - origin.to_f64()) * weight;
        }
    }

    /// Writes the row that lies `times` the normalised `offset` from `origin`.
    pub fn displace<F: Float>(&self, origin: &[F], offset: &[f64], times: f64, out: &mut [F]) {
        let steps = offset.iter().zip(&self.weights).zip(&self.varies);
        for ((out, &origin), ((offset, weight), &varies)) in out.iter_mut().zip(origin).zip(steps) {
            let moves = varies && *offset != 0.0;
            *out =
                if moves { F::from_f64(origin.to_f64() + offset * times / weight) } else { origin };
        }
    }

    /// The length of a normalised vector.
    #[inline(always)]
    pub fn norm(&self, offset: &[f64]) -> f64 {
        self.measure(offset, offset, offset, |value, _, _, _| value)
    }

    /// The length of the vector whose entries are `entry(a, b, c, weight)`, column by column.
    #[inline(always)]
    fn measure<A: Float, B: Float>(
        &self,
        a: &[A],
        b: &[B],
        c: &[B],
        entry: impl Fn(f64, f64, f64, f64) -> f64,
    ) -> f64 {
        let weights = &self.weights;
        match self.metric {
            Metric::Euclidean => {
                sum_columns(a, b, c, weights, |a, b, c, weight| entry(a, b, c, weight).powi(2))
                    .sqrt()
            }
            Metric::L1 => {
                sum_columns(a, b, c, weights, |a, b, c, weight| entry(a, b, c, weight).abs())
            }
        }
    }
}

/// Sums a term over the columns of four rows. Its fixed partial sums let the compiler vectorise
/// without reordering additions, so the result is the same on every machine.
#[inline(always)]
pub fn sum_columns<A: Float, B: Float>(
    a: &[A],
    b: &[B],
    c: &[B],
    d: &[f64],
    term: impl Fn(f64, f64, f64, f64) -> f64,
) -> f64 {
    const LANES: usize = 4;
    let (a, a_rest) = a.as_chunks::<LANES>();
    let (b, b_rest) = b.as_chunks::<LANES>();
    let (c, c_rest) = c.as_chunks::<LANES>();
    let (d, d_rest) = d.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for (((a, b), c), d) in a.iter().zip(b).zip(c).zip(d) {
        for lane in 0..LANES {
            lanes[lane] += term(a[lane].into(), b[lane].into(), c[lane].into(), d[lane]);
        }
    }
    let mut rest = 0.0;
    for (((&a, &b), &c), &d) in a_rest.iter().zip(b_rest).zip(c_rest).zip(d_rest) {
        rest += term(a.into(), b.into(), c.into(), d);
    }
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]) + rest
}

/// Rounds down to a power of two. Scaling by one is exact, so equal distances stay equal.
fn power_of_two_below(value: f64) -> f64 {
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    f64::from_bits(value.to_bits() & EXPONENT_BITS)
}
