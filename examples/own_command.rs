//! The whole `odg` command, with a cleaner of your own in it. Try `--set cleaner=every-nth`.

use odg::clean::Edits;
use odg::{Float, MajorityCleaner, Registry, Result, Scene, part};

part! {
    /// Removes every n-th majority row.
    #[part("every-nth")]
    struct EveryNth {
        /// One row in this many goes.
        n: usize = 10 => AtLeast(2),
    }
}

impl<F: Float> MajorityCleaner<F> for EveryNth {
    fn clean(&self, scene: &Scene<'_, F>) -> Result<Edits<F>> {
        let majority = scene.majority()?;
        Ok(Edits { removed: majority.ids((0..majority.len()).step_by(self.n)), moved: Vec::new() })
    }
}

fn main() -> std::process::ExitCode {
    let mine = || Ok(odg::methods::smote(5)?.cleaner(EveryNth::default()).into());
    let registry = Registry::default().with_cleaner::<EveryNth>();
    odg_cli::run(&registry.with_method("thinned-smote", "SMOTE that thins the majority", mine))
}
