use std::sync::Arc;

use odg_core::{Float, Metric, Part, Ranges, Result, Scaling, Seed, Space};
use odg_neighbors::{Auto, Context, NeighborIndex};

use crate::stream::Streamed;
use crate::{Draft, Target};

/// One pass over the whole data set: an oversampler, an undersampler or a filter. Steps chain.
pub trait Step<F: Float>: Part {
    /// What the step does to class sizes.
    fn effect(&self) -> Effect;

    /// Changes `draft`.
    fn apply(&self, draft: &mut Draft<'_, F>, job: &Job<'_, F>) -> Result<()>;

    /// How the step measures distances, unless the [`Resampler`](crate::Resampler) says otherwise.
    fn geometry(&self) -> Geometry<F> {
        Geometry::default()
    }

    /// The step's form for data larger than memory, if it has one.
    #[doc(hidden)]
    fn streamed(&self) -> Option<Streamed<'_, F>> {
        None
    }
}

odg_core::choice! {
    /// What a step does to class sizes.
    pub enum Effect {
        /// It adds rows up to the target.
        Grows = "grows",
        /// It removes rows down to the target.
        Shrinks = "shrinks",
        /// It removes the rows that it finds fault with, however many.
        Filters = "filters",
    }
}

/// What a step is given besides the data.
#[derive(Clone, Copy)]
pub struct Job<'a, F> {
    /// The class sizes to reach.
    pub target: &'a Target<usize>,
    /// The distance, the index and the control.
    pub context: Context<'a, F>,
    /// The step's own seed.
    pub seed: Seed,
}

/// How a step measures distances and finds neighbours.
#[derive(Debug, Clone)]
pub struct Geometry<F> {
    /// How columns are scaled.
    pub scaling: Scaling,
    /// How they add up.
    pub metric: Metric,
    /// The index. It changes the speed, never the result.
    pub index: Arc<dyn NeighborIndex<F>>,
}

impl<F: Float> Default for Geometry<F> {
    /// Euclidean distances on unscaled columns, with the automatic index.
    fn default() -> Self {
        Self { scaling: Scaling::None, metric: Metric::Euclidean, index: Arc::new(Auto) }
    }
}

impl<F: Float> Geometry<F> {
    /// The space of rows that span `ranges`.
    pub fn space(&self, ranges: &Ranges) -> Space {
        Space::new(ranges, self.scaling, self.metric)
    }
}
