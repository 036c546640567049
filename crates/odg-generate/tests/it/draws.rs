//! The mean and covariance of each generator's draws, against its formula.

use std::f64::consts::PI;

use ndarray::{Array1, Array2, Axis, array, s};
use odg::cluster::Dbscan;
use odg::generate::*;
use odg::{AllocationPolicy, Oversampler, Part, Reach, Resampler, Result, Scene, Target};

const DRAWS: usize = 20_000;
const BORDER_ROW: usize = 6;

/// Gives one row the whole budget.
#[derive(Debug)]
struct Only(usize);

impl Part for Only {}

impl AllocationPolicy<f64> for Only {
    fn allocate(&self, scene: &Scene<'_, f64>, budget: usize) -> Result<Vec<usize>> {
        Ok((0..scene.minority().len()).map(|row| if row == self.0 { budget } else { 0 }).collect())
    }
}

/// One cluster: six core rows and a border row. The first row's nearest are the next two.
fn cluster() -> Array2<f64> {
    array![[0., 0.], [2., 1.], [2., 2.], [1., 3.], [3., 5.], [4., 2.], [8., 3.]]
}

/// Draws from row `parent` of `minority`, against one majority row with −2 in every column.
fn draws(
    generator: impl SampleGenerator<f64> + 'static,
    minority: &Array2<f64>,
    parent: usize,
) -> Array2<f64> {
    let (mut rows, mut labels) = (minority.clone(), vec![0; minority.nrows()]);
    rows.push_row(Array1::from_elem(minority.ncols(), -2.0).view()).unwrap();
    labels.push(1u32);
    let eps = if minority.ncols() == 2 { 4.2 } else { 1e9 };
    let dbscan = Dbscan::default().eps(eps).unwrap().min_pts(3).unwrap();
    let resampler = Resampler::new(Oversampler::new(Only(parent), generator).clusterer(dbscan));
    let target = Target::counts([(0, minority.nrows() + DRAWS)]);
    let matrix = odg::Matrix::new(rows.as_slice().unwrap(), rows.ncols()).unwrap();
    resampler.resample_to(matrix, &labels, &target).unwrap().rows.slice_move(s![labels.len().., ..])
}

/// The mean and the sample covariance.
fn moments(rows: &Array2<f64>) -> (Array1<f64>, Array2<f64>) {
    let mean = rows.mean_axis(Axis(0)).unwrap();
    let centred = rows - &mean;
    let entry =
        |(i, j)| (&centred.column(i) * &centred.column(j)).sum() / (rows.nrows() - 1) as f64;
    let covariance = Array2::from_shape_fn((rows.ncols(), rows.ncols()), entry);
    (mean, covariance)
}

fn outer(vector: &Array1<f64>) -> Array2<f64> {
    Array2::from_shape_fn((vector.len(), vector.len()), |(i, j)| vector[i] * vector[j])
}

/// Allows five standard errors.
#[track_caller]
fn assert_moments(draws: &Array2<f64>, mean: &Array1<f64>, covariance: &Array2<f64>) {
    let (found_mean, found) = moments(draws);
    let near =
        |a: f64, b: f64, variance: f64| (a - b).abs() <= 5.0 * (variance / DRAWS as f64).sqrt();
    for ((i, j), &expected) in covariance.indexed_iter() {
        assert!(near(found_mean[i], mean[i], covariance[(i, i)]), "{found_mean} is not {mean}");
        let variance = covariance[(i, i)] * covariance[(j, j)] + expected * expected;
        assert!(near(found[(i, j)], expected, variance), "{found} is not {covariance}");
    }
}

#[test]
fn cluster_gaussian() {
    let (rows, border) = (cluster(), cluster().row(BORDER_ROW).to_owned());
    // With six core rows, the border row joins in once seven are asked for.
    for n in [6, 7] {
        let generator = ClusterGaussian::default().min_core(n).unwrap();
        let (mean, covariance) = moments(&rows.slice(s![..n, ..]).to_owned());
        assert_moments(&draws(generator, &rows, 0), &mean, &covariance);
        assert_moments(&draws(generator, &rows, BORDER_ROW), &border, &(covariance / n as f64));
    }
}

#[test]
fn cluster_gaussian_with_a_singular_covariance_and_unequal_scales() {
    let widen = |row: &[f64]| [row[0], 7.0, row[1] * 1e-8, row[0] + row[1], row[0] * 1e6];
    let tall = Array2::from(Vec::from_iter(cluster().as_slice().unwrap().chunks(2).map(widen)));
    for rows in [tall.slice(s![..4, ..]).to_owned(), tall] {
        let (found, (mean, covariance)) =
            (draws(ClusterGaussian::default(), &rows, 0), moments(&rows));
        assert_moments(&found, &mean, &covariance);
        let in_plane =
            |row: ndarray::ArrayView1<f64>| (row[0] + row[2] * 1e8 - row[3]).abs() < 1e-5;
        assert!(found.rows().into_iter().all(in_plane));
    }
}

#[test]
fn local_gaussian() {
    let generator = LocalGaussian::default().neighbors(2).unwrap().pull(0.25).unwrap();
    let (mean, covariance) = moments(&cluster().slice_move(s![..3, ..]));
    let found = draws(generator.spread(0.5).unwrap(), &cluster(), 0);
    assert_moments(&found, &(mean * 0.75), &(covariance * 0.25));
}

#[test]
fn local_gaussian_with_a_pool() {
    let nearest = [1, 2, 3, 5, 4];
    let (mut mean, mut second) = (Array1::zeros(2), Array2::zeros((2, 2)));
    for width in 2..=5 {
        // The share of the stretch from √5 to 5, on a log scale, that rounds to this width.
        let end = |shift: f64| (width as f64 + shift).clamp(5f64.sqrt(), 5.0);
        let chance = 2.0 * (end(0.5) / end(-0.5)).log(5.0) / (width * width) as f64;
        for pair in 0..width * width {
            let rows = [0, nearest[pair / width], nearest[pair % width]];
            let (local, covariance) = moments(&cluster().select(Axis(0), &rows));
            let centre = local * 0.75;
            second += &((covariance * 0.25 + outer(&centre)) * chance);
            mean += &(centre * chance);
        }
    }
    let generator = LocalGaussian::default().neighbors(2).unwrap().pull(0.25).unwrap();
    let found = draws(generator.spread(0.5).unwrap().pool(5).unwrap(), &cluster(), 0);
    assert_moments(&found, &mean, &(second - outer(&mean)));
}

/// Uniform points on the segments from the origin to `ends`, which are equally likely.
#[track_caller]
fn assert_on_segments(draws: &Array2<f64>, ends: Array2<f64>) {
    let mean = ends.mean_axis(Axis(0)).unwrap() / 2.0;
    let squares = ends.rows().into_iter().map(|end| outer(&end.to_owned()));
    let second = squares.reduce(|a, b| a + b).unwrap() / (3 * ends.nrows()) as f64;
    assert_moments(draws, &mean, &(second - outer(&mean)));
}

#[test]
fn segments() {
    let segment = |k, among| Segment::new(k, among).unwrap();
    let towards = |rows: usize| cluster().slice_move(s![1..=rows, ..]);
    assert_on_segments(&draws(segment(2, Among::Minority), &cluster(), 0), towards(2));
    assert_on_segments(&draws(segment(3, Among::Cluster), &cluster(), 0), towards(3));
    assert_on_segments(&draws(ClusterSegment, &cluster(), 0), towards(6));
    let half_way = segment(3, Among::All).opponent_step(0.5).unwrap();
    // Towards the majority row at (−2, −2), the step is half the product of two uniform numbers.
    let ends = [(array![2., 1.], 2., 3.), (array![2., 2.], 2., 3.), (array![-2., -2.], 8., 36.)];
    let mean = ends.iter().map(|(end, first, _)| end / (3. * first)).reduce(|a, b| a + b).unwrap();
    let second = ends.iter().map(|(end, _, second)| outer(end) / (3. * second));
    let covariance = second.reduce(|a, b| a + b).unwrap() - outer(&mean);
    assert_moments(&draws(half_way, &cluster(), 0), &mean, &covariance);
}

#[test]
fn in_sphere() {
    // r + (r − √8) = 4. A uniform distance has the mean square r² / 3, which two columns share.
    let radius = 2.0 + 2f64.sqrt();
    let found = draws(InSphere::new(Reach::energy(4.0).unwrap()), &cluster(), 0);
    assert_moments(&found, &array![0.0, 0.0], &(Array2::eye(2) * radius * radius / 6.0));
    assert!(found.rows().into_iter().all(|row| row[0].hypot(row[1]) <= radius));
}

#[test]
fn geometric() {
    let (same_class, other_class) = (array![2.0, 1.0], array![-2.0, -2.0]);
    let surfaces = [
        (Surface::Minority, &same_class),
        (Surface::Majority, &other_class),
        (Surface::Combined, &same_class),
    ];
    for ((surface, axis), side) in surfaces.into_iter().zip([0.0, 1.0, -1.0]) {
        let generator = Geometric::new(1, surface).unwrap().truncation(side).unwrap();
        // In a unit disc each coordinate has the mean square 1/4, and in half of it the mean 4/3π.
        let (mean, across) = (axis * side * 4.0 / (3.0 * PI), array![-axis[1], axis[0]] * 0.5);
        let covariance = (outer(axis) + outer(&across)) / 4.0 - outer(&mean);
        let found = draws(generator.deformation(0.5).unwrap(), &cluster(), 0);
        assert_moments(&found, &mean, &covariance);
    }
}

#[test]
fn generators_without_neighbours() {
    let (rows, parent) = (cluster(), cluster().row(3).to_owned());
    let (mean, variances) = (moments(&rows).0, Array2::from_diag(&rows.var_axis(Axis(0), 0.0)));
    assert_moments(&draws(Duplicate, &rows, 3), &parent, &Array2::zeros((2, 2)));
    assert_moments(&draws(Marginals, &rows, 3), &mean, &variances);
    // Silverman's bandwidth for 7 rows of 2 columns is 7^(−1/6).
    let smoothed = draws(Smoothed::new(0.5).unwrap(), &rows, 3);
    assert_moments(&smoothed, &parent, &(variances * 0.25 / 7f64.cbrt()));
}

#[test]
fn each_role_has_its_own_generator() {
    let generator = PerRole::new(Duplicate, Marginals, Segment::new(1, Among::Minority).unwrap());
    let mut rows = cluster();
    rows.push_row(array![20.0, 3.0].view()).unwrap();
    let variances =
        |parent| moments(&draws(generator.clone(), &rows, parent)).1.diag().mapv(|v| v > 0.0);
    assert_eq!(variances(0), array![false, false]);
    assert_eq!(variances(BORDER_ROW), array![true, true]);
    assert_eq!(variances(7), array![true, false]);
}
