use odg::{Spec, Value};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

use crate::error::value_error;

/// A checked chain of steps with all its parameters.
#[pyclass(frozen, module = "odg._core")]
pub(crate) struct Recipe(pub odg::Recipe);

/// Parts nest three deep; a dict that holds itself would never end.
const MAX_DEPTH: usize = 32;

#[pymethods]
impl Recipe {
    /// Takes one dict for each step, with the keys of a recipe file.
    #[new]
    fn new(steps: Vec<Bound<'_, PyDict>>) -> PyResult<Self> {
        let steps = steps.iter().map(|step| to_spec(step, 0)).collect::<PyResult<Vec<_>>>()?;
        wrap(odg::Recipe::new(&steps))
    }

    #[staticmethod]
    fn method(name: &str) -> PyResult<Self> {
        wrap(odg::Recipe::method(name))
    }

    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        wrap(odg::Recipe::parse(text))
    }

    fn set(&self, key: &str, value: &Bound<'_, PyAny>) -> PyResult<Self> {
        wrap(self.0.set(key, to_value(key, value, 0)?))
    }

    fn then(&self, next: &Self) -> PyResult<Self> {
        wrap(self.0.then(&next.0))
    }

    fn to_toml(&self) -> String {
        self.0.to_toml()
    }

    #[getter]
    fn ratio(&self) -> Option<f64> {
        self.0.ratio()
    }

    /// What each step does to class sizes: "grows", "shrinks" or "filters".
    #[getter]
    fn effects(&self) -> PyResult<Vec<String>> {
        let effects = self.0.build::<f64>().map_err(value_error)?.effects();
        Ok(effects.iter().map(ToString::to_string).collect())
    }
}

fn wrap(recipe: odg::Result<odg::Recipe>) -> PyResult<Recipe> {
    recipe.map(Recipe).map_err(value_error)
}

fn to_spec(part: &Bound<'_, PyDict>, depth: usize) -> PyResult<Spec> {
    let name = part.get_item("part")?.filter(|_| depth < MAX_DEPTH);
    let name =
        name.ok_or_else(|| value_error("a part's dict needs its name under the key 'part'"))?;
    let mut spec = Spec::new(&name.to_string());
    for (key, value) in
        part.iter().map(|(key, value)| (key.to_string(), value)).filter(|(key, _)| key != "part")
    {
        spec = spec.with(&key, to_value(&key, &value, depth + 1)?);
    }
    Ok(spec)
}

fn to_value(key: &str, value: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    if value.is_none() {
        Ok(None::<f64>.into())
    } else if let Ok(part) = value.cast::<PyDict>() {
        to_spec(part, depth).map(Value::Part)
    } else if value.is_instance_of::<PyBool>() || value.get_type().name()? == "bool" {
        value.extract().map(Value::Flag)
    } else {
        (value.extract().map(Value::Integer))
            .or_else(|_| value.extract().map(Value::Number))
            .or_else(|_| value.extract().map(Value::Text))
            .map_err(|_| {
                value_error(odg::Error::parameter(key, "a number, a name or a dict", value))
            })
    }
}
