//! Progress and cancellation.

use std::sync::{Arc, Mutex};

use odg::{Control, Effect, Error, Progress, Target};
use odg_testkit::Awkward;

use crate::common::{all_methods, balance, method, resample};

#[test]
fn each_stage_counts_up_to_its_total() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let control =
        Control::default().on_progress(move |progress| log.lock().unwrap().push(progress));
    let sample = Awkward::blobs(&[3_000, 800], 3).sample::<f32>();
    let watched = balance(&method("odg").threads(1).control(control), &sample);
    assert_eq!(watched, balance(&method("odg"), &sample));

    let seen: &[Progress] = &seen.lock().unwrap();
    assert!(seen.iter().any(|progress| progress.stage == "searching"));
    assert_eq!(seen.last(), Some(&Progress { stage: "drawing", done: 2_200, total: 2_200 }));
    for pair in seen.windows(2).filter(|pair| pair[0].done != pair[0].total) {
        assert!(pair[0].done < pair[1].done && pair[0].total == pair[1].total, "{pair:?}");
    }
}

#[test]
fn a_run_that_is_cancelled_half_way_stops() {
    let sample = Awkward::blobs(&[1_500, 700], 6).sample::<f32>();
    // Random undersampling is too quick to report progress.
    for name in all_methods().filter(|name| !["none", "random-under"].contains(name)) {
        let (control, calls) = (Control::default(), Arc::new(Mutex::new(0)));
        let (handle, counter) = (control.clone(), calls.clone());
        let control = control.on_progress(move |_| {
            *counter.lock().unwrap() += 1;
            handle.cancel();
        });
        let result =
            resample(&method(name).threads(1).control(control), &sample, &Target::balanced());
        assert_eq!(result.unwrap_err(), Error::Cancelled, "{name}");
        assert!(*calls.lock().unwrap() <= 4, "{name} went on");
    }
}

#[test]
fn a_run_that_is_cancelled_beforehand_does_not_start() {
    let (sample, control) = (Awkward::blobs(&[9, 4], 2).sample::<f32>(), Control::default());
    control.cancel();
    for name in crate::common::methods_that(Effect::Shrinks) {
        let result = resample(&method(name).control(control.clone()), &sample, &Target::balanced());
        assert_eq!(result.unwrap_err(), Error::Cancelled);
    }
}
