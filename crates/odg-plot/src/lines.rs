use std::ops::Range;

use plotters::prelude::*;

use crate::canvas::{Area, COLOURS, Drawn, Figure, Legend, axes, label, tick};

const SIZE: (u32, u32) = (720, 600);

/// A chart of named lines.
pub struct Lines<'a> {
    pub title: &'a str,
    pub x: &'a str,
    pub y: &'a str,
    /// The names of the positions 0, 1, 2 and so on. With none, both axes run from 0 to 1.
    pub stops: &'a [String],
    pub lines: Vec<(&'a str, Vec<(f64, f64)>)>,
}

impl Lines<'_> {
    fn legend(&self) -> Legend<RGBColor> {
        let entries =
            COLOURS.into_iter().cycle().zip(self.lines.iter().map(|line| line.0.to_owned()));
        Legend { entries: entries.collect(), width: SIZE.0 }
    }

    fn ranges(&self) -> (Range<f64>, Range<f64>) {
        if self.stops.is_empty() {
            return (0.0..1.0, 0.0..1.01);
        }
        let values = || self.lines.iter().flat_map(|line| &line.1).map(|point| point.1);
        let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        (-0.3..self.stops.len() as f64 - 0.7, low - 0.02..high + 0.02)
    }
}

impl Figure for Lines<'_> {
    fn size(&self) -> (u32, u32) {
        (SIZE.0, SIZE.1 + self.legend().height())
    }

    fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B> {
        let (above, below) = area.split_vertically(SIZE.1);
        let name = |position: &f64| match self.stops.get(*position as usize) {
            Some(stop) if position.fract() == 0.0 => label(stop, 10),
            _ if self.stops.is_empty() => tick(position),
            _ => String::new(),
        };
        let ((x, y), ticks) = (self.ranges(), self.stops.len().clamp(6, 11));
        let mut chart =
            axes(&above, self.title, [(self.x, x), (self.y, y)], [(ticks, &name), (6, &tick)])?;
        let legend = self.legend();
        for ((_, points), (colour, _)) in self.lines.iter().zip(&legend.entries).rev() {
            chart.draw_series([PathElement::new(points.clone(), colour.stroke_width(3))])?;
            let stops = points.iter().take(self.stops.len());
            chart.draw_series(stops.map(|&point| Circle::new(point, 5, colour.filled())))?;
        }
        legend.draw(&below, |colour, (x, y)| {
            below.draw(&PathElement::new([(x - 12, y), (x + 12, y)], colour.stroke_width(5)))
        })
    }
}
