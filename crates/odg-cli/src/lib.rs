#![doc = include_str!("../README.md")]

mod commands;
mod exit;
mod input;
mod memory;
mod method;
mod output;
mod print;
mod progress;
mod signals;
mod watchdog;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use odg::Registry;

/// mimalloc reuses freed memory and huge pages. Without it, page faults take a quarter of a run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  odg inspect data.csv                      How each column is read, and the classes
  odg resample data.csv -o balanced.csv     Balance the classes with Local ODG
  odg help resample                         Every flag, with more examples";

/// Resamples imbalanced classification data.
#[derive(Parser)]
#[command(name = "odg", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Threads to use; the result is the same for any number [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// The command line, which offers the methods in `registry`.
fn command(registry: &Registry) -> clap::Command {
    let offer = |method: clap::Arg| method.value_parser(method::names(registry));
    Cli::command().mut_subcommand("resample", |resample| resample.mut_arg("method", offer))
}

/// Runs the command that the program's arguments ask for. It sets up rayon's global pool, so call it
/// before any other parallel work.
pub fn run(registry: &Registry) -> ExitCode {
    let cli = Cli::from_arg_matches(&command(registry).get_matches());
    exit::code(dispatch(cli.unwrap_or_else(|error| error.exit()), registry))
}

fn dispatch(cli: Cli, registry: &Registry) -> anyhow::Result<()> {
    let threads = cli
        .threads
        .map_or_else(|| std::thread::available_parallelism().map_or(1, Into::into), Into::into);
    rayon::ThreadPoolBuilder::new()
        .num_threads(memory::thread_limit().min(threads))
        .build_global()?;
    cli.command.run(registry)
}
