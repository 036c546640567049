//! Every built-in part passes its suite.

use odg_clean::*;
use odg_core::Float;
use odg_testkit::check_cleaner;

use crate::common::{check_all, in_both_types};

in_both_types!(all_parts_conform);

fn all_parts_conform<F: Float>() {
    let energy = Reach::energy(0.8).unwrap();
    let variants: [&(dyn MajorityCleaner<F> + 'static); _] =
        [&Push::new(energy), &SummedPush::new(energy), &Remove::new(energy)];
    check_all(&variants, |part| check_cleaner(part));
}
