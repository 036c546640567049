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

#[test]
fn every_named_method_counts_as_registered_when_it_comes_from_parts() -> Result<()> {
    let from_recipes = methods::ALL.iter().map(|named| Recipe::method(named.name)?.build());
    let assembled =
        [methods::odg(Default::default()), methods::ccr(0.5), methods::prowsyn(3, 2, 1.0)];
    for resampler in from_recipes.chain(assembled.map(|parts| parts.map(Resampler::new))) {
        Method::of("mine", resampler?).with("scaling", Scaling::None).map(drop)?;
    }
    Ok(())
}

part! {
    /// It has a built-in policy's name, and misuses the scene.
    #[part("even", footprint = |_| Footprint::NOTHING)]
    struct Careless;
}

impl<F: Float> AllocationPolicy<F> for Careless {
    fn allocate(&self, scene: &Scene<'_, F>, budget: usize) -> Result<Vec<usize>> {
        by_weight(scene, &scene.opposition(3)?, budget)
    }
}

#[test]
fn a_part_never_stands_in_for_another_of_its_name() -> Result<()> {
    let method = Method::of("mine", methods::smote(5)?.policy(Careless));
    assert!(method.with("k", 3).unwrap_err().to_string().contains("register its parts"));
    let registry = Registry::default().with_policy::<Careless>();
    assert!(registry.method("smote").unwrap_err().to_string().contains("two parts"));
    assert!(registry.method("adasyn").is_ok());
    let twice = Registry::default().with_policy::<First>().with_policy::<First>();
    let first = twice.method("smote:policy=first")?;
    assert_eq!(Recipe::method("enn")?.then(first.recipe())?.steps().len(), 2);
    Ok(())
}

#[test]
fn misuse_of_the_scene_is_an_error() -> Result<()> {
    let method = Method::of("mine", methods::smote(5)?.policy(Careless));
    assert!(parents::<f64>(&method).unwrap_err().to_string().contains("Footprint::NOTHING"));

    let samples = Samples::new([[0.0], [1.0], [2.0], [5.0], [6.0]], &[0, 0, 0, 1, 1])?;
    let (scene, missing) = (samples.scene()?, Some(Error::NoSuchRow { row: 2, rows: 2 }));
    assert_eq!(scene.neighbors_of(&[0, 2], 1).err(), missing);
    assert_eq!(scene.neighbors_in_all(&[2], 1).err(), missing);
    assert_eq!(scene.same_class_distances(&[2]).err(), missing);
    Ok(())
}

#[derive(Debug)]
struct Tied;

impl Part for Tied {}

impl Step<f64> for Tied {
    fn effect(&self) -> Effect {
        Effect::Shrinks
    }

    fn apply(&self, _: &mut Draft<'_, f64>, _: &Job<'_, f64>) -> Result<()> {
        Ok(())
    }

    fn streamed(&self) -> Option<Streamed<'_, f64>> {
        Some(Streamed::BottomK(|_, _| 0))
    }
}

#[test]
fn tied_keys_are_refused() -> Result<()> {
    let chunk = Chunk::new(0, Matrix::new(&[0.0; 6], 1)?, &[0, 1, 0, 0, 1, 0])?;
    let mut statistics = ClassStatistics::new(&Resampler::new(Tied), 1, 1 << 20)?;
    statistics.add(&chunk)?;
    let scan = CandidateScan::new(statistics, Resampler::new(Tied), Target::balanced())?;
    let mut candidates = scan.start();
    scan.add(&mut candidates, &chunk)?;
    assert!(scan.plan(candidates).is_err_and(|error| error.to_string().contains("same key")));
    Ok(())
}
