//! Every named method on one table, and ODG on two large ones.

use odg::{Recipe, Result, methods};
use odg_benches::{Timer, census, mixture};

fn main() -> Result<()> {
    let mut timer = Timer::from_args();
    let all: Vec<&str> = methods::ALL.iter().map(|method| method.name).collect();
    let cases = [
        ("20000x16", mixture(20_000, 16, 1_000), &all[..]),
        ("census", census(), &["odg"]),
        ("284807x30", mixture(284_807, 30, 492), &["odg"]),
    ];
    for (shape, (rows, classes), names) in &cases {
        for name in *names {
            let resampler = Recipe::method(name)?.build()?;
            timer.time(&format!("{name}/{shape}"), || resampler.resample(rows, classes))?;
        }
    }
    Ok(())
}
