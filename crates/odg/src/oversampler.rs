use std::sync::Arc;

use odg_allocate::AllocationPolicy;
use odg_clean::{Leave, MajorityCleaner};
use odg_cluster::{Clusterer, Dbscan};
use odg_core::{Float, Footprint, Metric, Part, Points, Result, Scaling, Spec};
use odg_generate::SampleGenerator;
use odg_neighbors::{CachedIndex, NeighborIndex};
use odg_scene::Scene;

use crate::stream::Streamed;
use crate::{Draft, Effect, Geometry, Job, Scheme, Step, View};

/// An oversampling method: a value that holds parts. Any parts fit together.
///
/// ```
/// use odg::allocate::Evenly;
/// use odg::clean::Push;
/// use odg::generate::{Among, Segment};
/// use odg::{Oversampler, Reach, Scaling};
///
/// let cleaned_smote: Oversampler<f64> = Oversampler::new(Evenly, Segment::new(5, Among::Minority)?)
///     .cleaner(Push::new(Reach::neighbor(5)?))
///     .scaling(Scaling::MinMax);
/// # Ok::<(), odg::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Oversampler<F> {
    clusterer: Arc<dyn Clusterer<F>>,
    names_clusterer: bool,
    pub(crate) policy: Arc<dyn AllocationPolicy<F>>,
    pub(crate) generator: Arc<dyn SampleGenerator<F>>,
    pub(crate) cleaner: Arc<dyn MajorityCleaner<F>>,
    pub(crate) scheme: Scheme,
    geometry: Geometry<F>,
}

impl<F: Float> Oversampler<F> {
    /// An oversampler with no cleaner, [`Scheme::Original`] and the default [`Geometry`]. If a part
    /// asks for clusters and no clusterer is set, the default [`Dbscan`] supplies them.
    pub fn new(
        policy: impl AllocationPolicy<F> + 'static,
        generator: impl SampleGenerator<F> + 'static,
    ) -> Self {
        Self {
            clusterer: Arc::new(Dbscan::default()),
            names_clusterer: false,
            policy: Arc::new(policy),
            generator: Arc::new(generator),
            cleaner: Arc::new(Leave),
            scheme: Scheme::Original,
            geometry: Geometry::default(),
        }
    }

    /// Sets the clusterer.
    #[must_use]
    pub fn clusterer(self, clusterer: impl Clusterer<F> + 'static) -> Self {
        Self { clusterer: Arc::new(clusterer), names_clusterer: true, ..self }
    }

    /// Sets the policy.
    #[must_use]
    pub fn policy(self, policy: impl AllocationPolicy<F> + 'static) -> Self {
        Self { policy: Arc::new(policy), ..self }
    }

    /// Sets the generator.
    #[must_use]
    pub fn generator(self, generator: impl SampleGenerator<F> + 'static) -> Self {
        Self { generator: Arc::new(generator), ..self }
    }

    /// Sets the cleaner.
    #[must_use]
    pub fn cleaner(self, cleaner: impl MajorityCleaner<F> + 'static) -> Self {
        Self { cleaner: Arc::new(cleaner), ..self }
    }

    /// Sets the index.
    #[must_use]
    pub fn index(mut self, index: impl NeighborIndex<F> + 'static) -> Self {
        self.geometry.index = Arc::new(index);
        self
    }

    /// Sets who each class is set against when there are more than two.
    #[must_use]
    pub fn scheme(self, scheme: Scheme) -> Self {
        Self { scheme, ..self }
    }

    /// Sets how columns are scaled for distances.
    #[must_use]
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.geometry.scaling = scaling;
        self
    }

    /// Sets the metric.
    #[must_use]
    pub fn metric(mut self, metric: Metric) -> Self {
        self.geometry.metric = metric;
        self
    }

    pub(crate) fn scene<'a>(
        &'a self,
        everyone: &Arc<CachedIndex<'a, F>>,
        view: View<'a, F>,
        class: usize,
        shared: Option<&'a dyn Clusterer<F>>,
        job: &Job<'_, F>,
    ) -> Result<Scene<'a, F>> {
        let seed = job.seed.child(class as u64);
        let scene = Scene::new(
            everyone.clone(),
            view.classes,
            &view.members[class],
            shared.unwrap_or(&*self.clusterer),
            seed,
        )?;
        Ok(scene.expecting(self.generator.depth()))
    }
}

impl<F: Float> Part for Oversampler<F> {
    fn spec(&self) -> Spec {
        Spec::new("oversample")
            .with("clusterer", self.names_clusterer.then(|| self.clusterer.spec()))
            .with("policy", self.policy.spec())
            .with("generator", self.generator.spec())
            .with("cleaner", self.cleaner.spec())
            .with("scheme", self.scheme)
    }

    fn footprint(&self) -> Footprint {
        // Roles decide which rows are searched for, so they must not depend on the majority.
        let clusterer = self.clusterer.footprint();
        let clusterer =
            if clusterer == Footprint::NOTHING { clusterer } else { Footprint::EVERYTHING };
        clusterer
            .and(self.policy.footprint())
            .and(self.generator.footprint())
            .and(self.cleaner.footprint())
    }
}

impl<F: Float> Step<F> for Oversampler<F> {
    fn effect(&self) -> Effect {
        Effect::Grows
    }

    fn apply(&self, draft: &mut Draft<'_, F>, job: &Job<'_, F>) -> Result<()> {
        let sizes = draft.sizes().to_vec();
        let budgets = job.target.additions(&sizes);
        let total = budgets.iter().copied().fold(0, usize::saturating_add);
        draft.reserve(total)?;
        let advance = job.context.control.stage("drawing", total);

        for turn in self.scheme.turns(&sizes, &budgets) {
            let rows = turn.iter().map(|&class| budgets[class]).sum();
            let outcomes = draft.append(rows, |view, mut values, mut new| {
                let field = turn
                    .first()
                    .and_then(|&class| self.scheme.field(view, &sizes, class, job.seed));
                let field = field
                    .as_ref()
                    .map_or(Ok(view.points), |ids| Points::select(view.points.matrix(), ids))?;
                let share =
                    |_| self.clusterer.shared(field, job.context, job.seed.named("cluster"));
                let shared = turn.first().map_or(Ok(None), share)?;
                let everyone = Arc::new(CachedIndex::new(field, job.context));
                let run = |&class: &usize| {
                    let (scene, budget) = (
                        self.scene(&everyone, view, class, shared.as_deref(), job)?,
                        budgets[class],
                    );
                    let (round, outcome) = self.round(&scene, class as u32, budget)?;
                    let values =
                        values.split_off_mut(..budget * field.columns()).unwrap_or_default();
                    round.draw_all(
                        values,
                        new.split_off_mut(..budget).unwrap_or_default(),
                        &advance,
                    )?;
                    Ok(outcome)
                };
                turn.iter().map(run).collect::<Result<Vec<_>>>()
            })?;
            outcomes.into_iter().try_for_each(|outcome| outcome.record(draft))?;
        }
        Ok(())
    }

    fn geometry(&self) -> Geometry<F> {
        self.geometry.clone()
    }

    fn streamed(&self) -> Option<Streamed<'_, F>> {
        (!self.footprint().everything).then_some(Streamed::Oversample(self))
    }
}
