use odg_core::{Error, Matrix, Metric, Ranges, Result, Scaling, Seed, Space};

use crate::Axis;

/// Enough rows to find the principal components, and enough steps to settle on them.
const SAMPLE: usize = 4_000;
const POWER_STEPS: usize = 60;
const OUTLINE_CORNERS: u32 = 40;

pub type Point = (f64, f64);

/// Rows of one level are spread over this much of the room between two levels.
const JITTER: f64 = 0.6;

/// A map from rows to the plane: the attributes themselves if there are one or two, and otherwise
/// the first two principal components of their min-max scaled columns.
pub struct Projection {
    pub axes: [Axis; 2],
    origin: Vec<f64>,
    /// What each column adds to either coordinate, unless that axis has levels.
    weights: [Vec<f64>; 2],
}

impl Projection {
    pub fn fit(rows: Matrix<'_, f64>, axes: Vec<Axis>) -> Result<Self> {
        axes.iter().try_for_each(|axis| axis.check(rows))?;
        let zeros = vec![0.0; rows.columns()];
        let (mut origin, mut weights) = (zeros.clone(), [zeros.clone(), zeros.clone()]);
        let unnamed = Axis::number("", 0, 0.0, None);
        let shown = match &axes[..] {
            [] => return Err(Error::NoColumns),
            [x] => [x.clone(), unnamed],
            [x, y] => [x.clone(), y.clone()],
            _ => return Ok(Self::principal(rows, &Self::ranges(rows, &axes)?)),
        };
        for (axis, weights) in axes.iter().zip(&mut weights) {
            (origin[axis.columns.start], weights[axis.columns.start]) =
                (-axis.position(&zeros), 1.0);
        }
        Ok(Self { axes: shown, origin, weights })
    }

    /// The ranges of the columns of `axes`. Others have no width, and so no weight.
    fn ranges(rows: Matrix<'_, f64>, axes: &[Axis]) -> Result<Ranges> {
        let (all, mut ranges) = (Ranges::of(rows)?, Ranges::empty(rows.columns()));
        let mut high = all.low().to_vec();
        axes.iter().flat_map(|axis| axis.columns.clone()).for_each(|at| high[at] = all.high()[at]);
        [all.low(), &high].into_iter().for_each(|row| ranges.include(row));
        Ok(ranges)
    }

    fn principal(rows: Matrix<'_, f64>, ranges: &Ranges) -> Self {
        let space = Space::new(ranges, Scaling::MinMax, Metric::Euclidean);
        let sample: Vec<_> = rows.iter().step_by(rows.rows().div_ceil(SAMPLE)).collect();
        let mean = |column: usize| sample.iter().map(|row| row[column] / sample.len() as f64).sum();
        let origin: Vec<f64> = (0..rows.columns()).map(mean).collect();
        let centred = |row: &&[f64]| {
            let mut offset = vec![0.0; row.len()];
            space.offset(&origin, row, &mut offset);
            offset
        };
        let mut rest: Vec<_> = sample.iter().map(centred).collect();
        let scatter = |rows: &[Vec<f64>]| rows.iter().map(|row| dot(row, row)).sum::<f64>();
        let total = scatter(&rest).max(f64::MIN_POSITIVE);

        let [(x, x_name), (y, y_name)] = [1, 2].map(|number| {
            let (before, axis) = (scatter(&rest), widest_direction(&rest, origin.len()));
            for row in &mut rest {
                let along = dot(row, &axis);
                row.iter_mut().zip(&axis).for_each(|(value, axis)| *value -= along * axis);
            }
            let share = 100.0 * (before - scatter(&rest)) / total;
            let axis =
                axis.iter().zip(space.weights()).map(|(axis, weight)| axis * weight).collect();
            (axis, format!("component {number} ({share:.0}% of the variance)"))
        });
        Self {
            axes: [x_name, y_name].map(|name| Axis::number(&name, 0, 0.0, None)),
            origin,
            weights: [x, y],
        }
    }

    pub fn point(&self, row: &[f64]) -> Point {
        let offset: Vec<_> =
            row.iter().zip(&self.origin).map(|(value, origin)| value - origin).collect();
        let [x, y] = [0, 1].map(|nth| match self.axes[nth].places() {
            None => dot(&offset, &self.weights[nth]),
            Some(_) => {
                let key =
                    row.iter().fold(Seed(nth as u64), |key, value| key.child(value.to_bits()));
                self.axes[nth].position(row) + JITTER * (key.0 as f64 / u64::MAX as f64 - 0.5)
            }
        });
        (x, y)
    }

    /// Whether a row has a place, which it has not if its cell on an axis is missing.
    pub fn shows(&self, row: &[f64]) -> bool {
        !self.axes.iter().any(|axis| axis.is_missing(row))
    }

    /// Whether a sphere has an outline here, which it has not across levels.
    pub fn is_linear(&self) -> bool {
        self.axes.iter().all(|axis| axis.places().is_none())
    }

    /// The closed outline of the projection of a sphere of radius 1 in `space`, around (0, 0).
    pub fn outline(&self, space: &Space) -> Vec<Point> {
        let step = |(axis, &weight): (&f64, &f64)| {
            if weight > 0.0 { axis / weight / space.unit() } else { 0.0 }
        };
        let steps = |axis: &Vec<f64>| Vec::from_iter(axis.iter().zip(space.weights()).map(step));
        let [x, y] = self.weights.each_ref().map(steps);
        let length = |axis: &[f64]| dot(axis, axis).sqrt().max(f64::MIN_POSITIVE);
        // Each corner is the sphere's furthest point in one direction of the plane.
        let corner = |turn: u32| {
            let (sin, cos) =
                (f64::from(turn) / f64::from(OUTLINE_CORNERS) * std::f64::consts::TAU).sin_cos();
            let (across, up) = (cos / length(&x), sin / length(&y));
            let mut furthest: Vec<_> = x.iter().zip(&y).map(|(x, y)| across * x + up * y).collect();
            if !space.metric().squares() {
                let largest = furthest.iter().fold(0.0, |largest, value| value.abs().max(largest));
                let smaller = furthest.iter_mut().filter(|value| value.abs() < largest);
                smaller.for_each(|value| *value = 0.0);
            }
            let norm = space.norm(&furthest).max(f64::MIN_POSITIVE);
            (dot(&furthest, &x) / norm, dot(&furthest, &y) / norm)
        };
        let mut corners: Vec<_> = (0..=OUTLINE_CORNERS).map(corner).collect();
        corners.dedup();
        corners
    }
}

/// The unit vector along which `rows` scatter most, by power iteration; zero if they do not.
fn widest_direction(rows: &[Vec<f64>], columns: usize) -> Vec<f64> {
    let start = (0..columns as u64).map(|column| Seed(0).child(column).0 as f64 / u64::MAX as f64);
    (0..POWER_STEPS).fold(start.collect(), |axis: Vec<f64>, _| {
        let mut next = vec![0.0; columns];
        for row in rows {
            let along = dot(row, &axis);
            next.iter_mut().zip(row).for_each(|(next, value)| *next += along * value);
        }
        let length = dot(&next, &next).sqrt().max(f64::MIN_POSITIVE);
        next.iter().map(|value| value / length).collect()
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
