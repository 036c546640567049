//! Typed access to the parameters that a recipe gives a part.

use odg_core::param::Choice;
use odg_core::{Error, Result, Spec, Value};

pub(super) struct Args<'a>(pub &'a Spec);

impl Args<'_> {
    pub fn get<T: FromValue>(&self, key: &str, default: T) -> Result<T> {
        self.0.get(key).map_or(Ok(default), |value| T::from_value(key, value))
    }

    /// Calls `setter` if the parameter is given, so that the default stays the part's own.
    pub fn apply<P, T: FromValue>(
        &self,
        part: P,
        key: &str,
        setter: impl FnOnce(P, T) -> Result<P>,
    ) -> Result<P> {
        match self.0.get(key) {
            Some(value) => setter(part, T::from_value(key, value)?),
            None => Ok(part),
        }
    }
}

pub(super) trait FromValue: Sized {
    fn from_value(key: &str, value: &Value) -> Result<Self>;
}

impl FromValue for usize {
    fn from_value(key: &str, value: &Value) -> Result<Self> {
        match *value {
            Value::Integer(whole) if whole >= 0 => Ok(whole.try_into().unwrap_or(usize::MAX)),
            Value::Number(number) if number >= 0.0 && number.fract() == 0.0 => Ok(number as usize),
            _ => Err(Error::parameter(key, "a whole number above 0", value)),
        }
    }
}

impl FromValue for f64 {
    fn from_value(key: &str, value: &Value) -> Result<Self> {
        match *value {
            Value::Integer(whole) => Ok(whole as f64),
            Value::Number(number) => Ok(number),
            _ => Err(Error::parameter(key, "a number", value)),
        }
    }
}

impl FromValue for bool {
    fn from_value(key: &str, value: &Value) -> Result<Self> {
        match *value {
            Value::Flag(flag) => Ok(flag),
            _ => Err(Error::parameter(key, "true or false", value)),
        }
    }
}

impl FromValue for Spec {
    fn from_value(key: &str, value: &Value) -> Result<Self> {
        match value {
            Value::Part(part) => Ok(part.clone()),
            Value::Text(name) => Ok(Spec::new(name)),
            _ => Err(Error::parameter(key, "the name of a part", value)),
        }
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(key: &str, value: &Value) -> Result<Self> {
        match value {
            Value::Text(text) if text.eq_ignore_ascii_case(Value::AUTO) => Ok(None),
            _ => T::from_value(key, value).map(Some),
        }
    }
}

/// A variant of a [`Choice`], by name.
pub(super) struct Named<C>(pub C);

impl<C: Choice> FromValue for Named<C> {
    fn from_value(key: &str, value: &Value) -> Result<Self> {
        C::parse(key, &value.to_string()).map(Named)
    }
}

/// The error for a name that is not among the `known` ones, with the nearest of those.
pub(super) fn unknown<'a>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Error {
    let mut names: Vec<&str> = Vec::new();
    for known in known {
        if !names.contains(&known) {
            names.push(known);
        }
    }
    let name: String = name.chars().take(80).collect();
    let likeness = |known: &str| strsim::jaro_winkler(&name.to_lowercase(), known);
    let nearest = names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = nearest
        .filter(|known| likeness(known) > 0.7)
        .map(|known| format!(" Did you mean `{known}`?"));
    let choices = if names.is_empty() {
        "There are none".to_owned()
    } else {
        format!("Choose from: {}", names.join(", "))
    };
    Error::Recipe(format!("unknown {what} `{name}`.{} {choices}.", hint.unwrap_or_default()))
}
