use std::sync::Arc;

use odg_allocate::{AllocationPolicy, Evenly};
use odg_clean::{Leave, MajorityCleaner};
use odg_cluster::{Clusterer, Dbscan};
use odg_core::{Float, Footprint, Metric, Points, Result, RowId, Scaling, Seed, part};
use odg_generate::{SampleGenerator, Segment};
use odg_neighbors::NeighborIndex;
use odg_scene::{Population, Scene};

use crate::clearance::Clearance;
use crate::{Draft, Effect, Geometry, Job, Scheme, Step, Streamed};

part! {
    /// Adds rows, by the parts that it holds.
    ///
    /// Any parts fit together. The default is SMOTE.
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
    #[part("oversample", footprint = Self::combined_footprint)]
    pub struct Oversampler<F> {
        /// What gives rows their clusters and roles; auto is dbscan, if a part needs it.
        clusterer: Option<Arc<dyn Clusterer<F>>> = None,
        /// How many new rows each minority row seeds.
        pub(crate) policy: Arc<dyn AllocationPolicy<F>> = Arc::new(Evenly),
        /// How new rows are drawn.
        pub(crate) generator: Arc<dyn SampleGenerator<F>> = Arc::new(Segment::default()),
        /// What happens to majority rows near the minority.
        pub(crate) cleaner: Arc<dyn MajorityCleaner<F>> = Arc::new(Leave),
        /// Which rows each of many classes is set against.
        pub(crate) scheme: Scheme = Scheme::Original;
        geometry: Geometry<F>,
    }
}

impl<F: Float> Oversampler<F> {
    /// An oversampler with no cleaner, [`Scheme::Original`] and the default [`Geometry`]. If a part
    /// asks for clusters and no clusterer is set, the default [`Dbscan`] supplies them.
    pub fn new(
        policy: impl AllocationPolicy<F> + 'static,
        generator: impl SampleGenerator<F> + 'static,
    ) -> Self {
        Self::default().policy(policy).generator(generator)
    }

    /// Sets the clusterer.
    pub fn clusterer(self, clusterer: impl Clusterer<F> + 'static) -> Self {
        Self { clusterer: Some(Arc::new(clusterer)), ..self }
    }

    /// Sets the policy.
    pub fn policy(self, policy: impl AllocationPolicy<F> + 'static) -> Self {
        Self { policy: Arc::new(policy), ..self }
    }

    /// Sets the generator.
    pub fn generator(self, generator: impl SampleGenerator<F> + 'static) -> Self {
        Self { generator: Arc::new(generator), ..self }
    }

    /// Sets the cleaner.
    pub fn cleaner(self, cleaner: impl MajorityCleaner<F> + 'static) -> Self {
        Self { cleaner: Arc::new(cleaner), ..self }
    }

    /// Sets the index.
    pub fn index(mut self, index: impl NeighborIndex<F> + 'static) -> Self {
        self.geometry.index = Arc::new(index);
        self
    }

    /// Sets which rows each class treats as the majority when there are more than two classes.
    pub fn scheme(self, scheme: Scheme) -> Self {
        Self { scheme, ..self }
    }

    /// Sets how columns are scaled for distances.
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.geometry.scaling = scaling;
        self
    }

    /// Sets the metric.
    pub fn metric(mut self, metric: Metric) -> Self {
        self.geometry.metric = metric;
        self
    }

    pub(crate) fn scene<'a>(
        &'a self,
        population: &Arc<Population<'a, F>>,
        (class, members): (usize, &'a [RowId]),
        shared: Option<&'a dyn Clusterer<F>>,
        seed: Seed,
    ) -> Result<Scene<'a, F>> {
        let clusterer = shared.or(self.clusterer.as_deref()).unwrap_or(&Dbscan::DEFAULT);
        let scene = Scene::new(population.clone(), members, clusterer, seed.child(class as u64))?;
        Ok(scene.expecting(self.generator.depth(), self.combined_footprint()))
    }

    fn combined_footprint(&self) -> Footprint {
        // Roles decide which rows are searched for, so they must not depend on the majority.
        if self.clusterer.as_ref().is_some_and(|part| part.footprint() != Footprint::NOTHING) {
            return Footprint::EVERYTHING;
        }
        self.policy.footprint().and(self.generator.footprint()).and(self.cleaner.footprint())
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
        let mut clearance = Clearance::new();

        for turn in self.scheme.turns(&sizes, &budgets) {
            let rows = turn.iter().map(|&class| budgets[class]).sum();
            let outcomes = draft.append_valid(rows, |view, mut values, mut new| {
                let Some(&first) = turn.first() else { return Ok(Vec::new()) };
                let sampled = self.scheme.sampled_rows(view, &sizes, first, job.seed);
                if sampled.is_some() {
                    clearance.suspects = None;
                }
                let select = |ids| Points::select(view.points.matrix(), ids);
                let rows = sampled.as_deref().map_or(Ok(view.points), select)?;
                let shared = match &self.clusterer {
                    Some(own) => own.shared(rows, job.context, job.seed.named("cluster"))?,
                    None => None,
                };
                let population = Population::new(rows, view.classes, view.domain, job.context)?;
                let run = |&class: &usize| {
                    let (members, budget) = (&view.members[class][..], budgets[class]);
                    let scene =
                        self.scene(&population, (class, members), shared.as_deref(), job.seed)?;
                    let (round, outcome) = self.round(&scene, class as u32, budget)?;
                    let values =
                        values.split_off_mut(..budget * rows.columns()).unwrap_or_default();
                    let new = new.split_off_mut(..budget).unwrap_or_default();
                    round.draw_all(0, values, new, &advance).map(|()| outcome)
                };
                turn.iter().map(run).collect::<Result<Vec<_>>>()
            })?;
            outcomes.into_iter().try_for_each(|outcome| outcome.record(draft, &mut clearance))?;
        }
        clearance.close(draft, job.context, job.seed)
    }

    fn geometry(&self) -> Geometry<F> {
        self.geometry.clone()
    }

    fn streamed(&self) -> Option<Streamed<'_, F>> {
        Some(Streamed::Oversample(self))
    }
}
