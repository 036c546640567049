//! A generator of your own: the midpoint between a row and one of its nearest minority rows.

use odg::generate::{Draw, by_row};
use odg::{Float, Footprint, Oversampler, Resampler, Result, SampleGenerator, Scene, part};
use rand::seq::IndexedRandom;

#[derive(Debug)]
struct Midpoint {
    k: usize,
}

part!(Midpoint, "midpoint", [k], |_| Footprint::NOTHING);

impl<F: Float> SampleGenerator<F> for Midpoint {
    fn prepare<'s>(&self, scene: &'s Scene<'_, F>, _: &[usize]) -> Result<Box<dyn Draw<F> + 's>> {
        let (rows, neighbors) = (scene.minority(), scene.neighbors(self.k)?);
        Ok(by_row(move |parent, rng, values| {
            let other = neighbors.get(parent).choose(rng).map_or(parent, |hit| hit.row as usize);
            for ((value, a), b) in values.iter_mut().zip(rows.row(parent)).zip(rows.row(other)) {
                *value = F::from_f64(a.to_f64().midpoint(b.to_f64()));
            }
            Some(rows.id(other))
        }))
    }
}

fn main() -> Result<()> {
    let (rows, labels) = odg_examples::moons();
    let method = Oversampler::new(odg::allocate::Evenly, Midpoint { k: 5 });
    println!("{}", Resampler::new(method).resample(&rows, &labels)?.report);
    Ok(())
}

#[test]
fn conforms() {
    odg_testkit::check_generator::<f64>(&Midpoint { k: 5 }).unwrap();
}
