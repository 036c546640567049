use clap_complete::Shell;
use odg::Registry;

use crate::{command, print};

const EXAMPLES: &str = "\
Examples:
  odg completions bash > ~/.local/share/bash-completion/completions/odg
  odg completions fish > ~/.config/fish/completions/odg.fish";

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self, registry: &Registry) -> anyhow::Result<()> {
        // The generator panics if it cannot write, so it gets a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command(registry), "odg", &mut script);
        print::out(String::from_utf8(script)?)
    }
}
