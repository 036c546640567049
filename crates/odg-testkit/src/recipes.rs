//! Random combinations of the built-in parts.

use odg::generate::{Among, Surface};
use odg::param::Choice;
use odg::recipe::Catalogue;
use odg::steps::{Filtered, Vote, Voting};
use odg::{Metric, Recipe, Result, Scaling, Scheme, Spec, Value};
use proptest::prelude::{Strategy, any};

/// Chains of up to three steps, with any parts in any places and varied parameters.
pub fn recipes() -> impl Strategy<Value = Recipe> {
    proptest::collection::vec(any::<u8>(), 96)
        .prop_filter_map("a parameter out of range", |choices| recipe_from_choices(&choices).ok())
}

/// The recipe that a fuzzer's bytes stand for. It is refused if they put a parameter out of range.
pub fn recipe_from_choices(choices: &[u8]) -> Result<Recipe> {
    let mut chooser = Chooser { choices: choices.iter(), catalogue: &Catalogue::new()? };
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

    fn variant<C: Choice>(&mut self) -> Value {
        self.pick(C::ALL).into()
    }

    fn defaults_for(&self, key: &str) -> Vec<Spec> {
        self.catalogue.parts_for(key).map(|part| part.defaults.clone()).collect()
    }

    fn step(&mut self) -> Spec {
        let mut steps = self.defaults_for("step");
        // Oversamplers hold most of the parts, so they get most of the turns.
        steps.extend(vec![steps[0].clone(); 8]);
        let step = self.pick(&steps);
        let (scaling, metric) = (self.variant::<Scaling>(), self.variant::<Metric>());
        let index = self.part("index");
        self.vary(&step).with("scaling", scaling).with("metric", metric).with("index", index)
    }

    fn vary(&mut self, defaults: &Spec) -> Spec {
        let params =
            defaults.params.iter().map(|(key, value)| (key.clone(), self.value(key, value)));
        Spec { params: params.collect(), name: defaults.name.clone() }
    }

    fn part(&mut self, key: &str) -> Value {
        let defaults = self.pick(&self.defaults_for(key));
        self.vary(&defaults).into()
    }

    fn value(&mut self, key: &str, default: &Value) -> Value {
        let usual = || default.clone();
        match (key, default) {
            ("clusterer", _) | (_, Value::Part(_)) => self.part(key),
            ("among", _) => self.variant::<Among>(),
            ("classes", _) => self.variant::<Filtered>(),
            ("scheme", _) => self.variant::<Scheme>(),
            ("surface", _) => self.variant::<Surface>(),
            ("vote", _) => self.variant::<Vote>(),
            ("voting", _) => self.variant::<Voting>(),
            (_, Value::Flag(_)) => self.pick(&[false, true]).into(),
            (_, Value::Integer(_)) => {
                self.pick(&[usual(), usual(), 1.into(), 2.into(), 9.into(), usize::MAX.into()])
            }
            _ => self.pick(&[usual(), usual(), 0.0.into(), 0.02.into(), 0.5.into(), 1.0.into()]),
        }
    }
}
