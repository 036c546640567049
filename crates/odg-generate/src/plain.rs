//! Generators that need no neighbours.

use odg_core::{Float, Footprint, Result, part};
use odg_scene::Scene;
use rand::RngExt;

use crate::factor::Spread;
use crate::{Prepared, SampleGenerator, by_row, normal, note_if_alone};

part! {
    /// A copy of the parent.
    #[part("duplicate", footprint = |_| Footprint::NOTHING)]
    pub struct Duplicate;
}

impl<F: Float> SampleGenerator<F> for Duplicate {
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, _: &[usize]) -> Result<Prepared<'s, F>> {
        let minority = scene.minority();
        Ok(by_row(move |parent, _, values| {
            values.copy_from_slice(minority.row(parent));
            None
        }))
    }
}

part! {
    /// Each column from a random row of the class.
    #[part("marginals", footprint = |_| Footprint::NOTHING)]
    pub struct Marginals;
}

impl<F: Float> SampleGenerator<F> for Marginals {
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, _: &[usize]) -> Result<Prepared<'s, F>> {
        note_if_alone(scene);
        let minority = scene.minority();
        Ok(by_row(move |_, rng, values| {
            for (column, value) in values.iter_mut().enumerate() {
                *value = minority.row(rng.random_range(0..minority.len()))[column];
            }
            None
        }))
    }
}

part! {
    /// The parent plus normal noise.
    ///
    /// This is ROSE's smoothed bootstrap. In each column, the deviation is the class's own times
    /// `shrinkage`·(4 / ((d + 2)·n))^(1 / (d + 4)), for n rows of d columns.
    #[part("smoothed", new, footprint = |_| Footprint::NOTHING)]
    pub struct Smoothed {
        /// The size of the noise; 0 copies the parent, and 1 is Silverman's bandwidth.
        shrinkage: f64 = 1.0 => NonNegative,
    }
}

impl<F: Float> SampleGenerator<F> for Smoothed {
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, _: &[usize]) -> Result<Prepared<'s, F>> {
        note_if_alone(scene);
        let minority = scene.minority();
        let (n, d) = (minority.len() as f64, minority.columns() as f64);
        let bandwidth = self.shrinkage * (4.0 / ((d + 2.0) * n)).powf(1.0 / (d + 4.0));
        let spread = Spread::of(minority, &Vec::from_iter(0..minority.len()));
        let deviation = |root: &f64| (root / n.sqrt() * bandwidth).min(f64::MAX);
        let deviations: Vec<f64> = spread.roots.iter().map(deviation).collect();
        Ok(by_row(move |parent, rng, values: &mut [F]| {
            let cells = minority.row(parent).iter().zip(&deviations);
            for (out, (value, deviation)) in values.iter_mut().zip(cells) {
                *out = F::from_f64(value.to_f64() + deviation * normal(rng));
            }
            None
        }))
    }
}
