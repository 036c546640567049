//! Chooses the notation of a text column, or finds that it has none.

use super::CELLS_TO_INFER;
use crate::cell::Notation;
use crate::cell::moment::Order;
use crate::cell::number::Mark;
use crate::profile::{ColumnProfile, Tally, TextProfile};
use crate::{Error, Profile, Profiler, Result};

/// Whole numbers with a word among them, as in `2, 3, 5more`, are levels if there are this few.
const FEW_LEVELS: u64 = 20;

pub(super) enum Verdict<'a> {
    Quantities(Notation, &'a Tally),
    /// The cells are levels, with the reason if they look like something else.
    Words(Option<&'static str>),
}

/// The decimal mark for ambiguous columns, such as `1,250` or `1.250`: the mark of the other
/// columns or, if they do not show one, the mark that is usual with the file's separator.
pub(super) fn table_mark(profiler: &Profiler, profile: &Profile) -> Option<Mark> {
    let texts =
        || profile.columns.iter().filter_map(|column| Some((column, column.text.as_deref()?)));
    let comma =
        texts().any(|(column, text)| text.comma_only > 0 && text.comma.count() == column.present);
    let point = texts().any(|(column, text)| {
        text.point_only.is_some() && column.numbers.count() == column.present
    });
    let semicolons = profiler.header.layout.as_ref().is_some_and(|layout| layout.separator == b';');
    // `2.170` next to a bare `594` means grouped thousands: decimals would give `594.000`.
    let grouped = texts().any(|(column, text)| {
        text.bare && column.numbers.fractional && text.comma.count() == column.present
    });
    match (point, comma || (semicolons && grouped)) {
        (true, _) => Some(Mark::Point),
        (false, true) => Some(Mark::Comma),
        (false, false) => (!semicolons).then_some(Mark::Point),
    }
}

/// Chooses a text column's notation. If `numeric` is set, a column of words is an error.
pub(super) fn choose<'a>(
    name: &str,
    column: &'a ColumnProfile,
    text: &'a TextProfile,
    table_mark: Option<Mark>,
    numeric: bool,
) -> Result<Verdict<'a>> {
    let is_most = |count| 2 * count > column.present;
    if is_most(text.addresses) && !numeric {
        return Ok(Verdict::Words(Some("it holds IP addresses")));
    }
    if is_most(text.with_unit)
        && column.distinct.count() > FEW_LEVELS
        && let Some(cell) = column.numbers.stray.clone()
    {
        let expected = "amounts, which must have no unit";
        return Err(Error::Stray { column: name.into(), expected, cell });
    }
    if let Some(point) = text.point_only.as_ref().filter(|_| text.comma_only > 0)
        && is_most(column.numbers.count() + text.comma_only)
    {
        let comma =
            column.numbers.stray.as_ref().map_or(String::new(), |cell| format!(", but {cell}"));
        let problem = format!("mixes decimal points and decimal commas: {point}{comma}");
        return Err(Error::Column { column: name.into(), problem });
    }
    let prefers_comma =
        table_mark.map_or(column.numbers.style.group == Some(','), |mark| mark == Mark::Comma);
    let (mark, numbers) = if text.point_only.is_none() && (text.comma_only > 0 || prefers_comma) {
        (Mark::Comma, &text.comma)
    } else {
        (Mark::Point, &column.numbers)
    };
    let (order, dates) = if text.month_first.count() > text.day_first.count() {
        (Order::MonthFirst, &text.month_first)
    } else {
        (Order::DayFirst, &text.day_first)
    };
    // A few words such as `unknown` may fill most of a column of measurements.
    let measured = numbers.fractional
        && numbers.count() >= CELLS_TO_INFER
        && 2 * numbers.count() > column.distinct.count();
    let (notation, tally, expected) = if is_most(numbers.count()) || measured {
        (Notation::Number(mark), numbers, "numbers")
    } else if is_most(dates.count()) {
        (Notation::Moment(order), dates, "dates")
    } else if text.booleans.count() == column.present {
        (Notation::Boolean, &text.booleans, "booleans")
    } else if numeric {
        (Notation::Number(mark), numbers, "numbers")
    } else {
        let mixed = 5 * numbers.count().max(dates.count()) >= column.present
            && column.distinct.count() > FEW_LEVELS;
        return Ok(Verdict::Words(mixed.then_some("it mixes words with numbers or dates")));
    };
    let words = column.present - tally.count();
    let may_be_levels = expected == "numbers" && !tally.fractional && !numeric;
    let graded =
        column.distinct.count() <= FEW_LEVELS && words >= 3 && 20 * words >= column.present;
    let reads_both_ways = text.day_first.count() == text.month_first.count()
        && text.day_first.summary != text.month_first.summary;
    match &tally.stray {
        _ if may_be_levels && is_padded_code(column, text, tally) => {
            Ok(Verdict::Words(Some("its numbers have leading zeros")))
        }
        Some(_) if may_be_levels && (graded || (words >= 3 && 5 * words >= column.present)) => {
            Ok(Verdict::Words(Some("it mixes whole numbers and words")))
        }
        Some(cell) => Err(Error::Stray { column: name.into(), expected, cell: cell.clone() }),
        None if expected == "dates" && reads_both_ways && numeric => {
            let problem = "has dates that read both day first and month first".into();
            Err(Error::Column { column: name.into(), problem })
        }
        // As levels, the dates are only copied, which is right in either order of day and month.
        None if expected == "dates" && reads_both_ways => {
            Ok(Verdict::Words(Some("its dates read both day first and month first")))
        }
        None => Ok(Verdict::Quantities(notation, tally)),
    }
}

/// Whether leading zeros mark a code: they are common, or pad to the full width of long numbers.
fn is_padded_code(column: &ColumnProfile, text: &TextProfile, numbers: &Tally) -> bool {
    let widest = numbers.summary.range().1.log10().clamp(0.0, 20.0) as usize + 1;
    20 * text.zero_padded >= column.present || text.padded_digits >= widest.max(4)
}
