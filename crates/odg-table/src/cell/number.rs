//! Numbers as people write them: `1234.5`, `1.234,5`, `$1,234.50`, `12 %`, `(44.69)`.

use serde::{Deserialize, Serialize};

use super::{EXACT, Style};

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// The decimal mark. The other of the two may group thousands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Point,
    Comma,
}

impl Mark {
    fn decimal_and_group(self) -> (char, char) {
        if self == Self::Point { ('.', ',') } else { (',', '.') }
    }
}

/// The fewest digits that any of some cells has after the decimal mark, up to a limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Decimals(usize);

impl Default for Decimals {
    fn default() -> Self {
        Self(Self::MANY)
    }
}

impl Decimals {
    const MANY: usize = 9;

    /// `cell(row)` is the text of a value. It is read only if the value could be written with fewer
    /// decimals than any so far.
    pub fn of<'a>(values: &[f64], cell: impl Fn(usize) -> &'a str, mark: Mark) -> Self {
        let (mut fewest, mut scale) = (Self::MANY, 10f64.powi(Self::MANY as i32 - 1));
        let mark = mark.decimal_and_group().0 as u8;
        for (row, value) in values.iter().enumerate() {
            let ticks = value.abs() * scale;
            let fits =
                (ticks - (ticks + 0.5) as i64 as f64).abs() <= 1e-14 * ticks || ticks >= EXACT;
            let is_positional = |cell: &&str| !cell.bytes().any(|byte| matches!(byte, b'e' | b'E'));
            if let Some(cell) = fits.then(|| cell(row)).filter(is_positional) {
                let after = cell.bytes().skip_while(|&byte| byte != mark).skip(1);
                fewest = fewest.min(after.take_while(u8::is_ascii_digit).count());
                // Floats are printed with one decimal anyway.
                if fewest <= 1 {
                    return Self(0);
                }
                scale = 10u32.pow(fewest as u32 - 1).into();
            }
        }
        Self(fewest)
    }

    /// The number of decimals to fill cells up to, or 0.
    pub fn padding(self) -> usize {
        if self.0 < Self::MANY { self.0 } else { 0 }
    }
}

/// Reads a number as programs write it, NaN included.
#[inline(always)]
pub(crate) fn plain(cell: &str) -> Option<f64> {
    fast_float2::parse(cell).ok()
}

/// Reads a trimmed cell. The value may be infinite, but is never NaN.
#[inline(always)]
pub(crate) fn parse(cell: &str, mark: Mark) -> Option<(f64, Style)> {
    if mark == Mark::Point
        && let Some(value) = plain(cell)
    {
        return (!value.is_nan()).then_some((value, Style::default()));
    }
    if cell.as_bytes().first()?.is_ascii_alphabetic() { None } else { parse_styled(cell, mark) }
}

fn parse_styled(cell: &str, mark: Mark) -> Option<(f64, Style)> {
    let (decimal, other) = mark.decimal_and_group();
    let mut style = Style::default();
    let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let (mut negative, mut rest) = bracketed.map_or_else(|| sign(cell), |inner| (true, inner));
    if let Some(after) = rest.strip_prefix(CURRENCIES) {
        style.prefix = rest.chars().next();
        let (minus, after) = sign(after.trim_start());
        (negative, rest) = (negative || minus, after);
    }
    if let Some(before) = rest.strip_suffix(|c| c == '%' || CURRENCIES.contains(&c)) {
        style.suffix = rest.chars().next_back().map(|unit| (unit, before.ends_with(SPACERS)));
        rest = before.trim_end();
    }
    if !rest.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let whole = rest.split(decimal).next()?;
    style.group = whole.chars().find(|&c| c == other || SPACERS.contains(&c));
    if style.group.is_some_and(|group| !is_grouped(whole, group)) {
        return None;
    }
    let (mut plain, mut length) = ([0; 64], 0);
    for (at, c) in rest.char_indices() {
        if at >= whole.len() || Some(c) != style.group {
            *plain.get_mut(length)? = if c == decimal { b'.' } else { u8::try_from(c).ok()? };
            length += 1;
        }
    }
    let value: f64 = str::from_utf8(&plain[..length]).ok()?.parse().ok()?;
    Some((if negative { -value } else { value }, style))
}

/// Whether a trimmed cell is like `12 kg`, `41.7kg` or `USD 70.40`, and unlike `12B` or `Lot 7`.
pub(crate) fn has_unit(cell: &str) -> bool {
    let value = |text| parse(text, Mark::Point).or_else(|| parse(text, Mark::Comma));
    let is_fraction = |text: &str| text.contains(['.', ',']);
    if let Some((currency, amount)) = cell.split_at_checked(3)
        && currency.bytes().all(|byte| byte.is_ascii_uppercase())
    {
        return amount.starts_with(' ') && is_fraction(amount) && value(&amount[1..]).is_some();
    }
    let amount = cell.trim_end_matches(|c: char| c.is_alphabetic() || matches!(c, '°' | '/'));
    let unit = &cell[amount.len()..];
    let spelled_out = amount.ends_with(SPACERS) && unit.starts_with(char::is_lowercase);
    !unit.is_empty() && (spelled_out || is_fraction(amount)) && value(amount.trim_end()).is_some()
}

fn sign(text: &str) -> (bool, &str) {
    match text.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn is_grouped(whole: &str, group: char) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let mut parts = whole.split(group);
    let leads = |first: &str| first.len() <= 3 && is_digits(first) && !first.starts_with('0');
    parts.next().is_some_and(leads) && parts.all(|part| part.len() == 3 && is_digits(part))
}

/// Prints `value` with exactly this many decimals, unless it would not read back the same.
#[inline(always)]
pub(crate) fn fixed(value: f64, decimals: usize, buffer: &mut [u8; 32]) -> Option<&str> {
    let scale = 10i64.checked_pow(decimals as u32).filter(|_| decimals > 0)? as f64;
    let ticks = (value.abs() * scale + 0.5) as i64;
    if ticks as f64 >= EXACT || ticks as f64 / scale != value.abs() {
        return None;
    }
    let (mut rest, mut start, point) = (ticks as u64, buffer.len(), buffer.len() - 1 - decimals);
    while rest > 0 || start >= point {
        start -= 1;
        (buffer[start], rest) =
            if start == point { (b'.', rest) } else { (b'0' + (rest % 10) as u8, rest / 10) };
    }
    buffer[start - 1] = b'-';
    str::from_utf8(&buffer[start - usize::from(value < 0.0)..]).ok()
}

/// Appends `plain`, a number as Rust prints it, with the given mark and style.
pub(crate) fn restyle(plain: &str, mark: Mark, style: Style, out: &mut String) {
    let digits = plain.trim_start_matches('-');
    out.push_str(&plain[..plain.len() - digits.len()]);
    out.extend(style.prefix);
    let (whole, rest) = digits.split_at(digits.find(['.', 'e']).unwrap_or(digits.len()));
    for (at, digit) in whole.char_indices() {
        out.extend(style.group.filter(|_| at > 0 && (whole.len() - at).is_multiple_of(3)));
        out.push(digit);
    }
    out.extend(rest.chars().map(|c| if c == '.' { mark.decimal_and_group().0 } else { c }));
    if let Some((unit, spaced)) = style.suffix {
        out.extend(spaced.then_some(' '));
        out.push(unit);
    }
}
