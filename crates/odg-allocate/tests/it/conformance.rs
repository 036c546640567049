//! Every built-in part passes its suite.

use odg_allocate::*;
use odg_core::Float;
use odg_testkit::check_policy;

use crate::common::{check_all, in_both_types};

in_both_types!(all_parts_conform);

fn all_parts_conform<F: Float>() {
    let variants: [&(dyn AllocationPolicy<F> + 'static); _] = [
        &ByRole::new(1).unwrap().borderline_ratio(1.0).unwrap().noise_ratio(1.0).unwrap(),
        &InverseRadius::new(Reach::NEIGHBOR),
        &InverseRadius::new(Reach::energy(0.8).unwrap()),
    ];
    check_all(&variants, |part| check_policy(part));
}
