//! Every method, and any mixture of parts, keeps the invariants.

use odg::{Float, Target};
use odg_testkit::*;

use crate::common::{all_methods, in_both_types, method, resample};

in_both_types!(named_methods, random_recipes);

fn named_methods<F: Float>() {
    for name in all_methods() {
        check_resampler(&method::<F>(name))
            .unwrap_or_else(|violation| panic!("{name}: {violation}"));
    }
}

fn random_recipes<F: Float>() {
    for_all(200, (recipes(), awkward()), |(recipe, data)| {
        let (resampler, sample) = (recipe.build::<F>()?.seed(data.seed), data.sample());
        let result = resample(&resampler, &sample, &Target::balanced())?;
        check_result(&sample, &resampler.effects(), &result)
    })
    .unwrap();
}
