use std::path::PathBuf;
use std::slice;

use anyhow::Context;
use clap::ValueHint;
use odg::{Control, Method, Registry};
use odg_plot::Picture;
use odg_table::Labelled;

use super::study::{self, About, Methods};
use crate::exit::usage;
use crate::input::Input;
use crate::memory::Memory;
use crate::{output, print, progress};

const EXAMPLES: &str = "\
Past two columns, the first two principal components are drawn. Unless methods are named, they are
odg-local and smote.

Examples:
  odg plot data.csv -o picture.svg
  odg plot data.csv -o picture.png --method odg,ccr,smote:k=3";

/// Draw the data before and after resampling, side by side for several methods
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .svg or .png file, or - for SVG on standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// The same seed gives the same picture
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    methods: Methods,
}

impl Args {
    pub fn run(self, registry: &Registry) -> anyhow::Result<()> {
        let ends_in =
            |ending| self.output.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        let png = ends_in("png");
        if !(png || ends_in("svg") || output::is_stdout(&self.output)) {
            return Err(usage(format!("{} must end in .svg or .png", self.output.display())));
        }
        let methods = self.methods.build(registry, &[odg::methods::DEFAULT, "smote"], &[])?;
        let (input, budget) = (&self.input, self.memory.budget()?);
        let about = output::write(&self.output, slice::from_ref(&input.path), |file| {
            progress::show(|control| {
                let table = study::read(input, budget, control)?;
                let table =
                    table.labelled(&input.options(), control).with_context(|| input.name())?;
                let about = About::new(input.name(), table.typing());
                about.check_fits(input, budget)?;
                about.remark();
                let picture = self.draw(&table, &about, &methods, png, control);
                file.write_all(&picture.with_context(|| input.name())?)?;
                Ok(about)
            })
        })?;
        print::beside(Some(&self.output), about)
    }

    fn draw(
        &self,
        table: &Labelled,
        about: &About,
        methods: &[Method],
        png: bool,
        control: &Control,
    ) -> anyhow::Result<Vec<u8>> {
        let (encoder, classes, values) =
            (table.typing().encoder(), table.typing().class_names(), table.matrix()?);
        let data = table.dataset(&values)?;
        let features = table.features()?;
        let columns = features.names().iter().zip(encoder.spans());
        let columns =
            Vec::from_iter(columns.flat_map(|(name, span)| vec![name.clone(); span.len()]));

        let mut picture = Picture::new(&data, &columns, &classes)?;
        picture.caption(&odg_table::describe(about.rows, &about.label));
        for method in methods {
            picture.add_method(&method.clone().with_seed(self.seed).with_control(control))?;
        }
        Ok(if png { picture.png()? } else { picture.svg()?.into_bytes() })
    }
}
