//! Methods as plain data: short TOML files that name the parts and their parameters.

mod args;
mod catalogue;
mod edit;
mod format;
mod registry;

use std::any::Any;

pub use catalogue::{Catalogue, PartInfo, meaning};
use odg_core::{Error, Float, Result, Scaling, Spec};

use self::args::unknown;
use crate::resampler::Stage;
use crate::target::check_ratio;
use crate::{Resampler, Target, methods};

/// A valid chain of steps, with every parameter spelled out.
///
/// ```
/// use odg::{Recipe, Value};
///
/// let recipe = Recipe::method("ccr")?.set("energy", 0.5)?.set("cleaner", Value::parse("remove"))?;
/// assert_eq!(Recipe::parse(&recipe.to_toml())?, recipe);
/// let resampler = recipe.build::<f32>()?.seed(1);
/// # Ok::<(), odg::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Recipe {
    steps: Vec<Spec>,
    ratio: Option<f64>,
}

impl Recipe {
    /// The most steps in a recipe.
    pub const MAX_STEPS: usize = 64;

    /// Checks `steps`, and fills in the parameters that they leave out.
    pub fn new(steps: &[Spec]) -> Result<Self> {
        if steps.len() > Self::MAX_STEPS {
            return Err(Error::Recipe(format!("a recipe has at most {} steps", Self::MAX_STEPS)));
        }
        let complete = |step| Ok(registry::stage::<f64>(step)?.spec());
        Ok(Self { steps: steps.iter().map(complete).collect::<Result<_>>()?, ratio: None })
    }

    /// One of the [named methods](methods::ALL), with its defaults.
    pub fn method(name: &str) -> Result<Self> {
        let method = methods::ALL.iter().find(|method| method.name.eq_ignore_ascii_case(name));
        let method =
            method.ok_or_else(|| unknown("method", name, methods::ALL.iter().map(|m| m.name)))?;
        Self::of(&(method.build)()?)
    }

    /// The recipe of a resampler that is made of this crate's parts.
    pub fn of<F: Float>(resampler: &Resampler<F>) -> Result<Self> {
        Self::new(&Vec::from_iter(resampler.stages.iter().map(Stage::spec)))
    }

    /// Reads a recipe file.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_scaled(text, Scaling::None)
    }

    /// Reads a recipe file, and gives `scaling` to the steps that state none.
    pub fn parse_scaled(text: &str, scaling: Scaling) -> Result<Self> {
        let (steps, ratio) = format::read(text)?;
        let scaled = |step: Spec| {
            if step.get("scaling").is_some() { step } else { step.with("scaling", scaling) }
        };
        Self::new(&Vec::from_iter(steps.into_iter().map(scaled)))?.with_ratio(ratio)
    }

    /// Sets the amount of resampling that the recipe asks for, as in [`Target::ratio`].
    pub fn with_ratio(self, ratio: Option<f64>) -> Result<Self> {
        Ok(Self { ratio: ratio.map(check_ratio).transpose()?, ..self })
    }

    /// The amount of resampling that the recipe asks for, if it does.
    pub fn ratio(&self) -> Option<f64> {
        self.ratio
    }

    /// The target for the recipe's ratio, or else the balanced one.
    pub fn target<L>(&self) -> Target<L> {
        self.ratio.map_or_else(Target::balanced, Target::ratio)
    }

    /// The text of a recipe file.
    pub fn to_toml(&self) -> String {
        format::write(&self.steps, self.ratio)
    }

    /// The steps.
    pub fn steps(&self) -> &[Spec] {
        &self.steps
    }

    /// This recipe's steps, then those of `next`.
    pub fn then(&self, next: &Self) -> Result<Self> {
        Self::new(&[self.steps(), next.steps()].concat())?.with_ratio(self.ratio.or(next.ratio))
    }

    /// Calls the parts' constructors, as Rust code would. Run the result to [`Self::target`].
    pub fn build<F: Float>(&self) -> Result<Resampler<F>> {
        let built = self.build_in(size_of::<F>())?.downcast();
        built
            .map(|resampler| *resampler)
            .map_err(|_| Error::Unsupported("recipes run on f32 and f64".to_owned()))
    }

    /// Not generic, so that the parts are compiled here once, and not again in each crate that
    /// builds a recipe.
    #[inline(never)]
    fn build_in(&self, float_bytes: usize) -> Result<Box<dyn Any>> {
        fn chain<F: Float>(steps: &[Spec]) -> Result<Box<dyn Any>> {
            let mut resampler = Resampler::<F>::default();
            resampler.stages = steps.iter().map(registry::stage).collect::<Result<_>>()?;
            Ok(Box::new(resampler))
        }
        if float_bytes == size_of::<f32>() {
            chain::<f32>(&self.steps)
        } else {
            chain::<f64>(&self.steps)
        }
    }
}
