use odg_core::{Float, Footprint, Result, Rng, Space, part};
use odg_scene::{Scene, random_direction};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::{Prepared, SampleGenerator, by_block, note_if_alone};

odg_core::choice! {
    /// Which row marks the surface of the region that [`Geometric`] draws in.
    pub enum Surface {
        /// One of the parent's `k` nearest minority rows.
        Minority = "minority",
        /// The nearest majority row.
        Majority = "majority",
        /// Whichever of those two is nearer.
        Combined = "combined",
    }
}

part! {
    /// In a folded, squeezed ball around the parent.
    ///
    /// This is Geometric SMOTE's generator. The ball reaches from the parent to a surface row. By
    /// default, draws are uniform in the half of it that faces that row.
    #[part("geometric",
        footprint = |part| Footprint::nearest(usize::from(part.surface != Surface::Minority)))]
    pub struct Geometric {
        /// The number of nearest minority rows from which the surface row is picked.
        k: usize = 5 => AtLeast(1),
        /// The row that bounds the ball.
        surface: Surface = Surface::Combined,
        /// The side of the ball to keep, from -1 (far) through 0 (all) to 1 (near).
        truncation: f64 = 1.0 => Between(-1.0, 1.0),
        /// How far the ball is squeezed towards a line.
        deformation: f64 = 0.0 => Between(0.0, 1.0),
    }
}

impl Geometric {
    /// Bounds the ball by this kind of `surface` row.
    pub fn new(k: usize, surface: Surface) -> Result<Self> {
        Self::default().surface(surface).k(k)
    }

    /// Writes an offset within the region around `axis`, the offset of the surface row.
    fn draw(&self, space: &Space, dimensions: f64, axis: &[f64], rng: &mut Rng, out: &mut [f64]) {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let radius = dot(axis, axis).sqrt();
        if radius == 0.0 || !random_direction(space, rng, out) {
            return out.fill(0.0);
        }
        let to_ball = rng.random::<f64>().powf(dimensions.recip()) / dot(out, out).sqrt();
        let along = dot(out, axis) / radius * to_ball;
        let folded = if (self.truncation - along).abs() > 1.0 { -along } else { along };
        for (out, axis) in out.iter_mut().zip(axis) {
            let across = *out * to_ball * radius - along * axis;
            *out = folded * axis + (1.0 - self.deformation) * across;
        }
    }
}

impl<F: Float> SampleGenerator<F> for Geometric {
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, _: &[usize]) -> Result<Prepared<'s, F>> {
        let (part, minority, space) = (*self, scene.minority(), scene.space());
        let majority = (self.surface != Surface::Minority).then(|| scene.majority()).transpose()?;
        let nearest_minority =
            (self.surface != Surface::Majority).then(|| scene.neighbors(self.k)).transpose()?;
        let nearest = |majority| scene.context().searcher(majority)?.nearest(minority, 1);
        let nearest_majority = majority.map(nearest).transpose()?;
        if nearest_majority.is_none() {
            note_if_alone(scene);
        }
        let dimensions = (0..space.columns()).filter(|&column| space.varies(column)).count() as f64;
        Ok(by_block(move |block, rng| {
            let (mut axis, mut offset) = (vec![0.0; space.columns()], vec![0.0; space.columns()]);
            block.each(|parent, values| {
                let same_class =
                    nearest_minority.as_ref().and_then(|lists| lists.get(parent).choose(rng));
                let other_class =
                    nearest_majority.as_ref().and_then(|lists| lists.get(parent).first());
                let found = [same_class.zip(Some(minority)), other_class.zip(majority)];
                let nearest =
                    found.iter().flatten().min_by(|a, b| a.0.distance.total_cmp(&b.0.distance));
                let surface = nearest.map(|(hit, among)| among.id(hit.row as usize));
                let origin = minority.row(parent);
                let end = surface.map_or(origin, |id| minority.matrix().row(id));
                space.offset(origin, end, &mut axis);
                part.draw(space, dimensions, &axis, rng, &mut offset);
                space.displace(origin, &offset, 1.0, values);
                surface
            });
        }))
    }
}
