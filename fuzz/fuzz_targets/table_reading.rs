//! Any bytes are refused with a message, or are a table that can be typed and resampled.
//!
//! `cargo fuzz run -s none --features table table_reading`

#![no_main]

use odg::Control;
use odg_table::{Method, Options, Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = resample(bytes) {
        assert!(!error.to_string().is_empty());
    }
});

fn resample(bytes: &[u8]) -> odg_table::Result<()> {
    let labelled = Table::from_bytes(bytes)?.labelled(&Options::default(), &Control::default())?;
    let resampled = labelled.resample(&Method::named("odg")?)?;
    let written: usize = resampled.rows.iter().map(|rows| rows.batch.num_rows()).sum();
    assert_eq!(
        written,
        resampled.report.run.classes.iter().map(|class| class.after).sum::<usize>()
    );
    Ok(())
}
