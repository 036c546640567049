use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock};

use odg_cluster::{Clusterer, Clustering, Role};
use odg_core::parallel::{cached, lock};
use odg_core::{
    Attribute, Domain, Error, Fallback, Float, Footprint, Matrix, Notes, Points, Result, RowId,
    Seed, Space,
};
use odg_neighbors::{CachedIndex, Context, Hit, Lists, Searcher};

use crate::{Population, Reach, Spheres};

/// One minority class against the majority, which is all other classes together.
///
/// Minority rows are named by their position in [`Self::minority`]. Any row's id in the matrix
/// comes from [`Points::id`].
pub struct Scene<'a, F> {
    population: Arc<Population<'a, F>>,
    class: u32,
    minority: CachedIndex<'a, F>,
    clusterer: &'a dyn Clusterer<F>,
    seed: Seed,
    footprint: Footprint,
    majority: OnceLock<Vec<RowId>>,
    clustering: OnceLock<Clustering>,
    borders: Memo<usize, Vec<BorderRow>>,
    spheres: Memo<Reach, Spheres>,
    notes: Mutex<Notes>,
}

type Memo<K, V> = Mutex<Vec<(K, Arc<V>)>>;

/// A border row that is no outlier: at least one of its nearest rows is of its own class.
#[derive(Debug, Clone, PartialEq)]
pub struct BorderRow {
    /// Its position in the minority.
    pub row: usize,
    /// The distance to the furthest of its nearest rows.
    pub radius: f64,
    /// The majority rows among its nearest rows, by id.
    pub majority: Vec<Hit>,
}

impl<'a, F: Float> Scene<'a, F> {
    /// Sets the rows `minority`, which are all of one class, against the rest of `population`.
    /// [`Samples`](crate::Samples) does this from rows and labels.
    pub fn new(
        population: Arc<Population<'a, F>>,
        minority: &'a [RowId],
        clusterer: &'a dyn Clusterer<F>,
        seed: Seed,
    ) -> Result<Self> {
        let points = Points::select(population.rows.points().matrix(), minority)?;
        Ok(Self {
            class: population.classes[*minority.first().ok_or(Error::NoRows)? as usize],
            minority: CachedIndex::new(points, population.rows.context()),
            population,
            clusterer,
            seed,
            footprint: Footprint::EVERYTHING,
            majority: OnceLock::new(),
            clustering: OnceLock::new(),
            borders: Memo::default(),
            spheres: Memo::default(),
            notes: Mutex::default(),
        })
    }

    /// Says what the parts will ask for. The first search of the minority then finds `k` neighbours,
    /// and with a `footprint` of nothing it is an error to look at the majority.
    #[must_use]
    pub fn expecting(self, k: usize, footprint: Footprint) -> Self {
        Self { minority: self.minority.expecting(k), footprint, ..self }
    }

    fn check_footprint(&self) -> Result<()> {
        let problem = "it declares `Footprint::NOTHING`, but looks at the majority";
        if self.footprint == Footprint::NOTHING {
            Err(Error::part("a part", problem))
        } else {
            Ok(())
        }
    }

    /// The minority rows; there is at least one.
    pub fn minority(&self) -> Points<'a, F> {
        self.minority.points()
    }

    /// The minority and the majority together.
    pub fn all_rows(&self) -> Points<'a, F> {
        self.population.rows.points()
    }

    /// The rows of the other classes.
    pub fn majority(&self) -> Result<Points<'_, F>> {
        self.check_footprint()?;
        let all_rows = self.all_rows();
        let ids = (0..all_rows.len()).map(|position| all_rows.id(position));
        let ids = cached(&self.majority, || Ok(ids.filter(|&id| self.is_majority(id)).collect()))?;
        Points::select(self.matrix(), ids)
    }

    /// Whether the row with this id is of another class.
    pub fn is_majority(&self, id: RowId) -> bool {
        self.classes().get(id as usize).is_some_and(|&class| class != self.class)
    }

    /// The class number of every id.
    pub fn classes(&self) -> &'a [u32] {
        self.population.classes
    }

    /// What a row may be, unless any finite row is valid.
    pub fn domain(&self) -> Option<&'a dyn Domain<F>> {
        self.population.domain
    }

    /// Which columns belong together, and which are categories.
    pub fn attributes(&self) -> &[Attribute] {
        &self.population.attributes
    }

    /// The value of type `T` that all scenes of this population share, computed on first use.
    pub fn shared<T: Any + Send + Sync>(
        &self,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let shared = &self.population.shared;
        if let Some(value) = lock(shared).iter().find_map(|value| value.clone().downcast().ok()) {
            return Ok(value);
        }
        let value = Arc::new(compute()?);
        lock(shared).push(value.clone());
        Ok(value)
    }

    /// The matrix that ids refer to.
    pub fn matrix(&self) -> Matrix<'a, F> {
        self.all_rows().matrix()
    }

    /// The distance.
    pub fn space(&self) -> &'a Space {
        self.context().space
    }

    /// What a part needs to run a search of its own.
    pub fn context(&self) -> Context<'a, F> {
        self.minority.context()
    }

    /// This round's seed for one purpose.
    pub fn seed(&self, purpose: &str) -> Seed {
        self.seed.named(purpose)
    }

    /// The minority's clusters and roles.
    pub fn clustering(&self) -> Result<&Clustering> {
        cached(&self.clustering, || {
            let majority = match self.clusterer.footprint() == Footprint::NOTHING {
                true => Points::select(self.matrix(), &[])?,
                false => self.majority()?,
            };
            let clustering =
                self.clusterer.cluster(&self.minority, majority, self.seed("cluster"))?;
            Error::check_length("clustered rows", self.minority().len(), clustering.roles().len())?;
            lock(&self.notes).extend(&clustering.notes);
            Ok(clustering)
        })
    }

    /// Each minority row's `k` nearest other minority rows, by position in the minority.
    pub fn neighbors(&self, k: usize) -> Result<Lists> {
        self.note_if_lowered(k, self.minority().len());
        self.minority.neighbors(k)
    }

    /// The lists of [`Self::neighbors`] for the minority rows `rows` alone.
    pub fn neighbors_of(&self, rows: &[usize], k: usize) -> Result<Lists> {
        self.note_if_lowered(k, self.minority().len());
        self.minority.neighbors_of(rows, k)
    }

    /// For each of the minority rows `rows`, its `k` nearest other rows of any class, by position
    /// in [`Self::all_rows`].
    pub fn neighbors_in_all(&self, rows: &[usize], k: usize) -> Result<Lists> {
        self.search_all(rows, k, |searcher, queries| searcher.nearest_others(queries, k))
    }

    fn search_all(
        &self,
        rows: &[usize],
        k: usize,
        search: impl FnOnce(&dyn Searcher<F>, Points<'_, F>) -> Result<Lists>,
    ) -> Result<Lists> {
        self.check_footprint()?;
        self.note_if_lowered(k, self.all_rows().len());
        let ids = self.minority().checked_ids(rows)?;
        search(self.population.rows.searcher()?, Points::select(self.matrix(), &ids)?)
    }

    /// For each of the minority rows `rows`, the distance to the nearest other one, or infinity.
    pub fn same_class_distances(&self, rows: &[usize]) -> Result<Vec<f64>> {
        let nearest = |hits: &[Hit]| hits.first().map_or(f64::INFINITY, |hit| hit.distance);
        Ok(self.minority.neighbors_of(rows, 1)?.iter().map(nearest).collect())
    }

    /// Like [`Self::neighbors_in_all`], but if more than `k` majority rows are nearer to a row than its
    /// own class, any `k` of them may be returned. That ends most searches of a rare class early.
    fn neighbors_to_count(&self, rows: &[usize], k: usize) -> Result<Lists> {
        if self.all_rows().len() / self.minority().len() < k {
            return self.neighbors_in_all(rows, k);
        }
        let enough = self.same_class_distances(rows)?;
        self.search_all(rows, k, |searcher, queries| searcher.near_enough(queries, k, &enough))
    }

    /// For each minority row, the share of majority rows among its `k` nearest other rows.
    #[doc(alias = "majority_fraction")]
    pub fn opposition(&self, k: usize) -> Result<Vec<f64>> {
        let lists = self.neighbors_to_count(&Vec::from_iter(0..self.minority().len()), k)?;
        let share = |hits: &[Hit]| self.majority_in(hits).count() as f64 / hits.len().max(1) as f64;
        Ok(lists.iter().map(share).collect())
    }

    /// The border rows that are no outliers among their `k` nearest rows.
    pub fn border(&self, k: usize) -> Result<Arc<Vec<BorderRow>>> {
        remember(&self.borders, k, || {
            let rows = self.clustering()?.rows_with(Role::Border);
            if rows.is_empty() {
                return Ok(Vec::new());
            }
            let lists = self.neighbors_to_count(&rows, k)?;
            let border = rows.iter().zip(lists.iter()).filter_map(|(&row, hits)| {
                let (radius, majority) =
                    (hits.last()?.distance, Vec::from_iter(self.majority_in(hits)));
                (majority.len() < hits.len()).then_some(BorderRow { row, radius, majority })
            });
            Ok(border.collect())
        })
    }

    /// The spheres around minority rows, and the majority rows inside them.
    pub fn spheres(&self, reach: Reach) -> Result<Arc<Spheres>> {
        remember(&self.spheres, reach, || reach.spheres(self))
    }

    /// Records a value that a part took from the data.
    pub fn choose(&self, name: &'static str, value: f64) {
        lock(&self.notes).choose(name, value);
    }

    /// Records a fallback that a part took.
    pub fn fall_back(&self, fallback: Fallback) {
        lock(&self.notes).fall_back(fallback);
    }

    /// Records that `k` was lowered, if there are too few `rows` for each to have `k` others.
    pub fn note_if_lowered(&self, k: usize, rows: usize) {
        if (2..=k).contains(&rows) {
            self.fall_back(Fallback::LoweredK { from: k, to: rows - 1 });
        }
    }

    /// The fallbacks and chosen values so far.
    pub fn notes(&self) -> Notes {
        lock(&self.notes).clone()
    }

    /// The clustering, if a part has asked for it.
    pub fn clustering_used(&self) -> Option<&Clustering> {
        self.clustering.get()
    }

    /// The spheres that parts have asked for.
    pub fn spheres_used(&self) -> Vec<Arc<Spheres>> {
        lock(&self.spheres).iter().map(|(_, spheres)| spheres.clone()).collect()
    }

    fn majority_in(&self, hits: &[Hit]) -> impl Iterator<Item = Hit> {
        let by_id =
            hits.iter().map(|hit| Hit { row: self.all_rows().id(hit.row as usize), ..*hit });
        by_id.filter(|hit| self.is_majority(hit.row))
    }
}

fn remember<K: PartialEq, V>(
    memo: &Memo<K, V>,
    key: K,
    compute: impl FnOnce() -> Result<V>,
) -> Result<Arc<V>> {
    if let Some((_, value)) = lock(memo).iter().find(|(known, _)| *known == key) {
        return Ok(value.clone());
    }
    let value = Arc::new(compute()?);
    lock(memo).push((key, value.clone()));
    Ok(value)
}
