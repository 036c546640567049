use std::sync::Arc;

use odg_core::{Float, Metric, Part, Ranges, Result, Scaling, Seed, Space, part};
use odg_neighbors::{Auto, Context, NeighborIndex};

use crate::{Draft, Oversampler, Target};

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

    /// How the step runs on data larger than memory, or `None` if it cannot.
    fn streamed(&self) -> Option<Streamed<'_, F>> {
        None
    }
}

odg_core::kind!(Step, "step");

/// The two kinds of step that can run on [data larger than memory](crate::stream). There, this
/// takes the place of [`Step::apply`], so both must give the same rows.
#[non_exhaustive]
pub enum Streamed<'a, F> {
    /// The step runs this oversampler, whose footprint must not be everything.
    Oversample(&'a Oversampler<F>),
    /// The step cuts each class to its target, and keeps the rows with the lowest keys. The function
    /// gives each row a key of its own, from the step's seed and the row's number.
    BottomK(fn(Seed, u64) -> u64),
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

part! {
    /// How a step measures distances and finds neighbours.
    #[part("geometry")]
    pub struct Geometry<F> {
        /// How columns are scaled for distances.
        pub scaling: Scaling = Scaling::None,
        /// The distance.
        pub metric: Metric = Metric::Euclidean,
        /// How neighbours are found; it changes the speed, never the result.
        pub index: Arc<dyn NeighborIndex<F>> = Arc::new(Auto),
    }
}

impl<F: Float> Geometry<F> {
    /// The space of rows that span `ranges`.
    pub fn space(&self, ranges: &Ranges) -> Space {
        Space::new(ranges, self.scaling, self.metric)
    }
}
