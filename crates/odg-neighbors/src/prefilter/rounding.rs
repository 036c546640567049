//! Points to the whole numbers whose products add up to half their squared distance.
//!
//! A point is a list of lines of 16 bits. Each stretch of columns has one line for the point's own
//! term of |x|²/2 + |q|²/2 − x·q, and then one for every two columns, a byte each.

use super::STRETCH;
use crate::simd::{Group, LANES, greater, lesser};

/// The box reaches this many steps each way. Two products then fit in 16 bits.
pub(super) const EDGE: f32 = 63.0;
pub(super) const LINES_PER_STRETCH: usize = 1 + STRETCH / 2;
/// Adding this rounds a small number, and leaves it in the low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// One line of a group of points, in the low 16 bits.
pub(super) type Line = [u32; LANES];

/// The processor multiplies unsigned bytes by signed ones. So rows are lifted above zero, and a
/// query's own term takes back what that adds.
#[derive(Clone, Copy)]
pub(super) struct Side {
    sign: f32,
    lift: f32,
    other_lift: f32,
}

impl Side {
    pub const ROWS: Self = Self { sign: 1.0, lift: EDGE, other_lift: 0.0 };
    pub const QUERIES: Self = Self { sign: -1.0, lift: 0.0, other_lift: EDGE };
}

pub(super) fn lines(columns: usize) -> usize {
    columns.div_ceil(2) + columns.div_ceil(STRETCH)
}

/// The nearest whole number, in the low 22 bits.
#[inline(always)]
pub(super) fn whole(value: f32) -> u32 {
    (value + ROUNDER).to_bits()
}

/// Writes the `lines` of a group of points, and returns how far rounding moved each. `column` gives
/// their values, and the factor and addend that turn those into steps.
#[inline(always)]
pub(super) fn round<'a>(
    columns: usize,
    column: impl Fn(usize) -> (&'a Group, f32, f32),
    side: Side,
    lines: &mut [Line],
) -> Group {
    let mut errors = [0.0; LANES];
    for (first, lines) in (0..).step_by(STRETCH).zip(lines.chunks_mut(LINES_PER_STRETCH)) {
        // Halves are rounded up, so that no sum falls below zero.
        let mut terms = [0.25; LANES];
        for (first, line) in (first..).step_by(2).zip(&mut lines[1..]) {
            let mut bytes = [0; LANES];
            for (at, place) in (first..columns).zip([0, 8]) {
                let (values, factor, addend) = column(at);
                for lane in 0..LANES {
                    let exact = lesser(greater(values[lane] * factor + addend, -EDGE), EDGE);
                    let steps = exact + ROUNDER - ROUNDER;
                    errors[lane] += (exact - steps) * (exact - steps);
                    terms[lane] += steps * (0.5 * steps + side.other_lift);
                    bytes[lane] |= (whole(steps * side.sign + side.lift) & 0xff) << place;
                }
            }
            *line = bytes;
        }
        let own = &mut lines[0];
        for lane in 0..LANES {
            own[lane] = whole(terms[lane]);
        }
    }
    errors.iter_mut().for_each(|error| *error = error.sqrt());
    errors
}
