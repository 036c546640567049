//! Parameters: their types, their limits, and how a recipe's values become them.

mod choice;
mod limits;

use std::sync::Arc;

pub use self::choice::Choice;
pub use self::limits::Limits;
use crate::catalogue::first_paragraph;
use crate::{Catalogue, Error, Kind, Result, Spec, Value};

/// A type that a parameter can have: `usize`, `f64`, `bool`, a [`Choice`], another part, or an
/// `Option` of one of these, in which `None` is written as `auto`.
pub trait Parameter: Clone + Into<Value> {
    /// What a recipe may state for it.
    fn values() -> Values;

    /// Reads what a recipe states under `key`. A part is looked up in `parts`.
    fn read(key: &str, value: &Value, parts: &Catalogue) -> Result<Self>;
}

/// What a recipe may state for a parameter.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// A number within the parameter's [`Limits`].
    Number,
    /// One of these words.
    Words(Vec<&'static str>),
    /// A part of this kind.
    Part(&'static str),
}

/// One parameter of a part, for listings.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ParamInfo {
    /// Its name in recipes.
    pub key: &'static str,
    /// What it does, in one line.
    pub meaning: String,
    /// What a recipe may state for it.
    pub values: Values,
    /// The limits of a number.
    pub limits: Limits,
}

impl ParamInfo {
    /// A parameter of the type `T`, whose meaning is the first paragraph of `doc`.
    pub fn new<T: Parameter>(key: &'static str, doc: &str, limits: Limits) -> Self {
        Self { key, meaning: first_paragraph(doc), values: T::values(), limits }
    }

    /// Its values and limits, in words.
    pub fn expected(&self) -> String {
        match &self.values {
            Values::Number => self.limits.to_string(),
            Values::Words(words) => words.join(", "),
            Values::Part(kind) => format!("any {kind}"),
        }
    }
}

/// What a setter takes for a parameter of the type `T`: for an `Option`, also the bare value.
pub trait Argument<T> {
    /// The parameter's value.
    fn value(self) -> T;
}

impl<T> Argument<T> for T {
    fn value(self) -> T {
        self
    }
}

impl<T> Argument<Option<T>> for T {
    fn value(self) -> Option<T> {
        Some(self)
    }
}

/// Whether `part` may have a parameter called `key`, which recipes must not need for themselves.
#[doc(hidden)]
pub const fn is_free(part: &str, key: &str) -> bool {
    matches!(part.as_bytes(), b"geometry")
        || !matches!(key.as_bytes(), b"part" | b"ratio" | b"scaling" | b"metric" | b"index")
}

impl Parameter for usize {
    fn values() -> Values {
        Values::Number
    }

    fn read(key: &str, value: &Value, _: &Catalogue) -> Result<Self> {
        match *value {
            Value::Integer(whole) if whole >= 0 => Ok(whole.try_into().unwrap_or(usize::MAX)),
            Value::Number(number) if number >= 0.0 && number.fract() == 0.0 => Ok(number as usize),
            _ => Err(Error::parameter(key, "a whole number that is not negative", value)),
        }
    }
}

impl Parameter for f64 {
    fn values() -> Values {
        Values::Number
    }

    fn read(key: &str, value: &Value, _: &Catalogue) -> Result<Self> {
        match *value {
            Value::Integer(whole) => Ok(whole as f64),
            Value::Number(number) => Ok(number),
            _ => Err(Error::parameter(key, "a number", value)),
        }
    }
}

impl Parameter for bool {
    fn values() -> Values {
        Values::Words(vec!["true", "false"])
    }

    fn read(key: &str, value: &Value, _: &Catalogue) -> Result<Self> {
        match *value {
            Value::Flag(flag) => Ok(flag),
            _ => Err(Error::parameter(key, "true or false", value)),
        }
    }
}

impl<C: Choice> Parameter for C {
    fn values() -> Values {
        Values::Words(C::ALL.iter().map(|choice| choice.name()).collect())
    }

    fn read(key: &str, value: &Value, _: &Catalogue) -> Result<Self> {
        C::parse(key, &value.to_string())
    }
}

impl<T: Parameter> Parameter for Option<T> {
    fn values() -> Values {
        T::values()
    }

    fn read(key: &str, value: &Value, parts: &Catalogue) -> Result<Self> {
        match value {
            Value::Text(text) if text.eq_ignore_ascii_case(Value::AUTO) => Ok(None),
            _ => T::read(key, value, parts).map(Some),
        }
    }
}

impl<K: Kind + ?Sized> Parameter for Arc<K> {
    fn values() -> Values {
        Values::Part(K::NAME)
    }

    fn read(key: &str, value: &Value, parts: &Catalogue) -> Result<Self> {
        match value {
            Value::Part(spec) => parts.build(spec),
            Value::Text(name) => parts.build(&Spec::new(name)),
            _ => Err(Error::parameter(key, "the name of a part", value)),
        }
    }
}

impl<K: Kind + ?Sized> From<Arc<K>> for Value {
    fn from(part: Arc<K>) -> Self {
        part.spec().into()
    }
}
