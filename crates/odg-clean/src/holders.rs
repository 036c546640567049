use std::sync::{Mutex, OnceLock};

use odg_core::parallel::{cached, lock};
use odg_core::{Float, Points, Result, RowId};
use odg_scene::{Context, Hit, Scene, Searcher, Sphere};

/// Radii within one band differ by at most this factor.
const BAND_RATIO: f64 = 1.25;

/// The spheres, as a whole and in bands of similar radii.
pub(crate) struct Bands {
    centres: Vec<RowId>,
    radii: Vec<f64>,
    /// The spheres' numbers, in the same order: by radius.
    numbers: Vec<usize>,
    bands: Vec<std::ops::Range<usize>>,
}

impl Bands {
    pub fn new<F: Float>(scene: &Scene<'_, F>, spheres: &[Sphere]) -> Self {
        let mut numbers: Vec<usize> = (0..spheres.len()).collect();
        numbers.sort_by(|&a, &b| spheres[a].radius.total_cmp(&spheres[b].radius));
        let radii: Vec<f64> = numbers.iter().map(|&number| spheres[number].radius).collect();
        let (mut bands, mut start) = (Vec::new(), 0);
        while let Some(smallest) = radii.get(start) {
            let end = radii.partition_point(|&radius| radius <= smallest * BAND_RATIO);
            bands.push(start..end);
            start = end;
        }
        let centres = scene.minority().ids(numbers.iter().map(|&number| spheres[number].centre));
        Self { centres, radii, numbers, bands }
    }
}

/// Finds the spheres that hold each of some points, in time that follows the number of points.
pub(crate) struct Holders<'a, F> {
    spheres: &'a Bands,
    centres: Points<'a, F>,
    context: Context<'a, F>,
    searchers: Vec<OnceLock<Box<dyn Searcher<F> + 'a>>>,
}

impl<'a, F: Float> Holders<'a, F> {
    pub fn new(scene: &'a Scene<'_, F>, spheres: &'a Bands) -> Result<Self> {
        let centres = Points::select(scene.matrix(), &spheres.centres)?;
        let searchers = spheres.bands.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { spheres, centres, context: scene.context(), searchers })
    }

    /// Adds the numbers of the spheres that hold each point to its list, in any order.
    pub fn find(&self, points: Points<'_, F>, lists: &[Mutex<&mut Vec<usize>>]) -> Result<()> {
        let Bands { centres, radii, numbers, bands } = self.spheres;
        let record = |sphere: usize, Hit { row, distance }| {
            if distance < radii[sphere] {
                lock(&lists[row as usize]).push(numbers[sphere]);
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
