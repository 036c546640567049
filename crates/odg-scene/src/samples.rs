use odg_cluster::{Clusterer, Dbscan};
use odg_core::{Control, Error, Float, Matrix, Metric, Result, RowId, Scaling, Seed, Space};
use odg_neighbors::{Auto, Context};

use crate::{AsRows, Classes, Population, Scene, members_by_class};

/// A copy of some labelled rows, on which a single part can run with no resampler around it.
#[derive(Debug)]
pub struct Samples<F> {
    values: Vec<F>,
    classes: Vec<u32>,
    /// The rows of each class, in the order of the sorted labels.
    members: Vec<Vec<RowId>>,
    space: Space,
    control: Control,
    /// What gives rows their clusters and roles, if a part asks; DBSCAN by default.
    pub clusterer: Box<dyn Clusterer<F>>,
    /// The seed of the parts' draws; 0 by default.
    pub seed: u64,
}

impl<F: Float> Samples<F> {
    /// Takes finite rows and their labels. Distances are Euclidean, on the columns as given.
    pub fn new<L: Ord + Clone>(rows: impl AsRows<F>, labels: &[L]) -> Result<Self> {
        let ((values, columns), numbers) = (rows.as_rows()?, Classes::of(labels).numbers);
        let matrix = Matrix::new(&values, columns)?;
        Error::check_length("labels", matrix.rows(), numbers.len())?;
        let members = members_by_class(&numbers);
        Ok(Self {
            space: Space::fit(matrix, Scaling::None, Metric::Euclidean)?,
            values: values.into_owned(),
            classes: numbers,
            members,
            control: Control::default(),
            clusterer: Box::new(Dbscan::default()),
            seed: 0,
        })
    }

    /// Sets the scaling and the metric.
    #[must_use]
    pub fn measured(self, scaling: Scaling, metric: Metric) -> Self {
        Self { space: Space::new(self.space.ranges(), scaling, metric), ..self }
    }

    /// The smallest class against all others.
    pub fn scene(&self) -> Result<Scene<'_, F>> {
        let smallest = (0..self.members.len()).min_by_key(|&class| self.members[class].len());
        self.scene_of(smallest.ok_or(Error::NoRows)?)
    }

    /// One class against all others. Its number is the rank of its label, from 0.
    pub fn scene_of(&self, class: usize) -> Result<Scene<'_, F>> {
        let unknown = || Error::parameter("class", format!("below {}", self.members.len()), class);
        let minority = self.members.get(class).ok_or_else(unknown)?;
        let rows = Matrix::new(&self.values, self.space.columns())?;
        let context = Context { space: &self.space, index: &Auto, control: &self.control };
        let population = Population::new(rows.into(), &self.classes, None, context)?;
        Scene::new(population, minority, &*self.clusterer, Seed(self.seed))
    }
}
