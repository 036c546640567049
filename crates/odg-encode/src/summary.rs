const FRACTION_BITS: u32 = 52;
/// Exponents that share a bin. A term then has 84 bits, which leaves room for 2^43 of them.
const BIN_WIDTH: u64 = 32;
const BINS: usize = 2048 / BIN_WIDTH as usize;

/// The count, range and mean of some numbers. The sum is exact, so summaries of chunks merge to
/// the same bits however the rows were cut and in whatever order they arrive.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary {
    count: u64,
    low: f64,
    high: f64,
    bins: [[i128; BINS / 2]; 2],
}

impl Default for Summary {
    fn default() -> Self {
        Self { count: 0, low: f64::INFINITY, high: f64::NEG_INFINITY, bins: [[0; BINS / 2]; 2] }
    }
}

impl Summary {
    /// Summarises `values`, leaving out each NaN.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut summary = Self::default();
        values.into_iter().filter(|value| !value.is_nan()).for_each(|value| summary.add(value));
        summary
    }

    #[inline(always)]
    fn add(&mut self, value: f64) {
        // Adding zero turns -0 into 0, which would otherwise make the bounds depend on order.
        let value = value + 0.0;
        self.count += 1;
        self.low = if value < self.low { value } else { self.low };
        self.high = if value > self.high { value } else { self.high };
        let bits = value.abs().to_bits();
        let (exponent, fraction) = (bits >> FRACTION_BITS, bits & ((1 << FRACTION_BITS) - 1));
        let mantissa = if exponent == 0 { fraction << 1 } else { fraction | 1 << FRACTION_BITS };
        let signed = if value < 0.0 { -(mantissa as i64) } else { mantissa as i64 };
        self.bins.as_flattened_mut()[(exponent / BIN_WIDTH) as usize] +=
            i128::from(signed) << (exponent % BIN_WIDTH);
    }

    /// Takes in the numbers of `other`.
    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.low = self.low.min(other.low);
        self.high = self.high.max(other.high);
        let bins = self.bins.as_flattened_mut().iter_mut();
        bins.zip(other.bins.as_flattened()).for_each(|(bin, other)| *bin += other);
    }

    /// How many numbers there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The smallest and the largest; zeros if there are none.
    pub fn range(&self) -> (f64, f64) {
        if self.count == 0 { (0.0, 0.0) } else { (self.low, self.high) }
    }

    /// The mean; zero if there are none.
    pub fn mean(&self) -> f64 {
        let power_of_two = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
        let share = |(bin, &sum): (usize, &i128)| {
            // The smallest bins' units are not representable, so they are applied in two halves.
            let unit = bin as i64 * BIN_WIDTH as i64 - 1075;
            sum as f64 / self.count.max(1) as f64
                * power_of_two(unit / 2)
                * power_of_two(unit - unit / 2)
        };
        let (low, high) = self.range();
        self.bins.as_flattened().iter().enumerate().map(share).sum::<f64>().max(low).min(high)
    }
}
