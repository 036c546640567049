//! SMOTE draws the new rows, and ODG's cleaner pushes majority rows away from the border.

use odg::clean::Push;
use odg::{Origin, Reach, Resampler, Result, methods};

fn main() -> Result<()> {
    let (rows, labels) = odg_examples::moons();
    let method = methods::smote(5)?.cleaner(Push::new(Reach::neighbor(5)?));
    let result = Resampler::new(method).resample(&rows, &labels)?;
    println!("{}\n", result.report);
    for (history, row) in result.provenance.iter().zip(result.rows.rows()) {
        if history.origin == Origin::Moved {
            println!("{:.3?} moved to {row:.3}", rows[history.parent as usize]);
        }
    }
    Ok(())
}
