use std::any::Any;

use odg_core::{Control, Error, Float, Result, Seed, Value};

use crate::{Dataset, Effect, Patch, Recipe, Registry, Resampler, Target};

/// A named way to resample: what tables, evaluation, tuning, pictures and the command all take.
///
/// It comes from a name, from a [`Recipe`] or from parts. A name and a recipe file are min-max
/// scaled unless they say otherwise, because the columns of a table have different units. A
/// `Recipe` and a [`Resampler`] are taken as they are.
///
/// ```
/// use odg::{Method, methods};
///
/// let by_name = Method::parse("smote:k=3")?;
/// let by_parts = Method::of("mine", methods::adasyn(5)?).with("k", 3)?.with("ratio", 0.5)?;
/// assert_eq!([by_name.name(), by_parts.name()], ["smote:k=3", "mine:k=3:ratio=0.5"]);
/// # Ok::<(), odg::Error>(())
/// ```
#[derive(Debug, Clone, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
#[must_use]
pub struct Method {
    /// The name.
    name: String,
    /// The parts and parameters as plain data.
    recipe: Recipe,
    /// The steps, ready to run.
    resampler: Resampler<f64>,
    /// The class sizes to reach.
    target: Target<usize>,
    /// Whether the recipe builds these very parts, and not others that share their names.
    #[field(skip)]
    is_registered: bool,
}

impl Method {
    /// Gives `recipe` a name.
    pub fn new(name: &str, recipe: Recipe) -> Result<Self> {
        let (name, resampler, target) = (name.to_owned(), recipe.build()?, recipe.target());
        Ok(Self { name, recipe, resampler, target, is_registered: true })
    }

    /// Gives a name to any steps, which need not be registered.
    pub fn of(name: &str, resampler: impl Into<Resampler<f64>>) -> Self {
        Registry::default().method_of(name, resampler)
    }

    /// A built-in method, such as `smote`.
    pub fn named(name: &str) -> Result<Self> {
        Self::parse(name)
    }

    /// A built-in method with its parameters: `NAME[:KEY=VALUE]...`. [`Registry::method`] also
    /// knows parts of your own.
    pub fn parse(text: &str) -> Result<Self> {
        Registry::default().method(text)
    }

    pub(crate) fn of_parts(name: &str, recipe: Recipe, resampler: Resampler<f64>) -> Self {
        let shown = |resampler: &Resampler<f64>| format!("{:?}", resampler.stages);
        let is_registered = recipe.build().is_ok_and(|built| shown(&built) == shown(&resampler));
        Self { name: name.to_owned(), target: recipe.target(), recipe, resampler, is_registered }
    }

    fn registered_recipe(&self) -> Result<&Recipe> {
        let problem = "register its parts, and name it with `Registry::method_of`";
        self.is_registered.then_some(&self.recipe).ok_or_else(|| Error::part(&self.name, problem))
    }

    /// Changes one parameter as [`Recipe::set`] does, and shows that in the name. Unless the key is
    /// `ratio`, all parts must be registered.
    pub fn with(&self, key: &str, value: impl Into<Value>) -> Result<Self> {
        let value = value.into();
        let recipe = if key == "ratio" { &self.recipe } else { self.registered_recipe()? };
        let (name, recipe) = (format!("{}:{key}={value}", self.name), recipe.set(key, value)?);
        let mut changed = Self { name, recipe, ..self.clone() };
        match key {
            "ratio" => changed.target = changed.recipe.target(),
            _ => changed.resampler = self.resampler.with_steps_of(changed.recipe.build()?),
        }
        Ok(changed)
    }

    /// Sets the name.
    pub fn with_name(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// Sets the seed. Evaluation and tuning give each fold its own instead.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { resampler: self.resampler.seed(seed), ..self }
    }

    /// Sets the handle that reports progress and cancels.
    pub fn with_control(self, control: &Control) -> Self {
        Self { resampler: self.resampler.control(control.clone()), ..self }
    }

    /// Sets the class sizes to reach, in place of the recipe's ratio.
    pub fn with_target(self, target: Target<usize>) -> Self {
        Self { target, ..self }
    }

    /// The seed.
    pub fn seed(&self) -> Seed {
        self.resampler.current_seed()
    }

    /// The handle that reports progress and cancels.
    pub fn control(&self) -> &Control {
        self.resampler.current_control()
    }

    /// The most rows that each class of these `sizes` gains.
    pub fn additions(&self, sizes: &[usize]) -> Vec<usize> {
        let grows = self.resampler.effects().contains(&Effect::Grows);
        if grows { self.target.additions(sizes) } else { vec![0; sizes.len()] }
    }

    /// What the method does to `data`. For `f32`, all its parts must be registered.
    pub fn apply<F: Float>(&self, data: &Dataset<'_, F>) -> Result<Patch<F>> {
        if let Some(resampler) = (&self.resampler as &dyn Any).downcast_ref::<Resampler<F>>() {
            return resampler.apply(data, &self.target);
        }
        self.resampler.with_steps_of(self.registered_recipe()?.build()?).apply(data, &self.target)
    }
}
