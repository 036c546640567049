//! Parts and steps from outside the library, in recipes, in methods and in passes.

use odg::allocate::by_weight;
use odg::clean::Edits;
use odg::generate::Duplicate;
use odg::stream::{CandidateScan, Chunk, ClassStatistics};
use odg::*;
use odg_testkit::Awkward;

part! {
    /// Only the first rows seed.
    #[part("first", footprint = |_| Footprint::NOTHING)]
    struct First {
        /// How many.
        rows: usize = 1 => AtLeast(1),
    }
}

impl<F: Float> AllocationPolicy<F> for First {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        let weights = (0..scene.minority().len()).map(|row| f64::from(row < self.rows));
        by_weight(scene, &Vec::from_iter(weights), budget)
    }
}

/// The number of different parents.
fn parents<F: Float>(method: &Method) -> Result<usize> {
    let sample = Awkward::blobs(&[60, 10], 2).sample::<F>();
    let patch = method.apply(&Dataset::new(sample.matrix()?, &sample.classes)?)?;
    Ok(patch.added().chunk_by(|a, b| a.parent == b.parent).count())
}

#[test]
fn a_registered_part_is_named_set_written_and_read() -> Result<()> {
    let registry = Registry::default().with_policy::<First>();
    let method = registry.method("smote:policy=first:rows=3")?;
    assert_eq!((parents::<f32>(&method)?, parents::<f64>(&method.with("rows", 4)?)?), (3, 4));
    let text = method.recipe().to_toml();
    assert_eq!(&registry.parse_recipe(&text)?, method.recipe());
    assert_eq!(parents::<f64>(&registry.method_from_toml("file", &text)?)?, 3);
    assert!(Recipe::parse(&text).unwrap_err().to_string().contains("unknown policy `first`"));

    let listed = Vec::from_iter(registry.catalogue().parts().chunk_by(|a, b| a.kind == b.kind));
    assert_eq!(listed.len(), 7);
    let named = registry.with_method("mine", "Mine", || {
        Ok(Oversampler::new(First::default().rows(2)?, Duplicate).into())
    });
    assert_eq!(parents::<f64>(&named.method("MINE")?)?, 2);
    assert!(Method::named("mine").is_err());
    Ok(())
}

#[test]
fn a_method_of_unregistered_parts_runs_and_takes_a_ratio() -> Result<()> {
    let parts = Oversampler::new(First::default().rows(8)?, Duplicate);
    let method = Method::of("mine", parts.clone());
    assert_eq!((parents::<f64>(&method)?, parents::<f64>(&method.with("ratio", 0.2)?)?), (8, 2));
    assert!(method.with("rows", 2).is_err() && parents::<f32>(&method).is_err());

    let method = Registry::default().with_policy::<First>().method_of("mine", parts).with_seed(7);
    let changed = method.with("rows", 2)?;
    assert_eq!((parents::<f64>(&changed)?, changed.seed()), (2, Seed(7)));
    Ok(())
}

part! {
    /// Keeps the last rows of each class.
    #[part("latest", footprint = |_| Footprint::NOTHING)]
    struct Latest;
}

impl<F: Float> Step<F> for Latest {
    fn effect(&self) -> Effect {
        Effect::Shrinks
    }

    fn apply(&self, draft: &mut Draft<'_, F>, job: &Job<'_, F>) -> Result<()> {
        let kept = job.target.kept(draft.sizes());
        let classes = draft.view()?.members.iter().zip(kept);
        let removed = classes.flat_map(|(ids, kept)| &ids[..ids.len() - kept]).copied().collect();
        draft.remove(removed)
    }

    fn streamed(&self) -> Option<Streamed<'_, F>> {
        Some(Streamed::BottomK(|_, row| u64::MAX - row))
    }
}

#[test]
fn a_registered_step_runs_in_memory_and_in_passes() -> Result<()> {
    let (rows, classes) = (Matrix::new(&[0.0; 6], 1)?, [0, 1, 0, 0, 1, 0]);
    let steps = [Spec::new("latest")];
    let resampler = Registry::default().with_step::<Latest>().recipe(&steps)?.build::<f64>()?;
    assert_eq!(resampler.resample(rows, &classes)?.removed, [0, 2]);

    let (chunk, mut statistics) =
        (Chunk::new(0, rows, &classes)?, ClassStatistics::new(&resampler, 1, 1 << 20)?);
    statistics.add(&chunk)?;
    let scan = CandidateScan::new(statistics, resampler, Target::balanced())?;
    let mut candidates = scan.start();
    scan.add(&mut candidates, &chunk)?;
    assert_eq!(scan.plan(candidates)?.edits(0, &classes).removed, [0, 2]);
    Ok(())
}

#[derive(Debug)]
struct WritesNan {
    moves: bool,
}

impl Part for WritesNan {}

impl Step<f64> for WritesNan {
    fn effect(&self) -> Effect {
        Effect::Grows
    }

    fn apply(&self, draft: &mut Draft<'_, f64>, _: &Job<'_, f64>) -> Result<()> {
        if self.moves {
            return draft.edit(Edits { moved: vec![(0, vec![f64::NAN])], removed: Vec::new() });
        }
        draft.append(1, |_, values, _| {
            values.fill(f64::NAN);
            Ok(())
        })
    }
}

#[test]
fn a_step_cannot_write_nan() {
    for moves in [false, true] {
        let result = Resampler::new(WritesNan { moves }).resample([[0.0], [1.0]], &[0, 1]);
        assert!(result.unwrap_err().to_string().contains("not finite"));
    }
}
