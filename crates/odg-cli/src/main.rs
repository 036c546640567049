//! The `odg` command, with the built-in parts.

fn main() -> std::process::ExitCode {
    odg_cli::run(&odg::Registry::default())
}
