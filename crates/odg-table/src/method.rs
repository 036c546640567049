use odg::{Recipe, Resampler, Target};
use odg_core::{Control, Seed, Value};

use crate::{Error, Result};

/// Where a new row's categories come from, and how they count in distances.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Levels {
    /// All from its parent or all from its partner, whichever the drawn point is nearer to.
    #[default]
    Nearest,
    /// SMOTE-NC: each is the most frequent among the parent's `k` neighbours, and a difference
    /// counts as much as the median standard deviation of the class's numeric columns.
    Smotenc,
    /// SMOTE-N: every feature is a category and is voted on, and neighbours are found by the
    /// value difference metric.
    Smoten,
}

/// All that decides how a table is resampled.
#[derive(Debug, Clone)]
pub struct Method {
    /// The steps. Their seed also decides the rounding of cells.
    pub resampler: Resampler<f64>,
    /// The class sizes to reach.
    pub target: Target<usize>,
    /// How categories are treated.
    pub levels: Levels,
}

impl Method {
    /// Balances the classes.
    pub fn new(resampler: impl Into<Resampler<f64>>) -> Self {
        Self { resampler: resampler.into(), target: Target::balanced(), levels: Levels::Nearest }
    }

    pub(crate) fn seed(&self) -> Seed {
        self.resampler.current_seed()
    }

    /// The handle that watches and cancels the work.
    pub fn control(&self) -> &Control {
        self.resampler.current_control()
    }

    /// The number of neighbours that the generator draws towards.
    pub(crate) fn neighbours(&self) -> Result<usize> {
        if let [step] = Recipe::of(&self.resampler)?.steps()
            && let Some(Value::Part(generator)) = step.get("generator")
            && let Some(&Value::Integer(k)) = generator.get("k")
        {
            return Ok(k as usize);
        }
        Err(Error::Unsupported(
            "SMOTE-NC and SMOTE-N need one step, whose generator has a `k`".into(),
        ))
    }

    /// The rows that each class of `sizes` gains at most.
    pub(crate) fn additions(&self, sizes: &[usize]) -> Vec<usize> {
        let grows = self.resampler.effects().contains(&odg::Effect::Grows);
        if grows { self.target.additions(sizes) } else { vec![0; sizes.len()] }
    }
}
