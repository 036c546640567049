//! Data of the kinds that break resamplers.

use odg::param::Choice;
use odg::{Float, Metric, Rng, Scaling, Seed};
use proptest::collection::vec;
use proptest::prelude::{Strategy, any, prop_oneof};
use proptest::sample::select;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use crate::Sample;

odg::choice! {
    /// How the rows lie.
    pub enum Layout {
        /// Three normal blobs per class, which overlap those of the other classes.
        Blobs = "blobs",
        /// On whole numbers, so that most distances tie.
        Grid = "grid",
        /// Each row occurs about four times, in any classes.
        Duplicates = "duplicates",
        /// The classes are far apart.
        Separated = "separated",
        /// All rows of the last class are the same.
        IdenticalMinority = "identical-minority",
        /// On one line, so that every covariance is singular.
        Line = "line",
        /// Blobs, with one row a billion times further out.
        Outlier = "outlier",
    }
}

odg::choice! {
    /// How large the values are.
    pub enum Scale {
        /// Near 1.
        Unit = "unit",
        /// Small steps from a large number, like timestamps.
        Offset = "offset",
        /// So large that squares overflow: near 1e154, or 1e25 in `f32`.
        Huge = "huge",
        /// So small that squares vanish: near 1e-170, or 1e-30 in `f32`.
        Tiny = "tiny",
        /// The columns' units differ by up to twelve powers of ten.
        Mixed = "mixed",
    }
}

/// A description of a data set, short enough to copy from a failure into a test.
#[derive(Debug, Clone, PartialEq)]
pub struct Awkward {
    /// The number of rows in each class.
    pub sizes: Vec<usize>,
    /// The number of columns.
    pub columns: usize,
    /// How the rows lie.
    pub layout: Layout,
    /// How large the values are.
    pub scale: Scale,
    /// Whether the first column holds one value only.
    pub constant_column: bool,
    /// The seed of the values and of the order of the rows.
    pub seed: u64,
}

impl Awkward {
    /// Plain overlapping blobs, to be made awkward field by field.
    pub fn blobs(sizes: &[usize], columns: usize) -> Self {
        let (layout, scale) = (Layout::Blobs, Scale::Unit);
        Self { sizes: sizes.to_vec(), columns, layout, scale, constant_column: false, seed: 0 }
    }

    /// Makes the rows, with the classes shuffled together.
    pub fn sample<F: Float>(&self) -> Sample<F> {
        let mut rng = Seed(self.seed).rng();
        let runs = (0..).zip(&self.sizes).map(|(class, &size)| std::iter::repeat_n(class, size));
        let mut classes: Vec<u32> = runs.flatten().collect();
        classes.shuffle(&mut rng);
        let mut values = Vec::with_capacity(classes.len() * self.columns);
        for (row, &class) in classes.iter().enumerate() {
            for (column, value) in self.place(row, class, &mut rng).into_iter().enumerate() {
                let value = if self.constant_column && column == 0 { 0.1 } else { value };
                values.push(F::from_f64(self.scale.apply::<F>(column, value)));
            }
        }
        Sample { values, columns: self.columns, classes }
    }

    fn place(&self, row: usize, class: u32, rng: &mut Rng) -> Vec<f64> {
        let rows: usize = self.sizes.iter().sum();
        let normals = |rng: &mut Rng| -> Vec<f64> {
            (0..self.columns).map(|_| rng.sample(StandardNormal)).collect()
        };
        let landmark = |number: usize| normals(&mut Seed(self.seed).child(number as u64).rng());
        let blob = |rng: &mut Rng, shift: f64, size: f64| {
            let around = landmark(rng.random_range(0..3)).into_iter().zip(normals(rng));
            around.map(|(centre, noise)| (2.0 * centre + noise + shift) * size).collect()
        };
        match self.layout {
            Layout::Grid => {
                let side = (rows as f64).powf(1.0 / self.columns as f64).ceil() as u32;
                (0..self.columns).map(|_| rng.random_range(0..side).into()).collect()
            }
            Layout::Duplicates => landmark(rng.random_range(0..rows.div_ceil(4))),
            Layout::Separated => blob(rng, 100.0 * f64::from(class), 1.0),
            Layout::IdenticalMinority if class as usize + 1 == self.sizes.len() => landmark(0),
            Layout::Line => {
                let along = rng.sample::<f64, _>(StandardNormal) + f64::from(class);
                landmark(0).into_iter().map(|step| step * along).collect()
            }
            Layout::Outlier if row == rows / 2 => blob(rng, 0.0, 1e9),
            _ => blob(rng, 0.7 * f64::from(class), 1.0),
        }
    }
}

impl Scale {
    fn apply<F: Float>(self, column: usize, value: f64) -> f64 {
        let by_type = |single: f64, double: f64| if size_of::<F>() == 4 { single } else { double };
        match self {
            Self::Unit => value,
            Self::Offset => value + by_type(1e5, 1.7e12),
            Self::Huge => value * by_type(1e25, 1e154),
            Self::Tiny => value * by_type(1e-30, 1e-170),
            Self::Mixed => value * [1.0, 1e6, 1e-6, 1e3][column % 4],
        }
    }
}

/// Small data sets of every layout and scale: with two classes or up to twelve, classes of one row,
/// one column or more columns than rows. The first class is never smaller than the others.
pub fn awkward() -> impl Strategy<Value = Awkward> {
    let minorities = prop_oneof![
        4 => vec(1..40usize, 1),
        1 => vec(1..4usize, 1),
        2 => vec(1..25usize, 2..4),
        1 => vec(1..6usize, 4..12),
    ];
    let columns = prop_oneof![5 => 1..5usize, 2 => 5..14usize, 1 => 24..70usize];
    let kinds = (select(Layout::ALL), select(Scale::ALL), proptest::bool::weighted(0.25));
    (minorities, 0..70usize, columns, kinds, any::<u64>().no_shrink()).prop_map(
        |(mut sizes, gap, columns, (layout, scale, constant_column), seed)| {
            sizes.insert(0, sizes.iter().max().unwrap_or(&1) + gap);
            Awkward { sizes, columns, layout, scale, constant_column, seed }
        },
    )
}

/// Every scaling with every metric.
pub fn geometries() -> impl Strategy<Value = (Scaling, Metric)> {
    (select(Scaling::ALL), select(Metric::ALL))
}
