//! Random combinations of the built-in parts.

use odg::param::{ParamInfo, Values};
use odg::{Catalogue, Declared, Geometry, PartInfo, Recipe, Registry, Result, Spec, Value};
use proptest::prelude::{Strategy, any};

/// Chains of up to three steps, with any parts in any places and varied parameters.
pub fn recipes() -> impl Strategy<Value = Recipe> {
    proptest::collection::vec(any::<u8>(), 96)
        .prop_filter_map("a parameter out of range", |choices| recipe_from_choices(&choices).ok())
}

/// The recipe that a fuzzer's bytes stand for. It is refused if they put a parameter out of range.
pub fn recipe_from_choices(choices: &[u8]) -> Result<Recipe> {
    let registry = Registry::default();
    let mut chooser = Chooser { choices: choices.iter(), catalogue: registry.catalogue() };
    let steps = chooser.pick(&[1, 1, 1, 2, 3]);
    Recipe::new(&Vec::from_iter((0..steps).map(|_| chooser.step())))
}

struct Chooser<'a> {
    choices: std::slice::Iter<'a, u8>,
    catalogue: &'a Catalogue,
}

impl Chooser<'_> {
    /// Once the choices are used up, it is always the first option.
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.choices.next().map_or(0, |&choice| choice as usize % options.len())].clone()
    }

    fn step(&mut self) -> Spec {
        let mut steps = Vec::from_iter(self.catalogue.parts_for("step"));
        // Oversamplers hold most of the parts, so they get most of the turns.
        steps.extend([steps[0]; 8]);
        let step = self.vary(&steps);
        let geometry = Geometry::<f64>::params();
        geometry.iter().fold(step, |step, param| step.with(param.key, self.value(param, &0.into())))
    }

    /// One of `parts`, with any parameters.
    fn vary(&mut self, parts: &[&PartInfo]) -> Spec {
        let PartInfo { defaults, params, .. } = self.pick(parts);
        let params = params.iter().zip(&defaults.params);
        let params = params.map(|(param, (key, value))| (key.clone(), self.value(param, value)));
        Spec { params: params.collect(), name: defaults.name.clone() }
    }

    fn value(&mut self, param: &ParamInfo, default: &Value) -> Value {
        let usual = || default.clone();
        match (&param.values, default) {
            (Values::Part(kind), _) => {
                self.vary(&Vec::from_iter(self.catalogue.parts_for(kind))).into()
            }
            (Values::Words(words), _) => Value::parse(self.pick(words)),
            (_, Value::Integer(_)) => {
                self.pick(&[usual(), usual(), 1.into(), 2.into(), 9.into(), usize::MAX.into()])
            }
            _ => self.pick(&[usual(), usual(), 0.0.into(), 0.02.into(), 0.5.into(), 1.0.into()]),
        }
    }
}
