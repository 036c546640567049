use std::fmt;
use std::sync::Arc;

use crate::param::Choice;

/// What all parts have in common. `impl Part for MyPart {}` is enough for a part of your own.
pub trait Part: fmt::Debug + Send + Sync {
    /// The part's name and parameters, as a recipe states them.
    fn spec(&self) -> Spec {
        Spec::new(std::any::type_name::<Self>())
    }

    /// Which majority rows the part looks at. Declaring less than all of them lets it run on
    /// data larger than memory.
    fn footprint(&self) -> Footprint {
        Footprint::EVERYTHING
    }
}

impl<P: Part + ?Sized> Part for Arc<P> {
    fn spec(&self) -> Spec {
        (**self).spec()
    }

    fn footprint(&self) -> Footprint {
        (**self).footprint()
    }
}

/// Implements [`Part`] for a type whose fields are its parameters.
///
/// ```
/// # use odg_core::{Footprint, Part, part};
/// #[derive(Debug)]
/// struct Nearby {
///     k: usize,
/// }
/// part!(Nearby, "nearby", [k], |part| Footprint::nearest(part.k));
///
/// assert_eq!(Nearby { k: 3 }.spec().get("k"), Some(&3.into()));
/// ```
#[macro_export]
macro_rules! part {
    ($type:ty, $name:literal, [$($field:ident),*], $footprint:expr) => {
        impl $crate::Part for $type {
            fn spec(&self) -> $crate::Spec {
                $crate::Spec::new($name)$(.with(stringify!($field), self.$field))*
            }

            fn footprint(&self) -> $crate::Footprint {
                let footprint: fn(&Self) -> $crate::Footprint = $footprint;
                footprint(self)
            }
        }
    };
}

/// The majority rows that can affect a part's result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Footprint {
    /// Each minority row's nearest majority rows, up to this many.
    pub nearest: usize,
    /// The same, for a part that only counts them: if so many are nearer to a row than the rest of
    /// its class, any of those will do.
    pub opposition: usize,
    /// As `opposition`, for border rows alone.
    pub border: usize,
    /// The majority rows inside each minority row's sphere of this energy.
    pub energy: f64,
    /// All of them, wherever they lie.
    pub everything: bool,
}

impl Footprint {
    /// The part looks at the minority alone.
    pub const NOTHING: Self =
        Self { nearest: 0, opposition: 0, border: 0, energy: 0.0, everything: false };
    /// The part may look at any row.
    pub const EVERYTHING: Self = Self { everything: true, ..Self::NOTHING };

    /// The part looks at each minority row's `k` nearest rows.
    pub fn nearest(k: usize) -> Self {
        Self { nearest: k, ..Self::NOTHING }
    }

    /// The part counts the majority rows among each minority row's `k` nearest rows.
    pub fn opposition(k: usize) -> Self {
        Self { opposition: k, ..Self::NOTHING }
    }

    /// The part looks at each border row's `k` nearest rows, unless all of them are majority rows.
    pub fn border(k: usize) -> Self {
        Self { border: k, ..Self::NOTHING }
    }

    /// The footprint that covers both.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            nearest: self.nearest.max(other.nearest),
            opposition: self.opposition.max(other.opposition),
            border: self.border.max(other.border),
            energy: self.energy.max(other.energy),
            everything: self.everything || other.everything,
        }
    }
}

/// A part's name and parameters as plain data.
#[derive(Debug, Clone, PartialEq)]
pub struct Spec {
    /// The part's name.
    pub name: String,
    /// Its parameters, in a fixed order.
    pub params: Vec<(String, Value)>,
}

impl Spec {
    /// A part with no parameters yet.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), params: Vec::new() }
    }

    /// Sets a parameter.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        match self.params.iter_mut().find(|(name, _)| name == key) {
            Some((_, old)) => *old = value.into(),
            None => self.params.push((key.to_owned(), value.into())),
        }
        self
    }

    /// The value of a parameter.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.params.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }
}

/// The value of a parameter.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Number(f64),
    /// A switch.
    Flag(bool),
    /// A name, or `auto` for a value that is chosen from the data.
    Text(String),
    /// A part within a part.
    Part(Spec),
}

impl Value {
    /// The text that stands for a value chosen from the data.
    pub const AUTO: &'static str = "auto";

    /// Reads a value as it is typed on a command line.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let typed = text.parse().map(Self::Integer).or_else(|_| text.parse().map(Self::Number));
        let flag = || text.to_ascii_lowercase().parse().map(Self::Flag);
        typed.or_else(|_| flag()).unwrap_or_else(|_| Self::Text(text.to_owned()))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Flag(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
            Self::Part(spec) => spec.name.fmt(f),
        }
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Self::Integer(value.try_into().unwrap_or(i64::MAX))
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Flag(value)
    }
}

impl From<Spec> for Value {
    fn from(spec: Spec) -> Self {
        Self::Part(spec)
    }
}

impl<C: Choice> From<C> for Value {
    fn from(choice: C) -> Self {
        Self::Text(choice.name().to_owned())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(|| Self::Text(Self::AUTO.to_owned()), Into::into)
    }
}
