//! Range checks for constructors. Each refuses NaN and names the parameter.

use crate::{Error, Result};

/// A whole number of at least 1.
pub fn count(name: &str, value: usize) -> Result<usize> {
    if value >= 1 { Ok(value) } else { Err(Error::parameter(name, "at least 1", value)) }
}

/// A finite number above 0.
pub fn positive(name: &str, value: f64) -> Result<f64> {
    check(name, value, value > 0.0 && value.is_finite(), "a finite number above 0")
}

/// A finite number of at least 0.
pub fn non_negative(name: &str, value: f64) -> Result<f64> {
    check(name, value, value >= 0.0 && value.is_finite(), "a finite number of at least 0")
}

/// A number from 0 to 1.
pub fn fraction(name: &str, value: f64) -> Result<f64> {
    between(name, value, 0.0, 1.0)
}

/// A number from `low` to `high`.
pub fn between(name: &str, value: f64, low: f64, high: f64) -> Result<f64> {
    check(name, value, (low..=high).contains(&value), format_args!("between {low} and {high}"))
}

fn check(name: &str, value: f64, valid: bool, expected: impl ToString) -> Result<f64> {
    if valid { Ok(value) } else { Err(Error::parameter(name, expected, value)) }
}

/// An enum whose variants have names in recipes and on the command line.
pub trait Choice: Copy + 'static {
    /// Every variant.
    const ALL: &'static [Self];

    /// The variant's name.
    fn name(self) -> &'static str;

    /// The variant called `text`, in any letter case. An error names `parameter`.
    fn parse(parameter: &str, text: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(text));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|choice| choice.name()).collect();
            Error::parameter(parameter, format!("one of {}", names.join(", ")), text)
        })
    }
}

/// Declares an enum together with its [`Choice`] names.
#[macro_export]
macro_rules! choice {
    ($(#[$meta:meta])* pub enum $type:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $crate::param::Choice for $type {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl ::std::fmt::Display for $type {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad($crate::param::Choice::name(*self))
            }
        }
    };
}
