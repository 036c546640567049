use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use odg::{Dataset, Method, Patch, Role};
use odg_core::{Error, Result};
use plotters::prelude::*;

use crate::Axis;
use crate::canvas::{self, Area, COLOURS, Drawn, Figure, GREY, INK, Legend, axes, label, padded};
use crate::panel::{Mark, Panel};
use crate::projection::{Point, Projection};

const PANEL: (u32, u32) = (720, 700);

/// The data before resampling, and beside it after each of some methods.
///
/// ```
/// use odg::{Dataset, Matrix, Method};
/// use odg_plot::Picture;
///
/// let rows = [0.0, 0.0, 1.0, 0.2, 0.3, 1.0, 0.5, 0.5, 2.0, 2.0, 2.5, 1.5];
/// let data = Dataset::new(Matrix::new(&rows, 2)?, &[0, 0, 0, 0, 1, 1])?;
///
/// let mut picture = Picture::new(&data, &["x".into(), "y".into()], &["no".into(), "yes".into()])?;
/// picture.add_method(&Method::named("ccr")?)?;
/// assert!(picture.svg()?.contains("sphere"));
/// # Ok::<(), odg::Error>(())
/// ```
pub struct Picture<'a> {
    data: &'a Dataset<'a, f64>,
    names: Vec<String>,
    /// The classes that have rows, largest first.
    by_size: Vec<u32>,
    plane: Projection,
    panels: Vec<Panel>,
    caption: Option<String>,
}

impl<'a> Picture<'a> {
    /// The most methods in one picture.
    pub const MAX_METHODS: usize = 35;

    /// Starts with the data as it is, given a name for each column and each class. Past two
    /// columns, the first two principal components are drawn.
    pub fn new(data: &'a Dataset<'a, f64>, columns: &[String], classes: &[String]) -> Result<Self> {
        Error::check_length("column names", data.matrix().columns(), columns.len())?;
        let axis = |(column, name): (usize, &String)| Axis::number(name, column, 0.0, None);
        Self::along(data, columns.iter().enumerate().map(axis).collect(), classes)
    }

    /// Like [`Self::new`], for some attributes alone.
    pub fn along(data: &'a Dataset<'a, f64>, axes: Vec<Axis>, classes: &[String]) -> Result<Self> {
        Error::check_length("class names", data.sizes().len(), classes.len())?;
        let size = |&class: &u32| data.sizes()[class as usize];
        let mut by_size: Vec<_> =
            (0..classes.len() as u32).filter(|class| size(class) > 0).collect();
        by_size.sort_by_key(|class| Reverse(size(class)));
        let plane = Projection::fit(data.matrix(), axes)?;
        let panels = vec![Panel::new("before", data, None, &plane)?];
        Ok(Self { data, names: classes.to_vec(), by_size, plane, panels, caption: None })
    }

    /// Says what the data is, in a line above the panels.
    pub fn caption(&mut self, text: &str) {
        self.caption = Some(label(text, 60));
    }

    /// Runs `method` on the data, and adds a panel under its name.
    pub fn add_method(&mut self, method: &Method) -> Result<()> {
        self.add(method.name(), &method.apply(self.data)?)
    }

    /// Adds a panel for what `patch` does to the data.
    pub fn add(&mut self, title: &str, patch: &Patch<f64>) -> Result<()> {
        if self.panels.len() > Self::MAX_METHODS {
            let message = format!("a picture holds at most {} methods", Self::MAX_METHODS);
            return Err(Error::Unsupported(message));
        }
        self.panels.push(Panel::new(title, self.data, Some(patch), &self.plane)?);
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

    fn caption_height(&self) -> u32 {
        if self.caption.is_some() { 50 } else { 0 }
    }

    /// Rows and columns of panels.
    fn grid(&self) -> (usize, usize) {
        let count = self.panels.len();
        let rows = count.div_ceil(if count <= 9 && count != 4 { 3 } else { 4 });
        (rows, self.panels.len().div_ceil(rows))
    }

    /// The largest class is grey. A lone minority's new rows have a colour of their own.
    fn colour(&self, mark: Mark, class: u32) -> RGBColor {
        match self.by_size.iter().position(|&other| other == class) {
            _ if mark == Mark::New && self.by_size.len() == 2 => COLOURS[1],
            Some(0) if mark == Mark::Removed => INK,
            Some(0) | None => GREY,
            Some(rank) => COLOURS[(rank - 1) % COLOURS.len()],
        }
    }

    fn legend(&self) -> Legend<(Mark, RGBColor)> {
        let class = |&class: &u32| {
            let (name, size) = (&self.names[class as usize], self.data.sizes()[class as usize]);
            ((Mark::Row, self.colour(Mark::Row, class)), format!("{} ({size})", label(name, 28)))
        };
        let kind = |mark| {
            let name = match mark {
                Mark::Row => return None,
                Mark::Sphere => "sphere".to_owned(),
                Mark::Removed => "removed".to_owned(),
                Mark::New => "new".to_owned(),
                Mark::Moved => "moved".to_owned(),
                Mark::Role(role) => role.to_string(),
            };
            let colour = match self.by_size[..] {
                [majority, _] if matches!(mark, Mark::Moved | Mark::Removed) => {
                    self.colour(mark, majority)
                }
                [_, minority] => self.colour(mark, minority),
                _ if mark == Mark::Moved => GREY,
                _ => INK,
            };
            Some(((mark, colour), name))
        };
        let kinds = BTreeSet::from_iter(self.panels.iter().flat_map(Panel::kinds));
        let classes = self.by_size.iter().take(COLOURS.len() + 1).map(class);
        let entries = classes.chain(kinds.into_iter().filter_map(kind)).collect();
        Legend { entries, width: PANEL.0 * self.grid().1 as u32 }
    }

    /// The range of one axis that holds every panel's marks.
    fn range(&self, axis: fn(&Point) -> f64) -> Range<f64> {
        let values =
            || self.panels.iter().flat_map(|panel| panel.marks.values().flatten()).map(axis);
        let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        padded(low, high)
    }

    fn draw_panel<B: DrawingBackend>(
        &self,
        panel: &Panel,
        area: &Area<B>,
        ranges: [Range<f64>; 2],
    ) -> Drawn<B> {
        let ([x, y], [x_range, y_range]) = (&self.plane.axes, ranges);
        let title = if panel.thinned {
            format!("{} (a sample)", label(&panel.title, 30))
        } else {
            panel.title.clone()
        };
        let (ranges, (x, y)) =
            ([(&*x.name, x_range), (&*y.name, y_range)], (x.ticks(false), y.ticks(true)));
        let mut chart = axes(area, &title, ranges, [(x.0, &x.1), (y.0, &y.1)])?;
        chart.draw_series(panel.spheres.iter().map(|(class, outline)| {
            PathElement::new(outline.clone(), self.colour(Mark::Sphere, *class).mix(0.45))
        }))?;
        chart.draw_series(
            panel.moves.iter().map(|trail| PathElement::new(*trail, INK.stroke_width(2))),
        )?;

        let mut layers = Vec::from_iter(&panel.marks);
        // Draw rarer marks on top: the majority first, then new rows, then smaller classes.
        layers.sort_by_key(|&(&(mark, class), _)| {
            let rank = self.by_size.iter().position(|&other| other == class);
            (mark == Mark::Moved, rank != Some(0), mark != Mark::Removed, mark != Mark::New, rank)
        });
        let corner = area.get_base_pixel();
        for (&(mark, class), points) in layers {
            for (x, y) in points.iter().map(|point| chart.backend_coord(point)) {
                symbol(area, mark, self.colour(mark, class), (x - corner.0, y - corner.1))?;
            }
        }
        Ok(())
    }
}

impl Figure for Picture<'_> {
    fn size(&self) -> (u32, u32) {
        let (rows, columns) = self.grid();
        let height = self.caption_height() + PANEL.1 * rows as u32 + self.legend().height();
        (PANEL.0 * columns as u32, height)
    }

    fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let (top, area) = area.split_vertically(self.caption_height());
        if let Some(caption) = &self.caption {
            canvas::heading(&top, caption)?;
        }
        let (above, below) = area.split_vertically(PANEL.1 * self.grid().0 as u32);
        let ranges = [self.range(|point| point.0), self.range(|point| point.1)];
        for (panel, area) in self.panels.iter().zip(above.split_evenly(self.grid())) {
            self.draw_panel(panel, &area, ranges.clone())?;
        }
        self.legend().draw(&below, |&(mark, colour), at| symbol(&below, mark, colour, at))
    }
}

fn symbol<B: DrawingBackend>(
    area: &Area<B>,
    mark: Mark,
    colour: RGBColor,
    at: (i32, i32),
) -> Drawn<B> {
    let (x, y) = at;
    match mark {
        Mark::Sphere => area.draw(&Circle::new(at, 12, colour.mix(0.6))),
        Mark::Removed => area.draw(&Cross::new(at, 6, colour.mix(0.6).stroke_width(2))),
        Mark::New => area.draw(&Circle::new(at, 5, colour.mix(0.65).filled())),
        Mark::Row => area.draw(&Circle::new(at, 6, colour.mix(0.85).filled())),
        Mark::Moved => {
            area.draw(&Circle::new(at, 7, INK.filled()))?;
            area.draw(&Circle::new(at, 4, colour.filled()))
        }
        Mark::Role(Role::Core) => {
            area.draw(&Rectangle::new([(x - 5, y - 5), (x + 6, y + 6)], colour.filled()))
        }
        Mark::Role(Role::Border) => area.draw(&TriangleMarker::new(at, 10, colour.filled())),
        Mark::Role(Role::Noise) => {
            area.draw(&Circle::new(at, 8, colour.filled()))?;
            area.draw(&Circle::new(at, 5, WHITE.filled()))
        }
    }
}
