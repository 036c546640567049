//! What all pictures share: the two formats, the font and the colours.

use odg_core::{Error, Result};
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::register_font;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub type Area<B> = DrawingArea<B, Shift>;
pub type Chart<'a, B> = ChartContext<'a, B, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
pub type Ticks<'a> = (usize, &'a dyn Fn(&f64) -> String);
pub type Drawn<B, T = ()> = Result<T, DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

pub const INK: RGBColor = RGBColor(0x26, 0x2b, 0x33);
pub const GREY: RGBColor = RGBColor(0x9a, 0xa1, 0xab);
pub const FAINT: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
/// The first seven are Okabe and Ito's, which colour-blind readers can tell apart.
pub const COLOURS: [RGBColor; 10] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xc9, 0xbd, 0x2a),
    RGBColor(0x6a, 0x3d, 0x9a),
    RGBColor(0x8c, 0x56, 0x4b),
    RGBColor(0x1b, 0x4d, 0x3e),
];

const FAMILY: &str = "sans-serif";

/// Something to draw. Positions are whole pixels, so figures are twice the size they are shown at.
pub trait Figure {
    fn size(&self) -> (u32, u32);

    fn draw<B: DrawingBackend>(&self, area: &Area<B>) -> Drawn<B>;
}

pub fn svg(figure: &impl Figure) -> Result<String> {
    let mut text = String::new();
    render(figure, SVGBackend::with_string(&mut text, figure.size()))?;
    Ok(text)
}

pub fn png(figure: &impl Figure) -> Result<Vec<u8>> {
    let (width, height) = figure.size();
    let mut pixels = vec![0; width as usize * height as usize * 3];
    render(figure, BitMapBackend::with_buffer(&mut pixels, (width, height)))?;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().map_err(failure)?;
    writer.write_image_data(&pixels).and_then(|()| writer.finish()).map_err(failure)?;
    Ok(bytes)
}

fn render<B: DrawingBackend>(figure: &impl Figure, backend: B) -> Result<()> {
    register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| failure("the built-in font cannot be read"))?;
    let area = backend.into_drawing_area();
    let drawn = area.fill(&WHITE).and_then(|()| figure.draw(&area));
    drawn.and_then(|()| area.present()).map_err(failure)
}

fn failure(cause: impl ToString) -> Error {
    Error::part("drawing", cause)
}

pub fn font(size: u32) -> TextStyle<'static> {
    (FAMILY, size).into_font().color(&INK)
}

/// A name on one line of at most `length` characters. XML cannot hold control characters.
pub fn label(name: &str, length: usize) -> String {
    let printable =
        |c: char| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c };
    let mut label: String = name.chars().map(printable).take(length).collect();
    if name.chars().count() > length {
        label.pop();
        label.push('…');
    }
    label
}

/// Writes one line at the left of `area`.
pub fn heading<B: DrawingBackend>(area: &Area<B>, text: &str) -> Drawn<B> {
    let middle = area.dim_in_pixel().1 as i32 / 2;
    area.draw_text(text, &font(24).pos(Pos::new(HPos::Left, VPos::Center)), (30, middle))
}

/// Legend entries in rows below a figure.
pub struct Legend<S> {
    pub entries: Vec<(S, String)>,
    pub width: u32,
}

impl<S> Legend<S> {
    const LINE: u32 = 36;

    /// Where each entry starts, and its text.
    fn layout(&self) -> impl Iterator<Item = ((i32, i32), String)> {
        let (mut x, mut y) = (0, Self::LINE / 2);
        self.entries.iter().map(move |(_, name)| {
            let text = label(name, 40);
            let width = 64 + 12 * text.chars().count() as u32;
            if x > 0 && x + width > self.width - 40 {
                (x, y) = (0, y + Self::LINE);
            }
            x += width;
            (((40 + x - width) as i32, y as i32), text)
        })
    }

    pub fn height(&self) -> u32 {
        self.layout().last().map_or(0, |((_, y), _)| y as u32 + Self::LINE)
    }

    pub fn draw<B: DrawingBackend>(
        &self,
        area: &Area<B>,
        symbol: impl Fn(&S, (i32, i32)) -> Drawn<B>,
    ) -> Drawn<B> {
        for (((x, y), text), (entry, _)) in self.layout().zip(&self.entries) {
            symbol(entry, (x, y))?;
            area.draw_text(&text, &font(24).pos(Pos::new(HPos::Left, VPos::Center)), (x + 22, y))?;
        }
        Ok(())
    }
}

/// Draws a title and two named axes. `ticks` has the most ticks of each, and their text.
pub fn axes<'a, B: DrawingBackend>(
    area: &'a Area<B>,
    title: &str,
    [x, y]: [(&str, std::ops::Range<f64>); 2],
    [(x_ticks, x_label), (y_ticks, y_label)]: [Ticks<'_>; 2],
) -> Drawn<B, Chart<'a, B>> {
    let mut chart = ChartBuilder::on(area)
        .caption(label(title, 44), font(30))
        .margin(14)
        .margin_right(26)
        .x_label_area_size(64)
        .y_label_area_size(92)
        .build_cartesian_2d(x.1, y.1)?;
    chart
        .configure_mesh()
        .x_desc(label(x.0, 44))
        .y_desc(label(y.0, 40))
        .x_labels(x_ticks)
        .y_labels(y_ticks)
        .x_label_formatter(x_label)
        .y_label_formatter(y_label)
        .label_style(font(21))
        .axis_desc_style(font(24))
        .axis_style(GREY)
        .bold_line_style(FAINT)
        .max_light_lines(0)
        .draw()?;
    Ok(chart)
}

/// The range of an axis that holds these values, with a margin.
pub fn padded(low: f64, high: f64) -> std::ops::Range<f64> {
    // Ticks cannot be placed in a range that is empty, or lost in the rounding of its ends.
    let least = (low.abs().max(high.abs()) * 1e-9).max(1e-200);
    let margin = if high > low { (0.05 * (high - low)).max(least) } else { least.max(1.0) };
    low - margin..high + margin
}

/// Formats a tick's value, without the floating-point noise in its last digits.
pub fn tick(value: &f64) -> String {
    let rounded = format!("{value:.11e}").parse().unwrap_or(*value) + 0.0;
    match rounded.abs() {
        0.0 | 1e-3..1e6 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}
