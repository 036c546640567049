//! Changing one parameter of a recipe, wherever it stands.

use odg_core::param::Parameter;
use odg_core::{Catalogue, Declared, Error, Result, Spec, Value};

use crate::{Geometry, Recipe};

impl Recipe {
    /// Sets `key` in every part that has it. In a chain, an oversampler that has the key takes it
    /// and the other steps do not.
    ///
    /// `SCOPE.KEY` sets it only within the part that has the name or place `SCOPE`, as in `enn.k`
    /// or `noise.k`. A part that takes the place of another keeps the parameters that they share.
    pub fn set(&self, key: &str, value: impl Into<Value>) -> Result<Self> {
        let (value, catalogue) = (value.into(), self.registry.catalogue());
        if key == "ratio" {
            return self.clone().with_ratio(Parameter::read(key, &value, catalogue)?);
        }
        let path: Vec<&str> = key.trim().split('.').collect();
        let change = Change { value, catalogue };
        // Scaling, metric and index are the same in every step, unless a step is named.
        let is_geometry = Geometry::<f64>::params().iter().any(|param| param.key == key);
        let grows = |step: &Spec| step.name == "oversample";
        let (mut steps, mut found) = (self.steps.clone(), false);
        for oversamplers in [true, false] {
            if !found || is_geometry {
                for step in steps.iter_mut().filter(|step| grows(step) == oversamplers) {
                    found |= change.within(step, "step", &path);
                }
            }
        }
        // A recipe with no steps has no geometry, but still accepts its keys.
        if !found && !is_geometry {
            let mut keys = vec!["ratio"];
            self.steps.iter().for_each(|step| list_keys(step, &mut keys));
            return Err(Error::unknown("parameter", key, keys));
        }
        self.registry.recipe(&steps)?.with_ratio(self.ratio)
    }
}

struct Change<'a> {
    value: Value,
    catalogue: &'a Catalogue,
}

impl Change<'_> {
    /// Applies the change within `part`, the value of the key `place`. Returns whether it applied.
    fn within(&self, part: &mut Spec, place: &str, mut path: &[&str]) -> bool {
        while let [scope, rest @ ..] = path
            && !rest.is_empty()
            && (*scope == place || *scope == part.name)
        {
            path = rest;
        }
        let mut found = false;
        for (key, value) in &mut part.params {
            if path == [key.as_str()] {
                *value = self.replacement(key, value);
                found = true;
            } else if let Value::Part(inner) = value {
                found |= self.within(inner, key, path);
            }
        }
        found
    }

    fn replacement(&self, key: &str, old: &Value) -> Value {
        let (Value::Text(name), Value::Part(old)) = (&self.value, old) else {
            return self.value.clone();
        };
        let mut parts = self.catalogue.parts_for(key).map(|part| &part.defaults);
        let Some(defaults) = parts.find(|part| part.name.eq_ignore_ascii_case(name)) else {
            return self.value.clone();
        };
        let shared = old.params.iter().filter(|(key, _)| defaults.get(key).is_some());
        Value::Part(Spec { name: name.clone(), params: shared.cloned().collect() })
    }
}

fn list_keys<'a>(part: &'a Spec, keys: &mut Vec<&'a str>) {
    for (key, value) in &part.params {
        keys.push(key);
        if let Value::Part(inner) = value {
            list_keys(inner, keys);
        }
    }
}
