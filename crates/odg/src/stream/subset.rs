use std::sync::Arc;

use odg_core::{Domain, Float, Result, RowId, Seed, Space};
use odg_neighbors::Context;
use odg_scene::{Population, Scene, members_by_class};

use super::held::Rows;
use crate::{Resampler, Streamed};

/// Some rows of the input, in its order, with all that it takes to run rounds on them.
#[derive(Debug, Clone)]
pub(super) struct Subset<F> {
    pub rows: Rows<F>,
    /// The ids of each class's rows.
    members: Vec<Vec<RowId>>,
    pub resampler: Resampler<F>,
    /// The distance, scaled by the ranges of the whole input rather than of these rows.
    space: Space,
    pub domain: Option<Arc<dyn Domain<F>>>,
}

impl<F: Float> Subset<F> {
    pub fn new(
        rows: Rows<F>,
        resampler: Resampler<F>,
        space: Space,
        domain: Option<Arc<dyn Domain<F>>>,
    ) -> Self {
        let members = members_by_class(&rows.classes);
        Self { rows, members, resampler, space, domain }
    }

    /// These rows and `others` together.
    pub fn joined(&self, mut others: Rows<F>) -> Result<Self> {
        others.append(&self.rows)?;
        others.keep(|_, _| true);
        Ok(Self::new(others, self.resampler.clone(), self.space.clone(), self.domain.clone()))
    }

    pub fn context(&self) -> Context<'_, F> {
        self.resampler.context(0, &self.space)
    }

    pub fn seed(&self) -> Seed {
        self.resampler.step_seed(0)
    }

    /// The scene of each of `classes`; none unless the step oversamples.
    pub fn scenes(&self, classes: &[usize]) -> Result<Vec<Scene<'_, F>>> {
        let Streamed::Oversample(method) = self.resampler.streamed()? else {
            return Ok(Vec::new());
        };
        let (rows, domain) = (self.rows.matrix()?.into(), self.domain.as_deref());
        let population = Population::new(rows, &self.rows.classes, domain, self.context())?;
        let scene = |&class: &usize| {
            let members = self.members.get(class).map_or(&[][..], Vec::as_slice);
            method.scene(&population, (class, members), None, self.seed())
        };
        classes.iter().map(scene).collect()
    }
}
