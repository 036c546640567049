//! Dates in a format that their file declares, in the letters of Java's `SimpleDateFormat`.

use std::fmt::Write;
use std::sync::Arc;

use chrono::format::{Parsed, StrftimeItems, parse_and_remainder};
use chrono::{DateTime, FixedOffset, NaiveDate};

use super::Style;

/// The format in `strftime`'s terms.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Pattern {
    writing: Arc<str>,
    reading: Arc<str>,
}

impl Pattern {
    /// Fails for fields that cannot be both read and written, such as weeks and named zones.
    pub fn from_java(java: &str) -> Option<Self> {
        let (mut format, mut quoted) = (String::new(), false);
        let mut rest = java;
        while let Some(first) = rest.chars().next() {
            let count = rest.chars().take_while(|&c| c == first).count();
            rest = &rest[count * first.len_utf8()..];
            if first == '\'' {
                format.push_str(&"'".repeat(count / 2));
                quoted ^= count % 2 == 1;
            } else if quoted || !first.is_ascii_alphabetic() {
                format.push_str(&String::from(first).replace('%', "%%").repeat(count));
            } else {
                format.push_str(field(first, count)?);
            }
        }
        // Only this form of the offset also reads hours alone, and the `Z` of UTC.
        let reading = format.replace("%:z", "%#z").replace("%z", "%#z");
        Some(Self { writing: format.into(), reading: reading.into() })
    }

    /// Parses the fields. Also returns the text after them, which Java ignores too.
    fn fields<'a>(&self, cell: &'a str) -> Option<(Parsed, &'a str)> {
        let (mut fields, format) = (Parsed::new(), &*self.reading);
        let in_utc =
            cell.strip_suffix("UTC").or(cell.strip_suffix("GMT")).zip(format.strip_suffix("%#z"));
        let (cell, format) = in_utc.unwrap_or((cell, format));
        in_utc.map(|_| fields.set_offset(0)).transpose().ok()?;
        let rest = parse_and_remainder(&mut fields, cell, StrftimeItems::new(format)).ok()?;
        (!rest.starts_with(|c: char| c.is_ascii_digit())).then_some((fields, rest))
    }

    /// Reads a trimmed cell as microseconds since 1970.
    pub fn parse(&self, cell: &str) -> Option<(f64, Style)> {
        let (fields, rest) = self.fields(cell)?;
        let short_year =
            fields.year_mod_100().map(|year| year + if year < 69 { 2000 } else { 1900 });
        let year = fields.year().or(short_year);
        let (month, day) = (fields.month().unwrap_or(1), fields.day().unwrap_or(1));
        let date = match fields.ordinal() {
            Some(day) => NaiveDate::from_yo_opt(year.unwrap_or(1970), day),
            None => NaiveDate::from_ymd_opt(year.unwrap_or(1970), month, day),
        };
        let [half, hour] = [fields.hour_div_12(), fields.hour_mod_12()].map(|n| n.unwrap_or(0));
        let rest_of_time = [fields.minute(), fields.second(), fields.nanosecond()];
        let [minute, second, nanos] = rest_of_time.map(Option::unwrap_or_default);
        let local = date?.and_hms_nano_opt(12 * half + hour, minute, second, nanos)?;
        let offset = i64::from(fields.offset().unwrap_or(0)) * 1_000_000;
        let not_timestamp = fields.offset().is_some() || year.is_none() || !rest.is_empty();
        let micros = local.and_utc().timestamp_micros() - offset;
        Some((micros as f64, Style { not_timestamp, ..Style::default() }))
    }

    /// Appends the moment `micros`, in the zone of the trimmed cell `model`.
    pub fn write(&self, micros: i64, model: &str, out: &mut String) -> Option<()> {
        let (fields, rest) = self.fields(model)?;
        let zone = FixedOffset::east_opt(fields.offset().unwrap_or(0))?;
        let moment = DateTime::from_timestamp_micros(micros)?.with_timezone(&zone);
        write!(out, "{}{rest}", moment.format(&self.writing)).ok()
    }
}

fn field(letter: char, count: usize) -> Option<&'static str> {
    Some(match (letter, count) {
        ('y', 2) => "%y",
        ('y', _) => "%Y",
        ('M' | 'L', 1) => "%-m",
        ('M' | 'L', 2) => "%m",
        ('M' | 'L', 3) => "%b",
        ('M' | 'L', _) => "%B",
        ('d', 1) => "%-d",
        ('d', 2) => "%d",
        ('D', 1) => "%-j",
        ('D', 3) => "%j",
        ('E', 1..=3) => "%a",
        ('E', _) => "%A",
        ('a', _) => "%p",
        ('H', 1) => "%-H",
        ('H', 2) => "%H",
        ('h', 1) => "%-I",
        ('h', 2) => "%I",
        ('m', 1) => "%-M",
        ('m', 2) => "%M",
        ('s', 1) => "%-S",
        ('s', 2) => "%S",
        ('S', 3) => "%3f",
        ('Z', _) | ('X', 2) => "%z",
        ('X', 3) => "%:z",
        _ => return None,
    })
}
