//! Methods as plain data: short TOML files that name the parts and their parameters.

mod edit;
#[cfg(feature = "toml")]
pub(crate) mod format;

use std::fmt;

use odg_core::{Error, Float, Result, Spec};

use crate::target::check_ratio;
use crate::{Registry, Resampler, Target};

/// A chain of steps, with every parameter spelled out.
///
/// Its constructors know the built-in parts. Those of a [`Registry`] also know your own.
///
/// ```
/// use odg::{Recipe, Value};
///
/// let recipe = Recipe::method("ccr")?.set("energy", 0.5)?.set("cleaner", Value::parse("remove"))?;
/// assert_eq!(Recipe::parse(&recipe.to_toml())?, recipe);
/// let resampler = recipe.build::<f32>()?.seed(1);
/// # Ok::<(), odg::Error>(())
/// ```
#[derive(Clone, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Recipe {
    #[field(skip)]
    registry: Registry,
    /// The steps.
    steps: Vec<Spec>,
    /// The amount of resampling that the recipe asks for, if it does.
    ratio: Option<f64>,
}

impl Recipe {
    /// The most steps in a recipe.
    pub const MAX_STEPS: usize = 64;

    /// Checks `steps`, and fills in the parameters that they leave out.
    pub fn new(steps: &[Spec]) -> Result<Self> {
        Registry::default().recipe(steps)
    }

    /// One of the [named methods](crate::methods::ALL), with its defaults.
    pub fn method(name: &str) -> Result<Self> {
        Registry::default().named_recipe(name)
    }

    /// The recipe of a resampler.
    pub fn of<F: Float>(resampler: &Resampler<F>) -> Result<Self> {
        Self::new(&resampler.specs())
    }

    /// Reads a recipe file.
    #[cfg(feature = "toml")]
    pub fn parse(text: &str) -> Result<Self> {
        Registry::default().parse_recipe(text)
    }

    pub(crate) fn checked(registry: &Registry, steps: &[Spec]) -> Result<Self> {
        if steps.len() > Self::MAX_STEPS {
            return Err(Error::Recipe(format!("a recipe has at most {} steps", Self::MAX_STEPS)));
        }
        Ok(Self::unchecked(registry, Resampler::<f64>::build(steps, registry.catalogue())?.specs()))
    }

    pub(crate) fn unchecked(registry: &Registry, steps: Vec<Spec>) -> Self {
        Self { registry: registry.clone(), steps, ratio: None }
    }

    /// Sets the amount of resampling that the recipe asks for, as in [`Target::ratio`].
    pub fn with_ratio(self, ratio: Option<f64>) -> Result<Self> {
        Ok(Self { ratio: ratio.map(check_ratio).transpose()?, ..self })
    }

    /// The target for the recipe's ratio, or else the balanced one.
    pub fn target<L>(&self) -> Target<L> {
        self.ratio.map_or_else(Target::balanced, Target::ratio)
    }

    /// The text of a recipe file.
    #[cfg(feature = "toml")]
    pub fn to_toml(&self) -> String {
        format::write(&self.steps, self.ratio)
    }

    /// This recipe's steps, then those of `next`.
    pub fn then(&self, next: &Self) -> Result<Self> {
        let steps = [self.steps(), next.steps()].concat();
        let both = self.registry.recipe(&steps).or_else(|_| next.registry.recipe(&steps));
        both?.with_ratio(self.ratio.or(next.ratio))
    }

    /// Calls the parts' constructors, as Rust code would. Run the result to [`Self::target`].
    pub fn build<F: Float>(&self) -> Result<Resampler<F>> {
        Resampler::build(&self.steps, self.registry.catalogue())
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        (&self.steps, self.ratio) == (&other.steps, other.ratio)
    }
}

impl fmt::Debug for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recipe").field("steps", &self.steps).field("ratio", &self.ratio).finish()
    }
}
