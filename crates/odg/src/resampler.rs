use std::fmt::Debug;
use std::sync::Arc;

use odg_core::{
    Catalogue, Control, Declared, Float, Footprint, Matrix, Metric, Part, Result, Scaling, Seed,
    Space, Spec, parallel,
};
use odg_neighbors::{Context, NeighborIndex};

use crate::{
    AsRows, Classes, Dataset, Draft, Effect, Geometry, Job, Patch, Resampled, Step, Target,
};

/// A chain of steps, ready to run. The same seed gives the same bits on any number of threads.
///
/// ```
/// use odg::steps::TomekLinks;
/// use odg::{Resampler, Target, methods};
///
/// let rows = ndarray::array![[0.0f32], [1.0], [2.0], [3.0], [8.0], [9.0]];
/// let chain = Resampler::new(methods::smote(1)?).then(TomekLinks::default());
/// let result = chain.resample_to(rows.view(), &['a', 'a', 'a', 'a', 'b', 'b'], &Target::counts([('b', 3)]))?;
/// assert_eq!(result.rows.dim(), (7, 1));
/// # Ok::<(), odg::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Resampler<F> {
    pub(crate) stages: Vec<Stage<F>>,
    seed: Seed,
    threads: usize,
    pub(crate) control: Control,
}

/// A step with the geometry that it runs in.
#[derive(Debug, Clone)]
pub(crate) struct Stage<F> {
    pub step: Arc<dyn Step<F>>,
    pub geometry: Geometry<F>,
}

/// The chain of no steps, which changes nothing.
impl<F> Default for Resampler<F> {
    fn default() -> Self {
        Self { stages: Vec::new(), seed: Seed(0), threads: 0, control: Control::default() }
    }
}

impl<F: Float> Resampler<F> {
    /// A chain of one step, with seed 0.
    pub fn new(step: impl Step<F> + 'static) -> Self {
        Self::default().then(step)
    }

    /// Builds the steps that a recipe states.
    pub(crate) fn build(steps: &[Spec], parts: &Catalogue) -> Result<Self> {
        let stage = |spec| {
            let step: Arc<dyn Step<F>> = parts.build_allowing(spec, &Geometry::<F>::params())?;
            Ok(Stage { geometry: step.geometry().configure(spec, parts)?, step })
        };
        Ok(Self { stages: steps.iter().map(stage).collect::<Result<_>>()?, ..Self::default() })
    }

    /// The steps as a recipe states them, each with the keys of its geometry.
    pub(crate) fn specs(&self) -> Vec<Spec> {
        let spec = |Stage { step, geometry }: &Stage<F>| {
            let params = geometry.spec().params.into_iter();
            params.fold(step.spec(), |spec, (key, value)| spec.with(&key, value))
        };
        self.stages.iter().map(spec).collect()
    }

    /// The steps of `other`, with this seed, pool and control.
    pub(crate) fn with_steps_of<G>(&self, other: Resampler<G>) -> Resampler<G> {
        Resampler { seed: self.seed, threads: self.threads, control: self.control.clone(), ..other }
    }

    /// Adds a step, which sees the rows as the earlier ones left them.
    pub fn then(mut self, step: impl Step<F> + 'static) -> Self {
        self.stages.push(Stage { geometry: step.geometry(), step: Arc::new(step) });
        self
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Seed(seed), ..self }
    }

    /// Runs on a pool of this many threads. With 0, the default, it runs on rayon's current pool.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets the handle that reports progress and cancels.
    pub fn control(self, control: Control) -> Self {
        Self { control, ..self }
    }

    /// Sets how columns are scaled for distances, in all steps so far.
    pub fn scaling(self, scaling: Scaling) -> Self {
        self.in_all_steps(|geometry| geometry.scaling = scaling)
    }

    /// Sets the metric in all steps so far.
    pub fn metric(self, metric: Metric) -> Self {
        self.in_all_steps(|geometry| geometry.metric = metric)
    }

    /// Sets the index in all steps so far.
    pub fn index(self, index: impl NeighborIndex<F> + 'static) -> Self {
        let index = Arc::new(index);
        self.in_all_steps(|geometry| geometry.index = index.clone())
    }

    /// The seed.
    pub fn current_seed(&self) -> Seed {
        self.seed
    }

    /// The handle that reports progress and cancels.
    pub fn current_control(&self) -> &Control {
        &self.control
    }

    /// The geometry of the first step.
    pub fn geometry(&self) -> Geometry<F> {
        self.stages.first().map_or_else(Geometry::default, |stage| stage.geometry.clone())
    }

    /// What each step does to class sizes.
    pub fn effects(&self) -> Vec<Effect> {
        self.stages.iter().map(|stage| stage.step.effect()).collect()
    }

    /// The majority rows that the steps can look at.
    pub fn footprint(&self) -> Footprint {
        let footprints = self.stages.iter().map(|stage| stage.step.footprint());
        footprints.fold(Footprint::NOTHING, Footprint::and)
    }

    /// Balances the classes. One-hot groups among the columns stay valid.
    pub fn resample<L: Ord + Clone + Debug + Send + Sync>(
        &self,
        rows: impl AsRows<F>,
        labels: &[L],
    ) -> Result<Resampled<F, L>> {
        self.resample_to(rows, labels, &Target::balanced())
    }

    /// Brings the classes to `target`.
    pub fn resample_to<L: Ord + Clone + Debug + Send + Sync>(
        &self,
        rows: impl AsRows<F>,
        labels: &[L],
        target: &Target<L>,
    ) -> Result<Resampled<F, L>> {
        let (values, columns) = rows.as_rows()?;
        self.on_own_threads(|| {
            let classes = Classes::of(labels);
            let names: Vec<String> =
                classes.labels.iter().map(|label| format!("{label:?}")).collect();
            let data = Dataset::new(Matrix::new(&values, columns)?, &classes.numbers)?;
            let data = data.with_names(&names).with_one_hot_groups();
            Resampled::new(self.run(&data, &target.numbered(&classes.labels)?)?, &data, labels)
        })
    }

    /// The changes that bring `data` to `target`, without a copy of the rows that stay.
    pub fn apply(&self, data: &Dataset<'_, F>, target: &Target<usize>) -> Result<Patch<F>> {
        self.on_own_threads(|| self.run(data, target))
    }

    fn run(&self, data: &Dataset<'_, F>, target: &Target<usize>) -> Result<Patch<F>> {
        target.check(&data.sizes, &data.names, &self.effects())?;
        let mut draft = Draft::new(data);
        for (position, stage) in self.stages.iter().enumerate() {
            self.control.check()?;
            (draft.step, draft.seed) = (position, self.step_seed(position));
            let space = stage.geometry.space(&data.ranges);
            let (context, seed) = (self.context(position, &space), draft.seed);
            stage.step.apply(&mut draft, &Job { target, context, seed })?;
        }
        draft.finish(&self.control)
    }

    pub(crate) fn context<'a>(&'a self, position: usize, space: &'a Space) -> Context<'a, F> {
        Context { space, index: &*self.stages[position].geometry.index, control: &self.control }
    }

    pub(crate) fn step_seed(&self, position: usize) -> Seed {
        self.seed.child(position as u64)
    }

    fn on_own_threads<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        match self.threads {
            0 => work(),
            threads => parallel::pool(threads)?.install(work),
        }
    }

    fn in_all_steps(mut self, change: impl Fn(&mut Geometry<F>)) -> Self {
        self.stages.iter_mut().for_each(|stage| change(&mut stage.geometry));
        self
    }
}

impl<F: Float, S: Step<F> + 'static> From<S> for Resampler<F> {
    fn from(step: S) -> Self {
        Self::new(step)
    }
}
