use std::sync::Arc;

use odg_cluster::Role;
use odg_core::parallel::Flags;
use odg_core::{Attribute, Domain, Error, Float, Footprint, Part, Points, Result, RowId};
use odg_neighbors::Searcher;
use odg_scene::Spheres;

use super::held::Rows;
use super::subset::Subset;
use super::{Candidates, Chunk, ClassStatistics};
use crate::{Resampler, Streamed, Target};

/// The second pass. It knows the minority and the method, and picks from any chunk the majority
/// rows that may affect the result.
#[derive(Debug, Clone)]
pub struct CandidateScan<F> {
    pub(super) sizes: Vec<usize>,
    pub(super) names: Vec<String>,
    /// The rows to add to each class, and to keep of each.
    pub(super) budgets: Vec<usize>,
    pub(super) kept: Vec<usize>,
    /// The rows of the classes that grow.
    pub(super) minority: Subset<F>,
    /// The minority rows whose majority neighbours must be found.
    queries: Vec<RowId>,
    /// For each query, the distance to the nearest row of its class, if parts count the majority
    /// rows around it.
    same_class_distances: Vec<f64>,
    footprint: Footprint,
    max_rows: usize,
}

/// A safety factor for rounding on radii, which are otherwise upper bounds on the final ones.
const ROUNDING: f64 = 1.0 + 1e-9;
/// The bound of a query to which no further row can matter.
const SETTLED: f64 = -1.0;
/// A search has a set-up cost per query, so rows are buffered until there are this many per query.
const ROWS_PER_QUERY: usize = 4;

impl<F: Float> CandidateScan<F> {
    /// Computes each class's budget. Fails if the minority was too large to hold in memory.
    pub fn new(
        mut statistics: ClassStatistics<F>,
        resampler: Resampler<F>,
        target: Target<usize>,
    ) -> Result<Self> {
        statistics.check()?;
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
            Streamed::BottomK(_) => (vec![0; sizes.len()], target.kept(&sizes), Footprint::NOTHING),
        };
        statistics.held.keep(|held, row| budgets[held.classes[row] as usize] > 0);
        let is_lost = |class: usize| budgets[class] > 0 && !statistics.holds(class);
        if (0..sizes.len()).any(is_lost) || statistics.held.len() > statistics.max_rows {
            return Err(statistics.too_large());
        }
        let (space, max_rows) =
            (resampler.stages[0].geometry.space(&statistics.ranges()), statistics.max_rows);
        let minority = Subset::new(statistics.held, resampler, space, None);
        let (queries, same_class_distances) = find_queries(&minority, &budgets, footprint)?;
        Ok(Self {
            sizes,
            names,
            budgets,
            kept,
            minority,
            queries,
            same_class_distances,
            footprint,
            max_rows,
        })
    }

    /// Says what a row may be, as [`Dataset::with_domain`](crate::Dataset::with_domain) does.
    pub fn with_domain(mut self, domain: Option<Arc<dyn Domain<F>>>) -> Result<Self> {
        let columns = self.minority.rows.columns;
        domain.iter().try_for_each(|domain| Attribute::check(domain.attributes(), columns))?;
        self.minority.domain = domain;
        Ok(self)
    }

    /// Whether the second pass is needed. If not, pass the result of [`Self::start`] to `plan`.
    pub fn needs_pass(&self) -> bool {
        !self.queries.is_empty() || self.kept != self.sizes
    }

    /// An empty set of candidates.
    pub fn start(&self) -> Candidates<F> {
        let (none, keys) =
            (Rows::new(self.minority.rows.columns), vec![Vec::new(); self.sizes.len()]);
        Candidates { near: none.clone(), waiting: none, pruned: 0, bounds: Vec::new(), keys }
    }

    /// Adds the rows of `chunk` that may affect the result to `candidates`.
    pub fn add(&self, candidates: &mut Candidates<F>, chunk: &Chunk<'_, F>) -> Result<()> {
        self.check(candidates)?;
        Error::check_length("columns", self.minority.rows.columns, chunk.rows.columns())?;
        let (mut majority, step) = (Vec::new(), self.minority.resampler.streamed()?);
        for (row, class) in chunk.classes.iter().map(|&class| class as usize).enumerate() {
            if class >= self.sizes.len() {
                return Err(Error::Unsupported(format!(
                    "class {class} was not there in the first pass"
                )));
            } else if let Streamed::BottomK(key) = step
                && self.kept[class] < self.sizes[class]
            {
                candidates.keys[class]
                    .push(key(self.minority.seed(), chunk.first_row + row as u64));
            } else if self.budgets[class] == 0 && !self.queries.is_empty() {
                majority.push(row);
            }
        }
        Points::from(chunk.rows).check_values().map_err(|error| chunk.locate(error))?;
        candidates.waiting.take(chunk, majority);
        self.thin_if_grown(candidates)
    }

    /// Merges `other`, which was gathered from different chunks, into `candidates`.
    pub fn merge(&self, candidates: &mut Candidates<F>, other: &Candidates<F>) -> Result<()> {
        self.check(candidates).and(self.check(other))?;
        candidates.near.append(&other.near)?;
        candidates.waiting.append(&other.waiting)?;
        candidates.keys.iter_mut().zip(&other.keys).for_each(|(own, other)| own.extend(other));
        self.thin_if_grown(candidates)
    }

    /// Drops the candidates that can no longer matter. Call it before sending them elsewhere.
    pub fn prune(&self, candidates: &mut Candidates<F>) -> Result<()> {
        self.check(candidates)?;
        let classes = candidates.keys.iter_mut().zip(&self.kept);
        classes.for_each(|(keys, &kept)| keep_lowest(keys, kept));
        self.admit(candidates)?;
        if candidates.rows() == 0 {
            return Ok(());
        }
        // Ties go to the earlier row, so the rows must be in the order of the input.
        candidates.near.keep(|_, _| true);
        let queries = Points::select(self.minority.rows.matrix()?, &self.queries)?;
        let (context, near) = (self.minority.context(), candidates.near.matrix()?.into());
        let searcher = context.searcher(near)?;
        let mut bounds = vec![SETTLED; queries.len()];
        let flags = Flags::new(near.len());
        if self.footprint.spheres > 0.0 {
            let radii = Spheres::by_energy(queries, near, context, self.footprint.spheres)?.radii;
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
            // If the counted neighbours are all majority rows already, the count is final.
            let is_enclosed =
                self.same_class_distances.get(query).is_some_and(|&alone| reach(counted) < alone);
            *bound = bound.max(reach(if is_enclosed { nearest } else { k }));
            hits.iter().for_each(|hit| flags.set(hit.row as usize));
        }
        drop(searcher);
        candidates.near.keep(|_, row| flags.is_set(row));
        (candidates.pruned, candidates.bounds) = (candidates.rows(), bounds);
        if candidates.rows() > self.max_rows.saturating_mul(k.max(4)) {
            let problem =
                "too many majority rows lie inside the minority's spheres to fit in memory";
            return Err(Error::Unsupported(problem.to_owned()));
        }
        Ok(())
    }

    /// Flags each indexed row that is within some query's bound.
    fn flag_within(&self, searcher: &dyn Searcher<F>, bounds: &[f64], flags: &Flags) -> Result<()> {
        let open = self.queries.iter().zip(bounds).filter(|(_, bound)| **bound != SETTLED);
        let (ids, bounds): (Vec<RowId>, Vec<f64>) = open.unzip();
        let queries = Points::select(self.minority.rows.matrix()?, &ids)?;
        searcher.visit_within(queries, &bounds, &|_, hit| flags.set(hit.row as usize))
    }

    /// Keeps those of the waiting rows that are within the bounds so far.
    fn admit(&self, Candidates { near, waiting, bounds, .. }: &mut Candidates<F>) -> Result<()> {
        if !bounds.is_empty() {
            let flags = Flags::new(waiting.len());
            let searcher = self.minority.context().searcher(waiting.matrix()?.into())?;
            self.flag_within(&*searcher, bounds, &flags)?;
            drop(searcher);
            waiting.keep(|_, row| flags.is_set(row));
        }
        near.append(&std::mem::replace(waiting, Rows::new(near.columns)))
    }

    /// Prunes only once the candidates have doubled, which keeps the total cost linear.
    fn thin_if_grown(&self, candidates: &mut Candidates<F>) -> Result<()> {
        if candidates.waiting.len() > ROWS_PER_QUERY * self.queries.len() {
            self.admit(candidates)?;
        }
        let mut keys = candidates.keys.iter().zip(&self.kept);
        let has_doubled = candidates.near.len() > candidates.pruned.saturating_mul(2)
            || keys.any(|(held, kept)| held.len() > 2 * kept);
        if has_doubled { self.prune(candidates) } else { Ok(()) }
    }

    /// Checks that `candidates` fit this scan, as they may have been deserialised.
    fn check(&self, candidates: &Candidates<F>) -> Result<()> {
        Error::check_length("classes in the candidates", self.sizes.len(), candidates.keys.len())?;
        if !candidates.bounds.is_empty() {
            Error::check_length("bounds", self.queries.len(), candidates.bounds.len())?;
        }
        let (columns, classes) = (self.minority.rows.columns, self.sizes.len());
        candidates.near.check(columns, classes).and(candidates.waiting.check(columns, classes))
    }
}

/// The minority rows to search around and, if needed, each one's distance to the rest of its class.
fn find_queries<F: Float>(
    minority: &Subset<F>,
    budgets: &[usize],
    footprint: Footprint,
) -> Result<(Vec<RowId>, Vec<f64>)> {
    let (mut queries, mut distances) = (Vec::new(), Vec::new());
    let Footprint { nearest, opposition, border, spheres, .. } = footprint;
    let matters = |&class: &usize| budgets[class] > 0 && footprint != Footprint::NOTHING;
    for scene in minority.scenes(&Vec::from_iter((0..budgets.len()).filter(matters)))? {
        let rows = match nearest > 0 || opposition > 0 || spheres > 0.0 {
            true => Vec::from_iter(0..scene.minority().len()),
            false => scene.clustering()?.rows_with(Role::Border),
        };
        if opposition.max(border) > nearest {
            distances.extend(scene.same_class_distances(&rows)?);
        }
        queries.extend(scene.minority().ids(rows));
    }
    Ok((queries, distances))
}

fn keep_lowest(keys: &mut Vec<u64>, count: usize) {
    if keys.len() > count {
        keys.select_nth_unstable(count);
        keys.truncate(count);
    }
}
