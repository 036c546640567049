use std::fmt::{Debug, Display};

use crate::{Error, Result};

/// A type that rows are stored in: `f32` or `f64`. Arithmetic on rows runs in `f64` for both.
pub trait Float: bytemuck::Pod + PartialOrd + Debug + Display + Into<f64> + Send + Sync {
    /// The gap between 1 and the next larger value.
    const EPSILON: f64;
    /// The largest magnitude accepted as input. For `f64` it leaves room for sums of differences.
    const LIMIT: f64;

    /// The nearest value within [`Self::LIMIT`].
    fn from_f64(value: f64) -> Self;

    /// Whether the value is neither infinite nor NaN.
    fn is_finite(self) -> bool;

    /// Whether all of `values` are finite.
    #[inline]
    fn all_finite(values: &[Self]) -> bool {
        // Without an early exit the loop vectorises.
        values.iter().fold(true, |all, value| all & value.is_finite())
    }

    /// A matrix of zeros, or an error if it does not fit. The system hands out its pages only as
    /// they are first written, so the threads that fill it share that cost.
    fn zeros(rows: usize, columns: usize) -> Result<Vec<Self>> {
        let values = rows.checked_mul(columns).and_then(|len| bytemuck::try_zeroed_vec(len).ok());
        values.ok_or(Error::OutputTooLarge { rows, columns })
    }

    /// The same value as an `f64`.
    #[inline(always)]
    fn to_f64(self) -> f64 {
        self.into()
    }
}

macro_rules! float {
    ($type:ty, $limit:expr) => {
        impl Float for $type {
            const EPSILON: f64 = <$type>::EPSILON as f64;
            const LIMIT: f64 = $limit;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value.clamp(-Self::LIMIT, Self::LIMIT) as $type
            }

            #[inline(always)]
            fn is_finite(self) -> bool {
                self.abs() < <$type>::INFINITY
            }
        }
    };
}

float!(f32, f32::MAX as f64);
float!(f64, 1e290);
