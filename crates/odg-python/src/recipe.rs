use std::iter::zip;

use odg::{PartInfo, Registry, Spec, Value};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBool, PyDict};

use crate::error::value_error;

/// A checked chain of steps with all its parameters.
#[pyclass(frozen, module = "odg._core")]
pub(crate) struct Recipe(pub odg::Recipe);

/// Real parts nest three deep. The limit stops the recursion on a dict that contains itself.
const MAX_DEPTH: usize = 32;

#[pymethods]
impl Recipe {
    /// Takes the text of a recipe file.
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        wrap(odg::Recipe::parse(text))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.to_toml(),)
    }

    /// Takes one dict for each step, with the keys of a recipe file.
    #[staticmethod]
    fn of_steps(steps: Vec<Bound<'_, PyDict>>) -> PyResult<Self> {
        let steps = steps.iter().map(|step| to_spec(step, 0)).collect::<PyResult<Vec<_>>>()?;
        wrap(odg::Recipe::new(&steps))
    }

    #[staticmethod]
    fn method(name: &str) -> PyResult<Self> {
        wrap(odg::Recipe::method(name))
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

    /// The sizes to which its ratio brings classes of these `sizes`, going up or down.
    fn sizes_for(&self, sizes: Vec<usize>, grows: bool) -> Vec<usize> {
        let target = self.0.target();
        match grows {
            true => zip(target.additions(&sizes), sizes).map(|(new, old)| new + old).collect(),
            false => target.kept(&sizes),
        }
    }

    /// What each step does to class sizes: "grows", "shrinks" or "filters".
    #[getter]
    fn effects(&self) -> PyResult<Vec<String>> {
        let effects = self.0.build::<f64>().map_err(value_error)?.effects();
        Ok(effects.iter().map(ToString::to_string).collect())
    }
}

/// Every part that a recipe can name, as its kind, its description and its dict.
#[pyfunction]
pub(crate) fn catalogue(py: Python<'_>) -> PyResult<Vec<(&str, String, Bound<'_, PyDict>)>> {
    let entry = |part: &PartInfo| Ok((part.kind, part.about.clone(), to_dict(py, &part.defaults)?));
    Registry::default().catalogue().parts().iter().map(entry).collect()
}

fn to_dict<'py>(py: Python<'py>, spec: &Spec) -> PyResult<Bound<'py, PyDict>> {
    let dict = [("part", &spec.name)].into_py_dict(py)?;
    spec.params.iter().try_for_each(|(key, value)| match value {
        Value::Integer(value) => dict.set_item(key, value),
        Value::Number(value) => dict.set_item(key, value),
        Value::Flag(value) => dict.set_item(key, value),
        Value::Text(value) => dict.set_item(key, value),
        Value::Part(part) => dict.set_item(key, to_dict(py, part)?),
    })?;
    Ok(dict)
}

fn wrap(recipe: odg::Result<odg::Recipe>) -> PyResult<Recipe> {
    recipe.map(Recipe).map_err(value_error)
}

fn to_spec(part: &Bound<'_, PyDict>, depth: usize) -> PyResult<Spec> {
    let name = part.get_item("part")?.filter(|_| depth < MAX_DEPTH);
    let name =
        name.ok_or_else(|| value_error("a part's dict needs its name under the key 'part'"))?;
    let mut spec = Spec::new(&name.to_string());
    let entries = part.iter().map(|(key, value)| (key.to_string(), value));
    for (key, value) in entries.filter(|(key, _)| key != "part") {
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
        let refuse =
            |_| value_error(odg::Error::parameter(key, "a number, a name or a dict", value));
        let number = value.extract().map(Value::Integer);
        let number = number.or_else(|_| value.extract().map(Value::Number));
        number.or_else(|_| value.extract().map(Value::Text)).map_err(refuse)
    }
}
