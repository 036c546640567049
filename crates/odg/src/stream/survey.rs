use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use odg_cluster::Role;
use odg_core::{Error, Float, Footprint, Part, Points, Ranges, Result, RowId, Space};
use odg_neighbors::{Cloud, Searcher};
use odg_scene::Spheres;

use super::held::Held;
use super::{Census, Chunk, Streamed, Summary};
use crate::steps::ticket;
use crate::{Dataset, Draft, Job, Resampler, Target};

/// A finished census and a method: all that is needed to summarise any chunk.
#[derive(Debug, Clone)]
pub struct Survey<F> {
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
    pub(super) minority: Held<F>,
    /// The minority rows whose surroundings matter, and what matters there.
    probes: Vec<RowId>,
    footprint: Footprint,
    max_rows: usize,
}

/// A sphere measured against some of the majority is larger than the true one, up to rounding.
const ROUNDING: f64 = 1.0 + 1e-9;

impl<F: Float> Survey<F> {
    /// Fixes the budgets. It refuses a minority that was too large for the census to hold.
    pub fn new(
        mut census: Census<F>,
        resampler: Resampler<F>,
        target: Target<usize>,
    ) -> Result<Self> {
        let sizes = census.sizes.clone();
        let name =
            |class: usize| census.names.get(class).cloned().unwrap_or_else(|| class.to_string());
        let names: Vec<String> = (0..sizes.len()).map(name).collect();
        target.check(&sizes, &names, &resampler.effects())?;
        let (budgets, kept, footprint) = match resampler.streamed()? {
            Streamed::Oversample(method) => {
                (target.additions(&sizes), sizes.clone(), method.footprint())
            }
            Streamed::Lottery => (vec![0; sizes.len()], target.kept(&sizes), Footprint::NOTHING),
        };
        census.held.keep(|held, row| budgets[held.classes[row] as usize] > 0);
        let is_lost = |class: usize| budgets[class] > 0 && !census.holds(class);
        if (0..sizes.len()).any(is_lost) || census.held.len() > census.max_rows {
            return Err(census.too_large());
        }
        let (ranges, max_rows) = (census.ranges(), census.max_rows);
        let (space, minority) = (resampler.stages[0].geometry.space(&ranges), census.held);
        let probes = Vec::new();
        let mut survey = Self {
            resampler,
            target,
            sizes,
            names,
            ranges,
            space,
            budgets,
            kept,
            minority,
            probes,
            footprint,
            max_rows,
        };
        survey.probes = survey.find_probes()?;
        Ok(survey)
    }

    /// Whether the second pass has anything to find. If not, [`Self::start`] is the whole summary.
    pub fn needs_pass(&self) -> bool {
        !self.probes.is_empty() || self.kept != self.sizes
    }

    /// The input rows that new rows can be drawn from, in rising order.
    pub fn minority_rows(&self) -> &[u64] {
        &self.minority.numbers
    }

    /// The summary of no chunk.
    pub fn start(&self) -> Summary<F> {
        let (near, tickets) =
            (Held::new(self.minority.columns), vec![Vec::new(); self.sizes.len()]);
        Summary { near, thinned: 0, bounds: Vec::new(), tickets }
    }

    /// Adds what matters of `chunk` to `summary`.
    pub fn add(&self, summary: &mut Summary<F>, chunk: &Chunk<'_, F>) -> Result<()> {
        self.check(summary)?;
        Error::check_length("columns", self.minority.columns, chunk.rows.columns())?;
        let (mut majority, seed) = (Vec::new(), self.job().seed);
        for (row, class) in (0..).zip(chunk.classes.iter().map(|&class| class as usize)) {
            if class >= self.sizes.len() {
                return Err(Error::Unsupported(format!(
                    "class {class} was not there in the first pass"
                )));
            } else if self.kept[class] < self.sizes[class] {
                summary.tickets[class].push(ticket(seed, chunk.first_row + u64::from(row)));
            } else if self.budgets[class] == 0 && !self.probes.is_empty() {
                majority.push(row);
            }
        }
        if !summary.bounds.is_empty() {
            let points = Points::select(chunk.rows, &majority)?;
            let searcher =
                self.job().context.searcher(points).map_err(|error| chunk.locate(error))?;
            let marks = self.mark_within(&*searcher, &summary.bounds)?;
            drop(searcher);
            majority = points.ids((0..points.len()).filter(|&row| marks[row]));
        }
        summary.near.take(chunk, majority.into_iter().map(|row| row as usize));
        self.thin_if_grown(summary)
    }

    /// Adds the summary of other chunks to `summary`.
    pub fn merge(&self, summary: &mut Summary<F>, other: &Summary<F>) -> Result<()> {
        self.check(summary).and(self.check(other))?;
        summary.near.append(&other.near)?;
        summary.tickets.iter_mut().zip(&other.tickets).for_each(|(own, other)| own.extend(other));
        self.thin_if_grown(summary)
    }

    /// Drops all that `summary` no longer needs, as is worth doing before sending it elsewhere.
    pub fn thin(&self, summary: &mut Summary<F>) -> Result<()> {
        self.check(summary)?;
        summary
            .tickets
            .iter_mut()
            .zip(&self.kept)
            .for_each(|(tickets, &kept)| keep_lowest(tickets, kept));
        if summary.rows() == 0 {
            return Ok(());
        }
        // Ties go to the earlier row, so the rows must be in the order of the input.
        summary.near.keep(|_, _| true);
        let (context, probes, near) =
            (self.job().context, self.probe_points()?, summary.near.matrix()?.into());
        let searcher = context.searcher(near)?;
        let mut bounds = vec![0.0; probes.len()];
        let mut marks = vec![false; near.len()];
        if self.footprint.energy > 0.0 {
            let radii = Spheres::by_energy(probes, near, context, self.footprint.energy)?.radii;
            bounds = radii.into_iter().flatten().map(|radius| radius * ROUNDING).collect();
            marks = self.mark_within(&*searcher, &bounds)?;
        }
        let k = self.footprint.nearest.max(self.footprint.nearest_to_border);
        for (bound, hits) in
            bounds.iter_mut().zip(searcher.nearest(probes, k)?.iter()).filter(|_| k > 0)
        {
            *bound = bound.max(hits.get(k - 1).map_or(f64::INFINITY, |hit| hit.distance));
            hits.iter().for_each(|hit| marks[hit.row as usize] = true);
        }
        drop(searcher);
        summary.near.keep(|_, row| marks[row]);
        (summary.thinned, summary.bounds) = (summary.rows(), bounds);
        if summary.rows() > self.max_rows.saturating_mul(k.max(4)) {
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
    pub(super) fn dataset<'a>(&self, rows: &'a Held<F>) -> Result<Dataset<'a, F>> {
        let (ranges, sizes, names) = (self.ranges.clone(), self.sizes.clone(), self.names.clone());
        Ok(Dataset { matrix: rows.matrix()?, classes: &rows.classes, ranges, sizes, names })
    }

    fn find_probes(&self) -> Result<Vec<RowId>> {
        let Streamed::Oversample(method) = self.resampler.streamed()? else {
            return Ok(Vec::new());
        };
        if self.footprint.nearest > 0 || self.footprint.energy > 0.0 {
            return Ok((0..self.minority.len() as RowId).collect());
        }
        let (data, job, mut probes) = (self.dataset(&self.minority)?, self.job(), Vec::new());
        let mut draft = Draft::new(&data);
        let view = draft.view()?;
        let everyone = Arc::new(Cloud::new(view.points, job.context));
        for class in self.growing().filter(|_| self.footprint.nearest_to_border > 0) {
            let scene = method.scene(&everyone, view, class, &job)?;
            probes.extend(scene.minority().ids(scene.clustering()?.rows_with(Role::Border)));
        }
        Ok(probes)
    }

    pub(super) fn growing(&self) -> impl Iterator<Item = usize> {
        (0..self.sizes.len()).filter(|&class| self.budgets[class] > 0)
    }

    fn probe_points(&self) -> Result<Points<'_, F>> {
        Points::select(self.minority.matrix()?, &self.probes)
    }

    /// Whether each indexed row is within some probe's bound.
    fn mark_within(&self, searcher: &dyn Searcher<F>, bounds: &[f64]) -> Result<Vec<bool>> {
        let marks: Vec<AtomicBool> =
            (0..searcher.points().len()).map(|_| AtomicBool::default()).collect();
        searcher.visit_within(self.probe_points()?, bounds, &|_, hit| {
            marks[hit.row as usize].store(true, Relaxed)
        })?;
        Ok(marks.into_iter().map(AtomicBool::into_inner).collect())
    }

    /// Thinning only after the summary has doubled keeps its cost in proportion to the input.
    fn thin_if_grown(&self, summary: &mut Summary<F>) -> Result<()> {
        let mut tickets = summary.tickets.iter().zip(&self.kept);
        let has_doubled = summary.rows() > 2 * summary.thinned
            || tickets.any(|(held, kept)| held.len() > 2 * kept);
        if has_doubled { self.thin(summary) } else { Ok(()) }
    }

    fn check(&self, summary: &Summary<F>) -> Result<()> {
        Error::check_length("classes in the summary", self.sizes.len(), summary.tickets.len())?;
        Error::check_length("columns in the summary", self.minority.columns, summary.near.columns)
    }
}

fn keep_lowest(tickets: &mut Vec<u64>, count: usize) {
    if tickets.len() > count {
        tickets.select_nth_unstable(count);
        tickets.truncate(count);
    }
}
