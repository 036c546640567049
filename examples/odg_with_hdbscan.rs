//! ODG with one part exchanged: HDBSCAN gives the rows their roles, in place of DBSCAN.

use odg::cluster::Hdbscan;
use odg::methods::{self, OdgParams};
use odg::{Recipe, Resampler, Result};

fn main() -> Result<()> {
    let (rows, labels) = odg_examples::moons();
    let hdbscan = Hdbscan::default().border_score(0.2)?;
    let resampler = Resampler::new(methods::odg(OdgParams::default())?.clusterer(hdbscan));
    println!("{}", resampler.resample(&rows, &labels)?.report);
    println!("\nThe same method as a recipe file:\n\n{}", Recipe::of(&resampler)?.to_toml());
    Ok(())
}
