//! Helpers for the tests of every crate from `odg-core` to `odg`.

#![allow(dead_code, unused_imports, unused_macros, reason = "each crate uses only some")]

use std::sync::Arc;

use odg::{
    Effect, Fallback, Float, Kind, Origin, Recipe, Registry, Resampled, Resampler, Target, Value,
    methods,
};
use odg_testkit::{Sample, Violation, check_result};

pub type Output<F> = Resampled<F, u32>;

/// Declares a test that runs a generic function for `f32` and for `f64`.
macro_rules! in_both_types {
    ($($test:ident),+) => {
        mod in_f32 {
            $(#[test] fn $test() { super::$test::<f32>() })+
        }
        mod in_f64 {
            $(#[test] fn $test() { super::$test::<f64>() })+
        }
    };
}
pub(crate) use in_both_types;

/// A method and its settings, as in `"ccr energy=1 cleaner=remove"`.
pub fn recipe(text: &str) -> Recipe {
    let mut words = text.split(' ');
    let method = Recipe::method(words.next().unwrap()).unwrap();
    let settings = words.map(|word| word.split_once('=').unwrap());
    settings.fold(method, |recipe, (key, value)| recipe.set(key, Value::parse(value)).unwrap())
}

pub fn method<F: Float>(text: &str) -> Resampler<F> {
    recipe(text).build().unwrap()
}

pub fn all_methods() -> impl Iterator<Item = &'static str> {
    methods::ALL.iter().map(|method| method.name)
}

pub fn methods_that(effect: Effect) -> Vec<&'static str> {
    all_methods().filter(|name| method::<f64>(name).effects() == [effect]).collect()
}

/// Balances `sample`, and checks what must hold for any result.
#[track_caller]
pub fn balance<F: Float>(resampler: &Resampler<F>, sample: &Sample<F>) -> Output<F> {
    let result = resample(resampler, sample, &Target::balanced()).unwrap();
    check_result(sample, &resampler.effects(), &result).unwrap();
    result
}

pub fn resample<F: Float>(
    resampler: &Resampler<F>,
    sample: &Sample<F>,
    target: &Target<u32>,
) -> odg::Result<Output<F>> {
    resampler.resample_to(sample.matrix()?, &sample.classes, target)
}

/// The rows of class 0, then those of class 1, and so on.
pub fn by_class<const COLUMNS: usize>(classes: &[&[[f64; COLUMNS]]]) -> Sample<f64> {
    Sample {
        values: classes.concat().concat(),
        columns: COLUMNS,
        classes: (0..).zip(classes).flat_map(|(class, rows)| vec![class; rows.len()]).collect(),
    }
}

pub fn rows_of<F: Float>(result: &Output<F>) -> Sample<F> {
    let (values, columns) = (result.rows.iter().copied().collect(), result.rows.ncols());
    Sample { values, columns, classes: result.labels.clone() }
}

/// The number of new rows that each of `rows` input rows has seeded.
pub fn seeded<F>(result: &Output<F>, rows: usize) -> Vec<usize> {
    let mut counts = vec![0; rows];
    let new = result.provenance.iter().filter(|row| row.origin == Origin::Synthetic);
    new.for_each(|row| counts[row.parent as usize] += 1);
    counts
}

pub fn fallbacks<F>(result: &Output<F>) -> Vec<Fallback> {
    result.report.rounds.iter().flat_map(|round| round.fallbacks.clone()).collect()
}

/// Runs `suite` on every built-in part of the kind `K` with its defaults, and on `variants`.
pub fn check_all<K: Kind + ?Sized>(variants: &[&K], suite: fn(&K) -> Result<(), Violation>) {
    let registry = Registry::default();
    let build = |part: &odg::PartInfo| registry.catalogue().build(&part.defaults).unwrap();
    let built_in: Vec<Arc<K>> = registry.catalogue().parts_for(K::NAME).map(build).collect();
    assert!(built_in.len() > 2);
    for part in built_in.iter().map(|part| &**part).chain(variants.iter().copied()) {
        suite(part).unwrap_or_else(|violation| panic!("{part:?}: {violation}"));
    }
}
