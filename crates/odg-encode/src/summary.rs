use std::collections::BTreeMap;

const FRACTION_BITS: u32 = 52;
/// The number of exponents per bin. A term then takes 84 bits, so an `i128` can sum 2^43 terms.
const BIN_WIDTH: u64 = 32;
/// Shifts the bins so that one holds the usual sizes, from 2^-15 to 2^17.
const BIN_OFFSET: u64 = 16;
const BIAS: i64 = 1075 + BIN_OFFSET as i64;
const BINS: usize = 2048 / BIN_WIDTH as usize + 1;

/// The count, range and mean of some numbers. The sum is exact, so summaries of chunks merge to
/// the same bits however the rows were cut and in whatever order they arrive.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary {
    count: u64,
    low: f64,
    high: f64,
    /// The sum, as a whole number for each bin of exponents that is in use.
    bins: BTreeMap<u8, i128>,
}

impl Default for Summary {
    fn default() -> Self {
        Self { count: 0, low: f64::INFINITY, high: f64::NEG_INFINITY, bins: BTreeMap::new() }
    }
}

impl Summary {
    /// Summarises `values`, leaving out each NaN.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let (mut count, mut low, mut high) = (0, f64::INFINITY, f64::NEG_INFINITY);
        // The bin in use stays in registers.
        let (mut bins, mut bin, mut sum) = ([0; BINS], 0, 0);
        for value in values.into_iter().filter(|value| !value.is_nan()) {
            count += 1;
            low = if value < low { value } else { low };
            high = if value > high { value } else { high };
            let (mantissa, exponent) = decompose(value);
            if (exponent / BIN_WIDTH) as usize != bin && mantissa != 0 {
                bins[bin] += std::mem::take(&mut sum);
                bin = (exponent / BIN_WIDTH) as usize;
            }
            sum += i128::from(mantissa) * i128::from(1i64 << (exponent % BIN_WIDTH));
        }
        bins[bin] += sum;
        let bins = (0..).zip(bins).filter(|&(_, sum)| sum != 0).collect();
        // Adding zero turns -0 into 0, which would otherwise make the bounds depend on order.
        Self { count, low: low + 0.0, high: high + 0.0, bins }
    }

    /// Merges in the summary of other numbers.
    pub fn merge(&mut self, other: &Self) {
        // A deserialised summary may hold anything, so the sums must not panic on overflow.
        self.count = self.count.saturating_add(other.count);
        self.low = self.low.min(other.low);
        self.high = self.high.max(other.high);
        for (&bin, &sum) in &other.bins {
            let total = self.bins.entry(bin).or_default();
            *total = total.saturating_add(sum);
        }
        self.bins.retain(|_, sum| *sum != 0);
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
        let share = |(&bin, &sum): (&u8, &i128)| {
            // The smallest bins' units are not representable, so they are applied in two halves.
            let unit = i64::from(bin) * BIN_WIDTH as i64 - BIAS;
            sum as f64 / self.count.max(1) as f64
                * power_of_two(unit / 2)
                * power_of_two(unit - unit / 2)
        };
        let (low, high) = self.range();
        self.bins.iter().map(share).sum::<f64>().max(low).min(high)
    }
}

/// The value is `mantissa * 2^(exponent - BIAS)`.
#[inline(always)]
fn decompose(value: f64) -> (i64, u64) {
    let bits = value.abs().to_bits();
    let (exponent, fraction) = (bits >> FRACTION_BITS, bits & ((1 << FRACTION_BITS) - 1));
    let mantissa = if exponent == 0 { fraction << 1 } else { fraction | 1 << FRACTION_BITS } as i64;
    // Signs are random, so a branch on them would be mispredicted.
    (mantissa * (value.to_bits() as i64 >> 63 | 1), exponent + BIN_OFFSET)
}
