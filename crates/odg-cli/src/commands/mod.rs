//! One module for each command.

mod compare;
mod completions;
mod findings;
mod inspect;
mod methods;
mod paper;
mod plot;
mod resample;
mod study;
mod tune;

#[derive(clap::Subcommand)]
pub enum Command {
    Resample(resample::Args),
    Inspect(inspect::Args),
    Methods(methods::Args),
    Compare(compare::Args),
    Tune(tune::Args),
    Plot(plot::Args),
    Paper(paper::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, registry: &odg::Registry) -> anyhow::Result<()> {
        match self {
            Self::Resample(args) => args.run(registry),
            Self::Inspect(args) => args.run(),
            Self::Methods(args) => args.run(registry),
            Self::Compare(args) => args.run(registry),
            Self::Tune(args) => args.run(registry),
            Self::Plot(args) => args.run(registry),
            Self::Paper(args) => args.run(),
            Self::Completions(args) => args.run(registry),
        }
    }
}
