use odg::{Dataset, Method, Patch};
use odg_core::{Error, Result};
use plotters::prelude::*;

use crate::Axis;
use crate::canvas::{self, Area, COLOURS, Drawn, Figure, GREY, Legend, axes, label, padded, tick};

const PANEL: (u32, u32) = (720, 440);
const PANELS_PER_ROW: usize = 3;
const CAPTION: u32 = 50;
const BINS: usize = 30;

/// For each column, the values of one class's real rows against those of each method's new rows.
///
/// ```
/// use odg::{Dataset, Matrix, Method};
/// use odg_plot::{Axis, Histograms};
///
/// let data = Dataset::new(Matrix::new(&[0.0, 1.0, 2.0, 3.0, 8.0, 9.0], 1)?, &[0, 0, 0, 0, 1, 1])?;
/// let mut picture = Histograms::new(&data, vec![Axis::number("x", 0, 0.0, None)], 1)?;
/// picture.add_method(&Method::named("smote")?)?;
/// assert!(picture.svg()?.contains("smote (2)"));
/// # Ok::<(), odg::Error>(())
/// ```
pub struct Histograms<'a> {
    data: &'a Dataset<'a, f64>,
    axes: Vec<Axis>,
    class: u32,
    /// The real rows, then those of each method.
    series: Vec<Series>,
    caption: String,
}

struct Series {
    name: String,
    rows: usize,
    /// For each axis, the positions of the cells that are not missing.
    positions: Vec<Vec<f64>>,
}

impl<'a> Histograms<'a> {
    /// The most columns in one picture.
    pub const MAX_COLUMNS: usize = 60;

    /// Starts with the real rows of `class`.
    pub fn new(data: &'a Dataset<'a, f64>, axes: Vec<Axis>, class: u32) -> Result<Self> {
        if !(1..=Self::MAX_COLUMNS).contains(&axes.len()) {
            let expected = format!("from 1 to {}", Self::MAX_COLUMNS);
            return Err(Error::parameter("number of columns", expected, axes.len()));
        }
        axes.iter().try_for_each(|axis| axis.check(data.matrix()))?;
        let mut picture = Self { data, axes, class, series: Vec::new(), caption: String::new() };
        picture.add_series("real rows", data.matrix().iter().zip(data.classes().iter().copied()));
        Ok(picture)
    }

    /// Says what the data is, in a line above the panels.
    pub fn caption(&mut self, text: &str) {
        self.caption = label(text, 55 * self.grid().1);
    }

    /// Runs `method` on the data, and adds a line for its new rows under its name.
    pub fn add_method(&mut self, method: &Method) -> Result<()> {
        self.add(method.name(), &method.apply(self.data)?)
    }

    /// Adds a line for the new rows of `patch`.
    pub fn add(&mut self, name: &str, patch: &Patch<f64>) -> Result<()> {
        if self.series.len() > COLOURS.len() {
            return Err(Error::Unsupported(format!(
                "histograms hold at most {} methods",
                COLOURS.len()
            )));
        }
        let (columns, values) = (self.data.matrix().columns(), patch.added_values());
        Error::check_length("values in the patch", patch.added().len() * columns, values.len())?;
        self.add_series(
            name,
            values.chunks_exact(columns).zip(patch.added().iter().map(|row| row.class)),
        );
        Ok(())
    }

    /// The picture as an SVG file.
    pub fn svg(&self) -> Result<String> {
        canvas::svg(self)
    }

    /// The picture as a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        canvas::png(self)
    }

    fn add_series<'r>(&mut self, name: &str, rows: impl Iterator<Item = (&'r [f64], u32)>) {
        let rows =
            Vec::from_iter(rows.filter(|&(_, class)| class == self.class).map(|(row, _)| row));
        let positions = |axis: &Axis| {
            rows.iter().filter(|row| !axis.is_missing(row)).map(|row| axis.position(row)).collect()
        };
        let positions = self.axes.iter().map(positions).collect();
        self.series.push(Series { name: name.into(), rows: rows.len(), positions });
    }

    /// Rows and columns of panels.
    fn grid(&self) -> (usize, usize) {
        (self.axes.len().div_ceil(PANELS_PER_ROW), self.axes.len().min(PANELS_PER_ROW))
    }

    fn legend(&self) -> Legend<RGBColor> {
        let entry = |(series, colour): (&Series, _)| {
            (colour, format!("{} ({})", label(&series.name, 28), series.rows))
        };
        let entries =
            self.series.iter().zip([GREY].into_iter().chain(COLOURS)).map(entry).collect();
        Legend { entries, width: PANEL.0 * self.grid().1 as u32 }
    }

    /// The left end of the first bin, the width of each, and their number.
    fn bins(&self, column: usize) -> (f64, f64, usize) {
        let values = || self.series.iter().flat_map(|series| &series.positions[column]).copied();
        let (low, high) =
            (values().reduce(f64::min).unwrap_or(0.0), values().reduce(f64::max).unwrap_or(0.0));
        match self.axes[column].places() {
            Some(places) => (-0.5, 1.0, places),
            // Each bin takes as many whole numbers, or else some would stand out.
            None if high < 1e15 && low > -1e15 && values().all(|value| value.fract() == 0.0) => {
                let width = ((high - low + 1.0) / BINS as f64).ceil();
                (low - 0.5, width, ((high - low + 1.0) / width).ceil() as usize)
            }
            None if high > low => (low, (high - low) / BINS as f64, BINS),
            None => (padded(low, high).start, padded(low, high).end - padded(low, high).start, 1),
        }
    }

    fn draw_panel<B: DrawingBackend>(&self, column: usize, area: &Area<B>) -> Drawn<B> {
        let ((start, width, bins), axis) = (self.bins(column), &self.axes[column]);
        let percentages = |series: &Series| {
            let mut shares = vec![0.0; bins];
            for position in &series.positions[column] {
                shares[(((position - start) / width) as usize).min(bins - 1)] +=
                    100.0 / series.rows as f64;
            }
            shares
        };
        let shares = Vec::from_iter(self.series.iter().map(percentages));
        let (top, edge) =
            (shares.iter().flatten().fold(1.0, |top, share| share.max(top)), |bin: usize| {
                start + bin as f64 * width
            });
        let missing = |series: &Series| {
            100.0 * (1.0 - series.positions[column].len() as f64 / series.rows as f64)
        };
        let missing =
            Vec::from_iter(self.series.iter().filter(|series| series.rows > 0).map(missing));
        let note = match missing.iter().any(|&share| share > 0.0) {
            true => format!(
                "missing: {}",
                Vec::from_iter(missing.iter().map(|share| format!("{share:.1}%"))).join(", ")
            ),
            false => String::new(),
        };

        let ranges = [(note.as_str(), padded(start, edge(bins))), ("% of rows", 0.0..1.05 * top)];
        let (count, text) = axis.ticks(false);
        let mut chart = axes(area, &axis.name, ranges, [(count, &text), (5, &tick)])?;
        chart.draw_series(shares[0].iter().enumerate().map(|(bin, &share)| {
            Rectangle::new([(edge(bin), 0.0), (edge(bin + 1), share)], GREY.mix(0.6).filled())
        }))?;
        for ((series, shares), colour) in self.series.iter().zip(&shares).skip(1).zip(COLOURS) {
            let steps = shares
                .iter()
                .enumerate()
                .flat_map(|(bin, &share)| [(edge(bin), share), (edge(bin + 1), share)]);
            chart.draw_series(
                (series.rows > 0)
                    .then(|| PathElement::new(Vec::from_iter(steps), colour.stroke_width(3))),
            )?;
        }
        Ok(())
    }
}

impl Figure for Histograms<'_> {
    fn size(&self) -> (u32, u32) {
        let (rows, columns) = self.grid();
        (PANEL.0 * columns as u32, CAPTION + self.legend().height() + PANEL.1 * rows as u32)
    }

    fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let (top, area) = area.split_vertically(CAPTION);
        canvas::heading(&top, &self.caption)?;
        let (above, below) = area.split_vertically(self.legend().height());
        self.legend()
            .draw(&above, |colour, at| above.draw(&Circle::new(at, 9, colour.filled())))?;
        let mut panels = (0..self.axes.len()).zip(below.split_evenly(self.grid()));
        panels.try_for_each(|(column, area)| self.draw_panel(column, &area))
    }
}
