/// The values that a column's type can hold, whatever its cells happen to be.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Resolution {
    /// Binary floats with this many significant bits.
    Bits(u32),
    /// Whole numbers of ticks, such as cents or microseconds.
    Ticks {
        /// The ticks in a value of 1.
        per_unit: f64,
        /// Every cell is a multiple of this many ticks.
        step: u64,
        /// Whether a value is in days, and a date in days since 1970.
        is_time: bool,
    },
}

impl Resolution {
    /// Any `f64`.
    pub const DOUBLE: Self = Self::Bits(f64::MANTISSA_DIGITS);
}
