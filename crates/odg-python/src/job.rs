use odg::{Control, Float, Resampler, Target};
use pyo3::prelude::*;

use crate::recipe::Recipe;

/// All that a run needs besides the rows. Classes are named by their numbers.
#[pyclass(frozen, module = "odg._core")]
pub(crate) struct Job {
    recipe: odg::Recipe,
    pub names: Vec<String>,
    pub target: Target<usize>,
    seed: u64,
    pub threads: usize,
}

#[pymethods]
impl Job {
    /// `counts` are final class sizes; without them the recipe's own ratio holds.
    #[new]
    #[pyo3(signature = (recipe, names, *, counts=None, filtered=None, seed=0, threads=0))]
    fn new(
        recipe: &Recipe,
        names: Vec<String>,
        counts: Option<Vec<(usize, usize)>>,
        filtered: Option<Vec<usize>>,
        seed: u64,
        threads: usize,
    ) -> Self {
        let target = counts.map_or_else(|| recipe.0.target(), Target::counts);
        let target = filtered.into_iter().fold(target, Target::filtering);
        Self { recipe: recipe.0.clone(), names, target, seed, threads }
    }
}

impl Job {
    pub fn resampler<F: Float>(&self, control: &Control) -> odg::Result<Resampler<F>> {
        Ok(self.recipe.build()?.seed(self.seed).control(control.clone()))
    }
}

/// The sizes to which `recipe`'s ratio brings classes of these `sizes`, going up or down.
#[pyfunction]
pub(crate) fn sizes_at(recipe: &Recipe, sizes: Vec<usize>, grows: bool) -> Vec<usize> {
    let target = recipe.0.target();
    match grows {
        true => target.additions(&sizes).iter().zip(&sizes).map(|(new, old)| new + old).collect(),
        false => target.kept(&sizes),
    }
}
