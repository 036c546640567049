mod finish;
mod index;

use std::collections::BTreeMap;

use odg_clean::Edits;
use odg_cluster::Role;
use odg_core::{
    Copied, Domain, Error, Fallback, Float, Lineage, Matrix, Points, Result, RowId, Seed,
};

use self::index::Index;
use crate::buffer::{prefer_huge_pages, reserve_rows};
use crate::clearance::Clearance;
use crate::rows::copy_without;
use crate::{Dataset, NewRow, RoundReport, SphereSet};

/// The data set as the steps so far have left it.
///
/// Ids never change: new rows get the next ones, and a removed row leaves a hole. The input is
/// copied only when a step has to see rows that an earlier one added or moved.
pub struct Draft<'a, F> {
    data: &'a Dataset<'a, F>,
    /// The position in the chain of the step that is running.
    pub(crate) step: usize,
    pub(crate) seed: Seed,
    /// Room for the input rows, then the new ones.
    buffer: Vec<F>,
    holds_input: bool,
    new: Vec<NewRow>,
    moved: BTreeMap<RowId, Vec<F>>,
    /// The ids of the removed rows, in rising order.
    removed: Vec<RowId>,
    sizes: Vec<usize>,
    index: Index<'a>,
    spheres: Vec<SphereSet<F>>,
    roles: Vec<(RowId, Role)>,
    clearances: Vec<Clearance<F>>,
    rounds: Vec<RoundReport>,
}

/// The rows that a step sees.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct View<'v, F> {
    /// The rows that are present, in the order of their ids.
    pub points: Points<'v, F>,
    /// The class of every id.
    pub classes: &'v [u32],
    /// The ids of each class's rows that are present, in rising order.
    pub members: &'v [Vec<RowId>],
    /// What a row may be, unless any finite row is valid.
    pub domain: Option<&'v dyn Domain<F>>,
}

impl<'a, F: Float> Draft<'a, F> {
    pub(crate) fn new(data: &'a Dataset<'a, F>) -> Self {
        Self {
            data,
            step: 0,
            seed: Seed(0),
            buffer: Vec::new(),
            holds_input: false,
            new: Vec::new(),
            moved: BTreeMap::new(),
            removed: Vec::new(),
            sizes: data.sizes.clone(),
            index: Index::new(data.classes, data.sizes.len()),
            spheres: Vec::new(),
            roles: Vec::new(),
            clearances: Vec::new(),
            rounds: Vec::new(),
        }
    }

    /// The number of rows that each class has now.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The rows as they now stand.
    pub fn view(&mut self) -> Result<View<'_, F>> {
        Ok(self.open(0)?.0)
    }

    /// Makes room for `rows` more rows, or fails if the memory cannot be allocated.
    pub fn reserve(&mut self, rows: usize) -> Result<()> {
        let (columns, total) = (self.data.matrix.columns(), self.ids().saturating_add(rows));
        if total.saturating_mul(columns) > self.buffer.len() {
            let mut larger = reserve_rows(total, columns)?;
            let first = if self.holds_input { 0 } else { self.data.matrix.rows() };
            let written = first * columns..self.ids() * columns;
            if !written.is_empty() {
                larger[written.clone()].copy_from_slice(&self.buffer[written]);
            }
            self.buffer = larger;
            self.new
                .try_reserve_exact(rows)
                .map_err(|_| Error::OutputTooLarge { rows: total, columns })?;
            prefer_huge_pages(self.new.spare_capacity_mut());
        }
        Ok(())
    }

    /// Adds `rows` rows. `write` sees the present rows, and fills in each new row's values, which
    /// must be finite, and its class and the ids of its parent and partner. In a table, each row is
    /// then made valid, with its parent's categories.
    pub fn append<T>(
        &mut self,
        rows: usize,
        write: impl FnOnce(View<'_, F>, &mut [F], &mut [NewRow]) -> Result<T>,
    ) -> Result<T> {
        let mut rng = self.seed.named("repairs").child(self.new.len() as u64).rng();
        self.append_valid(rows, |view, values, new| {
            let (result, matrix) = (write(view, values, new)?, view.points.matrix());
            check_finite(values)?;
            let lineage = |&NewRow { class, parent, .. }: &NewRow| {
                let template = ((parent as usize) < matrix.rows()).then(|| matrix.row(parent))?;
                Some(Lineage { class, template, other: template, copied: Copied::Nothing })
            };
            // A parent that does not exist is reported next.
            if let Some(domain) = view.domain
                && let Some(lineages) = new.iter().map(lineage).collect::<Option<Vec<_>>>()
            {
                domain.conform(values, &lineages, &mut rng);
            }
            Ok(result)
        })
    }

    /// Like [`Self::append`], for a `write` that has itself made its rows finite and valid.
    pub(crate) fn append_valid<T>(
        &mut self,
        rows: usize,
        write: impl FnOnce(View<'_, F>, &mut [F], &mut [NewRow]) -> Result<T>,
    ) -> Result<T> {
        self.reserve(rows)?;
        let (known, first) = (self.ids(), self.new.len());
        let (view, values, new) = self.open(rows)?;
        let result = write(view, values, new).and_then(|result| {
            (first..self.new.len()).try_for_each(|index| self.trace_back(index, known))?;
            Ok(result)
        });
        if result.is_err() {
            self.new.truncate(first);
        }
        for run in self.new[first..].chunk_by(|a, b| a.class == b.class) {
            self.sizes[run[0].class as usize] += run.len();
        }
        result
    }

    /// Validates a new row, and replaces its parent and partner by their ancestors in the input.
    #[inline]
    fn trace_back(&mut self, index: usize, known: usize) -> Result<()> {
        let NewRow { class, parent, partner } = self.new[index];
        if self.class_of(parent, known)? != class || partner.is_some_and(|id| id as usize >= known)
        {
            let problem = "a new row has the wrong class, or a partner that does not exist";
            return Err(Error::part("step", problem));
        }
        let (parent, partner) = (self.ancestor(parent), partner.map(|id| self.ancestor(id)));
        self.new[index] = NewRow { class, parent, partner };
        Ok(())
    }

    /// Moves and removes rows. In a table, a moved row is made valid and keeps its categories. A
    /// class that would lose all its rows keeps them, which is reported.
    pub fn edit(&mut self, Edits { moved, mut removed }: Edits<F>) -> Result<()> {
        let columns = self.data.matrix.columns();
        for (id, mut values) in moved {
            self.class_of(id, self.ids())?;
            Error::check_length("values in a moved row", columns, values.len())?;
            check_finite(&values)?;
            let is_input = (id as usize) < self.data.matrix.rows();
            let origin = match is_input {
                true => self.data.matrix.row(id),
                false => &self.buffer[id as usize * columns..][..columns],
            };
            self.domain().inspect(|domain| domain.settle(&mut values, origin));
            let is_back = values == origin;
            self.clearances.iter_mut().for_each(|clearance| clearance.suspect([id]));
            if self.holds_input || !is_input {
                self.buffer[id as usize * columns..][..columns].copy_from_slice(&values);
            }
            if is_back {
                self.moved.remove(&id);
            } else if is_input {
                self.moved.insert(id, values);
            }
        }

        removed.sort_unstable();
        removed.dedup();
        removed.retain(|id| self.removed.binary_search(id).is_err());
        let classes = removed.iter().map(|&id| Ok(self.class_of(id, self.ids())? as usize));
        let classes: Vec<usize> = classes.collect::<Result<_>>()?;
        let mut losses = vec![0; self.sizes.len()];
        classes.iter().for_each(|&class| losses[class] += 1);
        for (class, loss) in losses.iter_mut().enumerate().filter(|(_, loss)| **loss > 0) {
            if *loss == self.sizes[class] {
                *loss = 0;
                let fallbacks = vec![Fallback::ClassKept];
                self.report(class, RoundReport { fallbacks, ..Default::default() });
            }
            self.sizes[class] -= *loss;
        }
        self.removed.extend(
            removed.iter().zip(classes).filter(|(_, class)| losses[*class] > 0).map(|(id, _)| id),
        );
        self.removed.sort();
        Ok(())
    }

    /// Removes rows, as [`Self::edit`] does.
    pub fn remove(&mut self, removed: Vec<RowId>) -> Result<()> {
        self.edit(Edits { removed, ..Edits::default() })
    }

    /// Adds to the report what the running step did for `class`.
    pub fn report(&mut self, class: usize, round: RoundReport) {
        let class = self.data.names.get(class).cloned().unwrap_or_default();
        self.rounds.push(RoundReport { step: self.step, class, ..round });
    }

    pub(crate) fn add_spheres(&mut self, mut spheres: SphereSet<F>) {
        spheres.rows.iter_mut().for_each(|id| *id = self.ancestor(*id));
        self.spheres.push(spheres);
    }

    pub(crate) fn add_roles(&mut self, roles: Vec<(RowId, Role)>) {
        let input_rows = self.data.matrix.rows();
        self.roles.extend(roles.into_iter().filter(|&(id, _)| (id as usize) < input_rows));
    }

    pub(crate) fn add_clearance(&mut self, clearance: Clearance<F>) {
        self.clearances.push(clearance);
    }

    pub(crate) fn input_classes(&self) -> &'a [u32] {
        self.data.classes
    }

    pub(crate) fn domain(&self) -> Option<&'a dyn Domain<F>> {
        self.data.domain.as_deref()
    }

    /// Adds rows that are drawn outside the draft to the class sizes, so that edits see true sizes.
    pub(crate) fn add_to_sizes(&mut self, added: &[usize]) {
        self.sizes.iter_mut().zip(added).for_each(|(size, added)| *size += added);
    }

    /// The number of ids handed out.
    fn ids(&self) -> usize {
        self.data.matrix.rows() + self.new.len()
    }

    fn class_of(&self, id: RowId, known: usize) -> Result<u32> {
        match id as usize {
            row if row >= known => Err(Error::NoSuchRow { row, rows: known }),
            _ => Ok(self.data.classes[self.ancestor(id) as usize]),
        }
    }

    /// The input row that `id` is, or descends from.
    fn ancestor(&self, id: RowId) -> RowId {
        (id as usize)
            .checked_sub(self.data.matrix.rows())
            .map_or(id, |index| self.new[index].parent)
    }

    /// A view of the present rows, and blank storage for `rows` new ones, which must be reserved.
    fn open(&mut self, rows: usize) -> Result<(View<'_, F>, &mut [F], &mut [NewRow])> {
        let (input, first) = (self.data.matrix, self.new.len());
        let (columns, end) = (input.columns(), self.ids() * input.columns());
        if !self.holds_input && (first > 0 || !self.moved.is_empty()) {
            self.reserve(0)?;
            copy_without(input.values(), columns, &[], &mut self.buffer[..input.values().len()]);
            for (&id, values) in &self.moved {
                self.buffer[id as usize * columns..][..columns].copy_from_slice(values);
            }
            self.holds_input = true;
        }
        self.index.update(input.rows(), &self.new, &self.removed);
        self.new.resize(first + rows, NewRow::default());

        let (written, blank) = self.buffer.split_at_mut_checked(end).unwrap_or_default();
        let matrix = if self.holds_input { Matrix::new(written, columns)? } else { input };
        let present = self.index.present.as_ref();
        let points = present.map_or(Ok(matrix.into()), |ids| Points::select(matrix, ids))?;
        let Index { classes, members, .. } = &self.index;
        let view = View { points, classes, members, domain: self.data.domain.as_deref() };
        Ok((view, &mut blank[..rows * columns], &mut self.new[first..]))
    }
}

fn check_finite<F: Float>(values: &[F]) -> Result<()> {
    match F::all_finite(values) {
        true => Ok(()),
        false => Err(Error::part("step", "it gave a row a value that is not finite")),
    }
}
