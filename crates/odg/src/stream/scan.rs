use std::sync::Arc;

use odg_cluster::Role;
use odg_core::parallel::Flags;
use odg_core::{Error, Float, Footprint, Part, Points, Ranges, Result, RowId, Space};
use odg_neighbors::{CachedIndex, Searcher};
use odg_scene::Spheres;

use super::held::Rows;
use super::{Candidates, Chunk, ClassStatistics, Streamed};
use crate::steps::random_key;
use crate::{Dataset, Draft, Job, Resampler, Target};

/// A finished statistics and a method: all that is needed to summarise any chunk.
#[derive(Debug, Clone)]
pub struct CandidateScan<F> {
    pub(super) resampler: Resampler<F>,
    target: Target<usize>,
    pub(super) sizes: Vec<usize>,
    pub(super) names: Vec<String>,
    ranges: Ranges,
    space: Space,
    /// The rows to add to each class, and to keep of each.
    pub(super) budgets: Vec<usize>,
    pub(super) kept: Vec<usize>,
    /// The rows of the classes that grow.
    pub(super) minority: Rows<F>,
    /// The minority rows whose surroundings matter.
    queries: Vec<RowId>,
    /// Each query's distance from the rest of its class, if parts count the majority rows around it.
    same_class_distances: Vec<f64>,
    footprint: Footprint,
    max_rows: usize,
}

/// A sphere measured against some of the majority is larger than the true one, up to rounding.
const ROUNDING: f64 = 1.0 + 1e-9;
/// The bound of a query to which no further row can matter.
const SETTLED: f64 = -1.0;
/// Each search lays out all queries anew, so rows wait until there are this many for each.
const ROWS_PER_QUERY: usize = 4;

impl<F: Float> CandidateScan<F> {
    /// Fixes the budgets. It refuses a minority that was too large for the statistics to hold.
    pub fn new(
        mut statistics: ClassStatistics<F>,
        resampler: Resampler<F>,
        target: Target<usize>,
    ) -> Result<Self> {
        let sizes = statistics.sizes.clone();
        let name = |class: usize| {
            statistics.names.get(class).cloned().unwrap_or_else(|| class.to_string())
        };
        let names: Vec<String> = (0..sizes.len()).map(name).collect();
        target.check(&sizes, &names, &resampler.effects())?;
        resampler.check_streamable_on(&sizes, &target)?;
        let (budgets, kept, footprint) = match resampler.streamed()? {
            Streamed::Oversample(method) => {
                (target.additions(&sizes), sizes.clone(), method.footprint())
            }
            Streamed::BottomK => (vec![0; sizes.len()], target.kept(&sizes), Footprint::NOTHING),
        };
        statistics.held.keep(|held, row| budgets[held.classes[row] as usize] > 0);
        let is_lost = |class: usize| budgets[class] > 0 && !statistics.holds(class);
        if (0..sizes.len()).any(is_lost) || statistics.held.len() > statistics.max_rows {
            return Err(statistics.too_large());
        }
        let (ranges, max_rows) = (statistics.ranges(), statistics.max_rows);
        let (space, minority) = (resampler.stages[0].geometry.space(&ranges), statistics.held);
        let mut scan = Self {
            resampler,
            target,
            sizes,
            names,
            ranges,
            space,
            budgets,
            kept,
            minority,
            queries: Vec::new(),
            same_class_distances: Vec::new(),
            footprint,
            max_rows,
        };
        (scan.queries, scan.same_class_distances) = scan.find_queries()?;
        Ok(scan)
    }

    /// Whether the second pass has anything to find. If not, [`Self::start`] is the whole candidates.
    pub fn needs_pass(&self) -> bool {
        !self.queries.is_empty() || self.kept != self.sizes
    }

    /// The candidates of no chunk.
    pub fn start(&self) -> Candidates<F> {
        let (none, keys) = (Rows::new(self.minority.columns), vec![Vec::new(); self.sizes.len()]);
        Candidates { near: none.clone(), waiting: none, thinned: 0, bounds: Vec::new(), keys }
    }

    /// Adds what matters of `chunk` to `candidates`.
    pub fn add(&self, candidates: &mut Candidates<F>, chunk: &Chunk<'_, F>) -> Result<()> {
        self.check(candidates)?;
        Error::check_length("columns", self.minority.columns, chunk.rows.columns())?;
        let (mut majority, seed) = (Vec::new(), self.job().seed);
        for (row, class) in chunk.classes.iter().map(|&class| class as usize).enumerate() {
            if class >= self.sizes.len() {
                return Err(Error::Unsupported(format!(
                    "class {class} was not there in the first pass"
                )));
            } else if self.kept[class] < self.sizes[class] {
                candidates.keys[class].push(random_key(seed, chunk.first_row + row as u64));
            } else if self.budgets[class] == 0 && !self.queries.is_empty() {
                majority.push(row);
            }
        }
        Points::from(chunk.rows).check_values().map_err(|error| chunk.locate(error))?;
        candidates.waiting.take(chunk, majority);
        self.thin_if_grown(candidates)
    }

    /// Adds the candidates of other chunks to `candidates`.
    pub fn merge(&self, candidates: &mut Candidates<F>, other: &Candidates<F>) -> Result<()> {
        self.check(candidates).and(self.check(other))?;
        candidates.near.append(&other.near)?;
        candidates.waiting.append(&other.waiting)?;
        candidates.keys.iter_mut().zip(&other.keys).for_each(|(own, other)| own.extend(other));
        self.thin_if_grown(candidates)
    }

    /// Drops all that `candidates` no longer needs, as is worth doing before sending it elsewhere.
    pub fn thin(&self, candidates: &mut Candidates<F>) -> Result<()> {
        self.check(candidates)?;
        candidates
            .keys
            .iter_mut()
            .zip(&self.kept)
            .for_each(|(keys, &kept)| keep_lowest(keys, kept));
        self.admit(candidates)?;
        if candidates.rows() == 0 {
            return Ok(());
        }
        // Ties go to the earlier row, so the rows must be in the order of the input.
        candidates.near.keep(|_, _| true);
        let (context, queries, near) = (
            self.job().context,
            Points::select(self.minority.matrix()?, &self.queries)?,
            candidates.near.matrix()?.into(),
        );
        let searcher = context.searcher(near)?;
        let mut bounds = vec![SETTLED; queries.len()];
        let flags = Flags::new(near.len());
        if self.footprint.energy > 0.0 {
            let radii = Spheres::by_energy(queries, near, context, self.footprint.energy)?.radii;
            bounds = radii.into_iter().flatten().map(|radius| radius * ROUNDING).collect();
            self.flag_within(&*searcher, &bounds, &flags)?;
        }
        let Footprint { nearest, opposition, border, .. } = self.footprint;
        let (counted, k) = (opposition.max(border), opposition.max(border).max(nearest));
        let lists = searcher.nearest(queries, k)?;
        for (query, (bound, hits)) in bounds.iter_mut().zip(lists.iter()).enumerate() {
            let reach = |k: usize| match k {
                0 => SETTLED,
                _ => hits.get(k - 1).map_or(f64::INFINITY, |hit| hit.distance),
            };
            // No later row can change the count around a query that has only majority rows there.
            let is_enclosed =
                self.same_class_distances.get(query).is_some_and(|&alone| reach(counted) < alone);
            *bound = bound.max(reach(if is_enclosed { nearest } else { k }));
            hits.iter().for_each(|hit| flags.set(hit.row as usize));
        }
        drop(searcher);
        candidates.near.keep(|_, row| flags.is_set(row));
        (candidates.thinned, candidates.bounds) = (candidates.rows(), bounds);
        if candidates.rows() > self.max_rows.saturating_mul(k.max(4)) {
            let problem =
                "too many majority rows lie inside the minority's spheres to fit in memory";
            return Err(Error::Unsupported(problem.to_owned()));
        }
        Ok(())
    }

    pub(super) fn job(&self) -> Job<'_, F> {
        self.resampler.job(0, &self.space, &self.target)
    }

    /// `rows` as a data set with the sizes and ranges of the whole input.
    pub(super) fn dataset<'a>(&self, rows: &'a Rows<F>) -> Result<Dataset<'a, F>> {
        let (ranges, sizes, names) = (self.ranges.clone(), self.sizes.clone(), self.names.clone());
        Ok(Dataset { matrix: rows.matrix()?, classes: &rows.classes, ranges, sizes, names })
    }

    fn find_queries(&self) -> Result<(Vec<RowId>, Vec<f64>)> {
        let (mut queries, mut same_class_distances) = (Vec::new(), Vec::new());
        let Footprint { nearest, opposition, border, energy, .. } = self.footprint;
        let method = match self.resampler.streamed()? {
            Streamed::Oversample(method) if self.footprint != Footprint::NOTHING => method,
            _ => return Ok((queries, same_class_distances)),
        };
        let (data, job) = (self.dataset(&self.minority)?, self.job());
        let mut draft = Draft::new(&data);
        let view = draft.view()?;
        let everyone = Arc::new(CachedIndex::new(view.points, job.context));
        for class in self.growing() {
            let scene = method.scene(&everyone, view, class, None, &job)?;
            let rows = match nearest > 0 || opposition > 0 || energy > 0.0 {
                true => Vec::from_iter(0..scene.minority().len()),
                false => scene.clustering()?.rows_with(Role::Border),
            };
            if opposition.max(border) > nearest {
                same_class_distances.extend(scene.same_class_distances(&rows)?);
            }
            queries.extend(scene.minority().ids(rows));
        }
        Ok((queries, same_class_distances))
    }

    fn growing(&self) -> impl Iterator<Item = usize> {
        (0..self.sizes.len()).filter(|&class| self.budgets[class] > 0)
    }

    /// Flags each indexed row that is within some query's bound.
    fn flag_within(&self, searcher: &dyn Searcher<F>, bounds: &[f64], flags: &Flags) -> Result<()> {
        let open = self.queries.iter().zip(bounds).filter(|(_, bound)| **bound != SETTLED);
        let (ids, bounds): (Vec<RowId>, Vec<f64>) = open.unzip();
        searcher.visit_within(Points::select(self.minority.matrix()?, &ids)?, &bounds, &|_, hit| {
            flags.set(hit.row as usize)
        })
    }

    /// Keeps those of the waiting rows that are within the bounds so far.
    fn admit(&self, Candidates { near, waiting, bounds, .. }: &mut Candidates<F>) -> Result<()> {
        if !bounds.is_empty() {
            let flags = Flags::new(waiting.len());
            let searcher = self.job().context.searcher(waiting.matrix()?.into())?;
            self.flag_within(&*searcher, bounds, &flags)?;
            drop(searcher);
            waiting.keep(|_, row| flags.is_set(row));
        }
        near.append(&std::mem::replace(waiting, Rows::new(near.columns)))
    }

    /// Thinning only after the candidates has doubled keeps its cost in proportion to the input.
    fn thin_if_grown(&self, candidates: &mut Candidates<F>) -> Result<()> {
        if candidates.waiting.len() > ROWS_PER_QUERY * self.queries.len() {
            self.admit(candidates)?;
        }
        let mut keys = candidates.keys.iter().zip(&self.kept);
        let has_doubled = candidates.near.len() > 2 * candidates.thinned
            || keys.any(|(held, kept)| held.len() > 2 * kept);
        if has_doubled { self.thin(candidates) } else { Ok(()) }
    }

    fn check(&self, candidates: &Candidates<F>) -> Result<()> {
        Error::check_length("classes in the candidates", self.sizes.len(), candidates.keys.len())?;
        [&candidates.near, &candidates.waiting].into_iter().try_for_each(|held| {
            Error::check_length("columns in the candidates", self.minority.columns, held.columns)
        })
    }
}

fn keep_lowest(keys: &mut Vec<u64>, count: usize) {
    if keys.len() > count {
        keys.select_nth_unstable(count);
        keys.truncate(count);
    }
}
