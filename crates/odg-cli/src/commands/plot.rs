use std::path::PathBuf;
use std::slice;

use anyhow::Context;
use clap::ValueHint;
use odg::{Control, Dataset, Method, Registry};
use odg_plot::{Axis, Histograms, Picture};
use odg_table::{Kind, Labelled, Names};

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
  odg plot data.csv -o picture.png --method odg,ccr,smote:k=3
  odg plot data.csv -o picture.svg --columns age,income
  odg plot data.csv -o columns.svg --histograms";

/// Draw the data before and after resampling, side by side for several methods
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .svg or .png file, or - for SVG on standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// The columns to show, separated by commas [default: all features]
    #[arg(long, alias = "column", value_name = "COL", value_delimiter = ',')]
    columns: Vec<String>,
    /// Show each column's real values against its new ones, for one class
    #[arg(long)]
    histograms: bool,
    /// The class of the histograms [default: the smallest]
    #[arg(long, value_name = "CLASS", requires = "histograms", allow_hyphen_values = true)]
    class: Option<String>,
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
        let (classes, values) = (table.typing().class_names(), table.matrix()?);
        let data = table.dataset(&values)?;
        let mut attributes = match &self.columns[..] {
            [] => Vec::from_iter(0..table.typing().encoder().attributes().len()),
            names => table.typing().attributes_named(names)?,
        };
        let mut caption = odg_table::describe(about.rows, &about.label);
        let methods =
            methods.iter().map(|method| method.clone().with_seed(self.seed).with_control(control));
        if !self.histograms {
            let mut picture = Picture::along(
                &data,
                axes(table, &data, &attributes, attributes.len() <= 2)?,
                &classes,
            )?;
            picture.caption(&caption);
            methods.into_iter().try_for_each(|method| picture.add_method(&method))?;
            return Ok(if png { picture.png()? } else { picture.svg()?.into_bytes() });
        }
        let class = self.class(&classes, data.sizes())?;
        caption += &format!(", class {:?}", classes[class]);
        if attributes.len() > Histograms::MAX_COLUMNS {
            caption +=
                &format!("; the first {} of {} columns", Histograms::MAX_COLUMNS, attributes.len());
            attributes.truncate(Histograms::MAX_COLUMNS);
        }
        let mut picture =
            Histograms::new(&data, axes(table, &data, &attributes, true)?, class as u32)?;
        picture.caption(&caption);
        methods.into_iter().try_for_each(|method| picture.add_method(&method))?;
        Ok(if png { picture.png()? } else { picture.svg()?.into_bytes() })
    }

    fn class(&self, classes: &[String], sizes: &[usize]) -> anyhow::Result<usize> {
        let found = match &self.class {
            Some(name) => classes.iter().position(|class| class == name),
            None => (0..sizes.len()).min_by_key(|&class| sizes[class]),
        };
        found.ok_or_else(|| usage(format!("--class must be one of {}", classes.join(", "))))
    }
}

/// The axes of some attributes. Levels and dates are spelled only if the axes `are_shown`.
fn axes(
    table: &Labelled,
    data: &Dataset<'_, f64>,
    chosen: &[usize],
    are_shown: bool,
) -> anyhow::Result<Vec<Axis>> {
    let (encoder, names, rows) = (table.typing().encoder(), table.words(0)?, data.matrix());
    let attributes = encoder.attributes();
    let axis = |&at: &usize| {
        let (attribute, name) = (&attributes[at], names.attribute(at));
        let (column, stand_in) = (attribute.columns.start, encoder.stand_in(attribute));
        let spell = |row: u32| anyhow::Ok(table.words(row.into())?.cell(at, 0));
        Ok(match names.column(at).kind {
            _ if !are_shown => {
                attribute.columns.clone().map(|at| Axis::number(&name, at, 0.0, None)).collect()
            }
            Kind::Category | Kind::OneHot | Kind::Boolean => {
                vec![Axis::levels(&name, attribute, rows, |row| {
                    spell(row).map(|text| text.trim_matches('"').into())
                })?]
            }
            Kind::Date => {
                let first = data.ranges().low()[column];
                let row = rows.iter().position(|row| row[column] == first).unwrap_or(0);
                let name = format!("{name}, in days from {}", spell(row as u32)?);
                vec![Axis::number(&name, column, first, stand_in)]
            }
            _ => vec![Axis::number(&name, column, 0.0, stand_in)],
        })
    };
    Ok(chosen.iter().map(axis).collect::<anyhow::Result<Vec<Vec<_>>>>()?.concat())
}
