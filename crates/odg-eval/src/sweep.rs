use odg::{Method, Result, Value};

/// One method at several values of one parameter.
#[derive(Debug, Clone, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Sweep {
    /// The name of the method that is varied.
    method: String,
    /// The parameter.
    key: String,
    /// Its values.
    values: Vec<String>,
    /// The method at each value, to add to a [`Comparison`](crate::Comparison).
    methods: Vec<Method>,
}

impl Sweep {
    /// Sets `key` to each of `values`, which are written as on a command line.
    pub fn new(method: &Method, key: &str, values: &[impl AsRef<str>]) -> Result<Self> {
        let values: Vec<_> = values.iter().map(|value| value.as_ref().trim().to_owned()).collect();
        let methods = values.iter().map(|value| method.with(key, Value::parse(value)));
        let methods = methods.collect::<Result<_>>()?;
        Ok(Self { method: method.name().to_owned(), key: key.to_owned(), values, methods })
    }
}
