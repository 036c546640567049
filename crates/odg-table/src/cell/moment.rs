//! Dates and times as people write them. A new one is spelled like an existing cell.

use std::fmt::Write;
use std::ops::Range;

use chrono::{DateTime, Datelike, Month, NaiveDate, Timelike};

use super::Style;

pub(crate) const MICROS_PER_DAY: u64 = 86_400_000_000;

/// Which comes first in a date such as `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Unit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Fraction,
    Meridiem,
}

/// Where each unit stands in a cell.
struct Fields<'a> {
    cell: &'a str,
    at: usize,
    spans: [Option<(Unit, Range<usize>)>; 8],
    /// The zone's distance from UTC in minutes.
    zone: Option<i64>,
}

impl<'a> Fields<'a> {
    fn scan(cell: &'a str, order: Order) -> Option<Self> {
        let mut fields = Self { cell, at: 0, spans: Default::default(), zone: None };
        let time_only = cell.bytes().take(3).any(|byte| byte == b':');
        if !time_only {
            fields.date(order)?;
        }
        if time_only || fields.eat(&["T", " ", ", "]).is_some() {
            fields.time()?;
        }
        (fields.at == cell.len()).then_some(fields)
    }

    fn eat(&mut self, options: &[&'static str]) -> Option<&'static str> {
        let found = options.iter().find(|option| self.cell[self.at..].starts_with(**option))?;
        self.at += found.len();
        Some(found)
    }

    /// The next run of digits or of letters.
    fn run(&mut self) -> Option<Range<usize>> {
        let (start, rest) = (self.at, &self.cell.as_bytes()[self.at..]);
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += digits.max(rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        (self.at > start).then_some(start..self.at)
    }

    fn set(&mut self, unit: Unit, span: Range<usize>) {
        self.spans[unit as usize] = Some((unit, span));
    }

    fn read(&mut self, unit: Unit, lengths: Range<usize>) -> Option<()> {
        let span = self.run().filter(|span| lengths.contains(&span.len()))?;
        self.set(unit, span);
        Some(())
    }

    fn date(&mut self, order: Order) -> Option<()> {
        let first = self.run()?;
        let separator = self.eat(&["-", "/", ".", " "])?;
        let second = self.run()?;
        self.eat(&[separator, ", "])?;
        let third = self.run()?;
        let is_name = |span: &Range<usize>| self.cell.as_bytes()[span.start].is_ascii_alphabetic();
        let named = is_name(&first) || is_name(&second);
        let (year, month, day) = if is_name(&first) {
            (third, first, second)
        } else if first.len() == 4 {
            (first, second, third)
        } else if named || separator == "." || order == Order::DayFirst {
            (third, second, first)
        } else {
            (third, first, second)
        };
        // `1.2.10` is more likely a version, and `10 20 2030` three numbers.
        let short_year = year.len() == 2 && (named || separator == "/");
        let plausible =
            (year.len() == 4 || short_year) && day.len() <= 2 && (named || separator != " ");
        self.set(Unit::Year, year);
        self.set(Unit::Month, month);
        self.set(Unit::Day, day);
        plausible.then_some(())
    }

    fn time(&mut self) -> Option<()> {
        self.read(Unit::Hour, 1..3)?;
        self.eat(&[":"])?;
        self.read(Unit::Minute, 2..3)?;
        if self.eat(&[":"]).is_some() {
            self.read(Unit::Second, 2..3)?;
            if self.eat(&["."]).is_some() {
                self.read(Unit::Fraction, 1..10)?;
            }
        }
        if self.eat(&[" AM", " PM", " am", " pm", "AM", "PM", "am", "pm"]).is_some() {
            self.set(Unit::Meridiem, self.at - 2..self.at);
        }
        if self.eat(&["Z", " UTC", " GMT"]).is_some() {
            self.zone = Some(0);
        } else if let Some(sign) = self.eat(&["+", "-", " +", " -"]) {
            let (hours, minutes) = self.cell[self.at..].split_at_checked(2)?;
            let minutes = if minutes.is_empty() {
                0
            } else {
                minutes.trim_start_matches(':').parse::<u8>().ok()?
            };
            let distance = i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes);
            (self.zone, self.at) =
                (Some(if sign.ends_with('-') { -distance } else { distance }), self.cell.len());
        }
        Some(())
    }

    fn text(&self, unit: Unit) -> Option<&'a str> {
        self.spans[unit as usize].clone().map(|(_, span)| &self.cell[span])
    }

    fn number(&self, unit: Unit, absent: u32) -> Option<u32> {
        self.text(unit).map_or(Some(absent), |text| text.parse().ok())
    }

    fn zone_micros(&self) -> i64 {
        self.zone.unwrap_or(0) * 60_000_000
    }

    fn micros(&self) -> Option<i64> {
        let year = match (self.number(Unit::Year, 1970)?, self.text(Unit::Year).map(str::len)) {
            (year, Some(2)) => year + if year < 69 { 2000 } else { 1900 },
            (year, _) => year,
        };
        let named = || Some(self.text(Unit::Month)?.parse::<Month>().ok()?.number_from_month());
        let month = self.number(Unit::Month, 1).or_else(named)?;
        let hour = match (self.number(Unit::Hour, 0)?, self.text(Unit::Meridiem)) {
            (hour @ 1..=12, Some(half)) => {
                hour % 12 + if half.starts_with(['p', 'P']) { 12 } else { 0 }
            }
            (hour, half) => half.is_none().then_some(hour)?,
        };
        let digits = self.text(Unit::Fraction).map_or(0, str::len) as u32;
        let nanos = self.number(Unit::Fraction, 0)? * 10u32.pow(9 - digits);
        let (minute, second) = (self.number(Unit::Minute, 0)?, self.number(Unit::Second, 0)?);
        let date = NaiveDate::from_ymd_opt(year as i32, month, self.number(Unit::Day, 1)?)?;
        let moment = date.and_hms_nano_opt(hour, minute, second, nanos)?;
        Some(moment.and_utc().timestamp_micros() - self.zone_micros())
    }
}

/// Reads a trimmed cell as microseconds since 1970.
pub(crate) fn parse(cell: &str, order: Order) -> Option<(f64, Style)> {
    let fields = Fields::scan(cell, order)?;
    let is_short = |unit| fields.text(unit).is_some_and(|text| text.len() == 1);
    let style = Style {
        unpadded: [Unit::Day, Unit::Month].into_iter().any(is_short),
        not_timestamp: fields.zone.is_some() || fields.text(Unit::Year).is_none(),
        ..Style::default()
    };
    Some((fields.micros()? as f64, style))
}

/// Appends the moment `micros`, spelled like the trimmed cell `model`.
pub(crate) fn write(
    micros: i64,
    model: &str,
    order: Order,
    style: Style,
    out: &mut String,
) -> Option<()> {
    let mut fields = Fields::scan(model, order)?;
    let moment = DateTime::from_timestamp_micros(micros + fields.zone_micros())?;
    let hour =
        if fields.text(Unit::Meridiem).is_some() { moment.hour12().1 } else { moment.hour() };
    fields.spans.sort_by_key(|span| span.as_ref().map(|(_, span)| span.start));
    let mut copied = 0;
    for (unit, span) in fields.spans.into_iter().flatten() {
        out.push_str(&model[copied..span.start]);
        copied = span.end;
        let old = &model[span];
        let padded = if old.starts_with('0') || !style.unpadded { 2 } else { 1 };
        let (value, width) = match unit {
            Unit::Year => (moment.year() as u32 % 10u32.pow(old.len() as u32), old.len()),
            Unit::Month if old.starts_with(char::is_alphabetic) => {
                let name = Month::try_from(moment.month() as u8).ok()?.name();
                push_in_case_of(old, if old.len() == 3 { &name[..3] } else { name }, out);
                continue;
            }
            Unit::Meridiem => {
                push_in_case_of(old, if moment.hour12().0 { "PM" } else { "AM" }, out);
                continue;
            }
            Unit::Month => (moment.month(), padded),
            Unit::Day => (moment.day(), padded),
            Unit::Hour => (hour, old.len()),
            Unit::Minute => (moment.minute(), 2),
            Unit::Second => (moment.second(), 2),
            Unit::Fraction => (moment.nanosecond() / 10u32.pow(9 - old.len() as u32), old.len()),
        };
        write!(out, "{value:0width$}").ok()?;
    }
    out.push_str(&model[copied..]);
    Some(())
}

fn push_in_case_of(model: &str, word: &str, out: &mut String) {
    let start = out.len();
    out.push_str(word);
    if !model.contains(char::is_lowercase) {
        out[start..].make_ascii_uppercase();
    } else if !model.contains(char::is_uppercase) {
        out[start..].make_ascii_lowercase();
    }
}
