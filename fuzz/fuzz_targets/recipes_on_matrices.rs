//! Random recipes on arbitrary matrices: a result that keeps the invariants, or a fitting refusal.
//!
//! `cargo fuzz run -s none recipes_on_matrices`

#![no_main]

use libfuzzer_sys::arbitrary::{self, Unstructured};
use odg::{Error, Fallback, Float, Recipe, Resampled, Value};
use odg_testkit::{Sample, check_result, recipe_from_choices};

const MAX_ROWS: usize = 64;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(([seed, choices @ ..], rest)) = bytes.split_first_chunk::<48>() else { return };
    let Ok(recipe) = recipe_from_choices(choices) else { return };
    match seed % 2 {
        0 => run::<f32>(&recipe, *seed, rest),
        _ => run::<f64>(&recipe, *seed, rest),
    }
});

fn run<F: Float>(recipe: &Recipe, seed: u8, bytes: &[u8]) {
    let Ok(sample) = sample::<F>(&mut Unstructured::new(bytes)) else { return };
    let resampler = recipe.build::<F>().unwrap().seed(seed.into());
    let is_finite = sample.values.iter().all(|value| value.is_finite());
    let context = || format!("{}\n{sample:?}", recipe.to_toml());
    match resampler.resample(sample.matrix().unwrap(), &sample.classes) {
        Ok(result) => {
            assert!(is_finite);
            let verdict = check_result(&sample, &resampler.effects(), &result);
            verdict.unwrap_or_else(|error| panic!("{error}\n{}", context()));
            assert!(
                !promises_empty_spheres(recipe, &result) || are_empty(&result),
                "{}",
                context()
            );
        }
        Err(Error::NotFinite { .. }) => assert!(!is_finite),
        Err(Error::NoRows | Error::OneClass { .. }) => {
            assert!(sample.classes.windows(2).all(|pair| pair[0] == pair[1]));
        }
        // Next to the largest number of the type, there is no room to push a row outwards.
        Err(Error::Part { part, .. })
            if part == "push"
                && sample.values.iter().any(|x| x.to_f64().abs() > F::LIMIT / 1e3) => {}
        Err(error) => panic!("{error}\n{}", context()),
    }
}

/// Most values are small whole numbers, which tie. A few have any bits at all.
fn sample<F: Float>(bytes: &mut Unstructured<'_>) -> arbitrary::Result<Sample<F>> {
    let (columns, last_class) = (bytes.int_in_range(1..=6)?, bytes.int_in_range(1..=4u8)?);
    let mut sample = Sample { values: Vec::new(), columns, classes: Vec::new() };
    while !bytes.is_empty() && sample.classes.len() < MAX_ROWS {
        sample.classes.push(bytes.arbitrary::<u8>()?.leading_ones().min(last_class.into()));
        for _ in 0..columns {
            sample.values.push(F::from_f64(match bytes.arbitrary::<i8>()? {
                i8::MIN => bytes.arbitrary::<f64>()?,
                i8::MAX => bytes.arbitrary::<f32>()?.into(),
                small => small.into(),
            }));
        }
    }
    Ok(sample)
}

/// One round with one set of spheres, cleaned by the push.
fn promises_empty_spheres<F>(recipe: &Recipe, result: &Resampled<F, u32>) -> bool {
    let ([step], [round], [_]) = (recipe.steps(), &result.report.rounds[..], &result.spheres[..])
    else {
        return false;
    };
    matches!(step.get("cleaner"), Some(Value::Part(cleaner)) if cleaner.name == "push")
        && result.report.classes.len() == 2
        && !round.fallbacks.contains(&Fallback::NowhereToPush)
}

fn are_empty<F: Float>(result: &Resampled<F, u32>) -> bool {
    let spheres = &result.spheres[0];
    let centres = || spheres.centres.chunks(result.rows.ncols()).zip(&spheres.radii);
    result.rows.rows().into_iter().zip(&result.labels).all(|(row, &label)| {
        spheres.rows.first().is_some_and(|&id| result.labels[id as usize] == label)
            || centres()
                .all(|(centre, &radius)| spheres.space.distance(&row.to_vec(), centre) >= radius)
    })
}
