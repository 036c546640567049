//! Quantises points to integers from which the kernel computes half their squared distance.
//!
//! That is |x|²/2 + |q|²/2 − x·q. A point is stored as 16-bit words, called lines. Each stretch of
//! columns has one line for the point's own term, then one per two columns, at a byte each.

use super::STRETCH;
use crate::simd::{Group, LANES, greater, lesser};

/// The half-width of the box in grid steps, chosen so that two products add up within 16 bits.
pub(super) const EDGE: f32 = 63.0;
pub(super) const LINES_PER_STRETCH: usize = 1 + STRETCH / 2;
/// Adding this to a small `f32` rounds it to an integer, held in the low bits of the mantissa.
const ROUNDER: f32 = (3 << 22) as f32;

/// One line of a group of points, in the low 16 bits.
pub(super) type Line = [u32; LANES];

/// How rows or queries are encoded. The instruction multiplies unsigned by signed bytes, so rows
/// are shifted by `lift` to be non-negative, and the query's own term cancels the shift.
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

/// Quantises a group of points into `lines`, and returns each point's rounding error. `column`
/// gives a column's values, and the factor and offset that convert them to grid steps.
#[inline(always)]
pub(super) fn round<'a>(
    columns: usize,
    column: impl Fn(usize) -> (&'a Group, f32, f32),
    side: Side,
    lines: &mut [Line],
) -> Group {
    let mut errors = [0.0; LANES];
    for (first, lines) in (0..).step_by(STRETCH).zip(lines.chunks_mut(LINES_PER_STRETCH)) {
        // Starting at 0.25 rounds halves up, so that no sum falls below zero.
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
