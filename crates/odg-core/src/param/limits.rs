use std::fmt;

use crate::{Error, Result, Value};

/// The numbers that a parameter may have. Each range refuses NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Limits {
    /// Any value of its type.
    Any,
    /// A whole number from this one on.
    AtLeast(usize),
    /// A finite number above 0.
    Positive,
    /// A finite number of at least 0.
    NonNegative,
    /// A number from the first to the second.
    Between(f64, f64),
}

impl Limits {
    /// Passes `value` on, or gives an error that names the parameter. `auto` always passes.
    pub fn check<T: Clone + Into<Value>>(self, name: &str, value: T) -> Result<T> {
        let number = match value.clone().into() {
            Value::Integer(whole) => whole as f64,
            Value::Number(number) => number,
            _ => return Ok(value),
        };
        let is_valid = match self {
            Self::Any => true,
            Self::AtLeast(least) => number >= least as f64,
            Self::Positive => number > 0.0 && number.is_finite(),
            Self::NonNegative => number >= 0.0 && number.is_finite(),
            Self::Between(low, high) => (low..=high).contains(&number),
        };
        if is_valid { Ok(value) } else { Err(Error::parameter(name, self, number)) }
    }
}

/// Completes the phrase "must be".
impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("a number"),
            Self::AtLeast(least) => write!(f, "at least {least}"),
            Self::Positive => f.write_str("a finite number above 0"),
            Self::NonNegative => f.write_str("a finite number of at least 0"),
            Self::Between(low, high) => write!(f, "between {low} and {high}"),
        }
    }
}
