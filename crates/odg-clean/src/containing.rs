use std::sync::OnceLock;

use odg_core::parallel::cached;
use odg_core::{Float, Matrix, Points, Result, RowId};
use odg_scene::{Context, Hit, Searcher, Sphere, reduce_hits};

/// Radii within one band differ by at most this factor.
const BAND_RATIO: f64 = 1.25;

/// The spheres, sorted by radius and grouped into bands of similar radii.
pub(crate) struct Bands {
    centres: Vec<RowId>,
    radii: Vec<f64>,
    /// Each sphere's index in the original list, sorted by radius like the fields above.
    numbers: Vec<usize>,
    bands: Vec<std::ops::Range<usize>>,
}

impl Bands {
    pub fn new<F: Float>(centres: Points<'_, F>, spheres: &[Sphere]) -> Self {
        let mut numbers: Vec<usize> = (0..spheres.len()).collect();
        numbers.sort_by(|&a, &b| spheres[a].radius.total_cmp(&spheres[b].radius));
        let radii: Vec<f64> = numbers.iter().map(|&number| spheres[number].radius).collect();
        let (mut bands, mut start) = (Vec::new(), 0);
        while let Some(smallest) = radii.get(start) {
            let end = radii.partition_point(|&radius| radius <= smallest * BAND_RATIO);
            bands.push(start..end);
            start = end;
        }
        let centres = centres.ids(numbers.iter().map(|&number| spheres[number].centre));
        Self { centres, radii, numbers, bands }
    }
}

/// Finds the spheres that contain given points, in time that scales with the number of points.
pub(crate) struct ContainingSpheres<'a, F> {
    spheres: &'a Bands,
    centres: Points<'a, F>,
    context: Context<'a, F>,
    searchers: Vec<OnceLock<Box<dyn Searcher<F> + 'a>>>,
}

impl<'a, F: Float> ContainingSpheres<'a, F> {
    pub fn new(matrix: Matrix<'a, F>, spheres: &'a Bands, context: Context<'a, F>) -> Result<Self> {
        let centres = Points::select(matrix, &spheres.centres)?;
        let searchers = spheres.bands.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { spheres, centres, context, searchers })
    }

    /// Calls `reduce` for each point with the sorted indices of the spheres that contain it.
    pub fn map<U: Send>(
        &self,
        points: Points<'_, F>,
        reduce: impl Fn(usize, &[u32]) -> Result<U> + Sync + Send,
    ) -> Result<Vec<U>> {
        let search = |batch: &[usize], visit: &(dyn Fn(usize, u32) + Sync)| {
            let ids = points.ids(batch.iter().copied());
            self.find(Points::select(points.matrix(), &ids)?, visit)
        };
        reduce_hits(points.len(), search, |point, mut containing| {
            containing.sort_unstable();
            reduce(point, &containing)
        })
    }

    /// Calls `visit(point, sphere)` for each sphere that contains a point.
    fn find(&self, points: Points<'_, F>, visit: &(dyn Fn(usize, u32) + Sync)) -> Result<()> {
        let Bands { centres, radii, numbers, bands } = self.spheres;
        let record = |sphere: usize, Hit { row, distance }| {
            if distance < radii[sphere] {
                visit(row as usize, numbers[sphere] as u32);
            }
        };
        if points.len() * bands.len() > 2 * radii.len() {
            return self.context.searcher(points)?.visit_within(self.centres, radii, &record);
        }
        for (band, searcher) in bands.iter().zip(&self.searchers) {
            let build = || {
                self.context
                    .searcher(Points::select(self.centres.matrix(), &centres[band.clone()])?)
            };
            let widest = vec![radii[band.end - 1]; points.len()];
            cached(searcher, build)?.visit_within(points, &widest, &|point, hit| {
                record(band.start + hit.row as usize, Hit { row: point as RowId, ..hit });
            })?;
        }
        Ok(())
    }
}
