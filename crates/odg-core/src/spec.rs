//! Parts and their parameters as plain data, which is what recipes hold.

use std::fmt;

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

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or_else(|| Self::Text(Self::AUTO.to_owned()), Into::into)
    }
}
