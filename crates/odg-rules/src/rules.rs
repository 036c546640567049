use std::collections::BTreeMap;
use std::sync::Arc;

use odg_core::{Attribute, Copied, Domain, Lineage, Result, Rng, Seed, parallel};
use odg_encode::{Encoder, FeatureFit, Resolution};

use crate::Sample;
use crate::column::Column;
use crate::layout::{Layout, MISSING};
use crate::relation::{Relations, Repair};
use crate::variable::Variable;

/// Rows are made valid column by column, in blocks that stay in the nearest cache.
const BLOCK_ROWS: usize = 64;

/// What a row of a table may be, as a [`Domain`] on the rows of its [`Encoder`].
///
/// That encoder must have [marked gaps](Encoder::with_marked_gaps).
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rules {
    pub(crate) layout: Layout,
    /// The rules of each attribute that is a number.
    pub(crate) columns: Vec<Option<Column>>,
    pub(crate) relations: Relations,
}

impl Rules {
    /// Only what the columns' types and ranges say.
    pub fn declared(encoder: &Encoder) -> Self {
        let layout = Layout::new(encoder);
        let column =
            |attribute: &Attribute| match encoder.fits()[*encoder.features_of(attribute).start()] {
                FeatureFit::Number { range, resolution, .. } if !attribute.is_nominal => {
                    Some(Column::declared(range, resolution))
                }
                _ => None,
            };
        let columns = layout.attributes.iter().map(column).collect();
        Self { layout, columns, relations: Relations::default() }
    }

    /// Those, and every rule that all rows of `sample` obey and that is no accident.
    pub fn learn(encoder: &Encoder, sample: &Sample) -> Result<Self> {
        let Self { layout, mut columns, .. } = Self::declared(encoder);
        let (rows, work) = (sample.in_order(columns.len())?, 16 * sample.rows() * columns.len());
        let mut members = BTreeMap::<u32, Vec<u32>>::new();
        (0..)
            .zip(rows.classes())
            .for_each(|(row, class)| members.entry(class).or_default().push(row));
        let members = Vec::from_iter(members);
        let variables = parallel::map(columns.iter_mut().enumerate(), work, |(at, column)| {
            let variable = Variable::new(rows.cells(at), column.is_none());
            column.iter_mut().for_each(|column| column.learn(&variable, &members));
            variable
        });
        let relations = Relations::learn(&variables, &columns);
        Ok(Self { layout, columns, relations })
    }

    /// The domain of the table. One of nothing but signed floats with no gaps and no rules, such as
    /// standardised data, is like a plain matrix: its columns have no bounds.
    pub fn into_domain(mut self) -> Option<Arc<dyn Domain<f64>>> {
        let is_plain = |column: &Option<Column>| column.as_ref().is_some_and(Column::is_plain);
        if self.columns.iter().all(is_plain) && !self.layout.has_gaps() && self.relations.is_empty()
        {
            self.columns.iter_mut().flatten().for_each(Column::unbind);
            if self.columns.iter().flatten().all(|column| column.resolution == Resolution::DOUBLE) {
                return None;
            }
        }
        Some(Arc::new(self))
    }

    /// Makes one attribute valid in some rows, which share a class and what they copy.
    fn conform_attribute<'r>(
        &self,
        at: usize,
        rows: impl Iterator<Item = &'r mut [f64]>,
        lineages: &[Lineage<'_, f64>],
        is_repaired: &mut [bool],
        rng: &mut Rng,
    ) {
        let (Lineage { class, copied, .. }, rows) = (lineages[0], rows.zip(lineages));
        match &self.columns[at] {
            None if copied == Copied::Nothing => {
                rows.for_each(|(row, of)| self.layout.copy(at, of.template, row))
            }
            Some(column) if copied < Copied::Everything => {
                let (position, stand_in) =
                    (self.layout.attributes[at].columns.start, self.layout.stand_ins[at]);
                // A copy of the generator stays in registers.
                let (bounds, mut own) = (column.bounds(Some(class)), rng.clone());
                for ((row, lineage), is_repaired) in rows.zip(is_repaired) {
                    let (value, known) = (&mut row[position], lineage.template[position]);
                    // A value that was drawn from a stand-in means nothing.
                    if *value == known || known == stand_in || lineage.other[position] == stand_in {
                        *value = known;
                    } else if column.crosses_gap(known, *value) {
                        (*value, *is_repaired) = (known, true);
                    } else {
                        let window = column.window(known, bounds);
                        *value = column.draw(*value, window, &mut own);
                        *is_repaired |= *value == known && column.has_room(window);
                    }
                }
                *rng = own;
            }
            _ => {}
        }
    }

    /// Repairs the rules between columns that `row` breaks, and returns whether there were any.
    fn repair(&self, row: &mut [f64], template: &[f64], class: Option<u32>, rng: &mut Rng) -> bool {
        if self.relations.is_empty() {
            return false;
        }
        let (mut cells, known) = (self.layout.cells(row), self.layout.cells(template));
        let repair =
            Repair { cells: &mut cells, template: &known, columns: &self.columns, class, rng };
        let is_repaired = repair.run(&self.relations);
        for (at, attribute) in self.layout.attributes.iter().enumerate().filter(|_| is_repaired) {
            if cells[at] == known[at] {
                self.layout.copy(at, template, row);
            } else if !attribute.is_nominal && cells[at] != MISSING {
                row[attribute.columns.start] = cells[at];
            }
        }
        is_repaired
    }
}

impl Domain<f64> for Rules {
    fn attributes(&self) -> &[Attribute] {
        &self.layout.attributes
    }

    fn conform(
        &self,
        mut rows: &mut [f64],
        lineages: &[Lineage<'_, f64>],
        rng: &mut Rng,
    ) -> Vec<usize> {
        let (width, mut copies) = ((rows.len() / lineages.len().max(1)).max(1), Vec::new());
        let runs = lineages.chunk_by(|a, b| (a.class, a.copied) == (b.class, b.copied));
        let mut first = 0;
        for block in runs.flat_map(|run| run.chunks(BLOCK_ROWS)) {
            let (rows, mut is_repaired) = (
                rows.split_off_mut(..block.len() * width).unwrap_or_default(),
                [false; BLOCK_ROWS],
            );
            for at in 0..self.columns.len() {
                self.conform_attribute(
                    at,
                    rows.chunks_exact_mut(width),
                    block,
                    &mut is_repaired,
                    rng,
                );
            }
            for (nth, (row, lineage)) in rows.chunks_exact_mut(width).zip(block).enumerate() {
                let is_repaired =
                    is_repaired[nth] | self.repair(row, lineage.template, Some(lineage.class), rng);
                copies.extend((is_repaired && row == lineage.template).then_some(first + nth));
            }
            first += block.len();
        }
        copies
    }

    fn settle(&self, row: &mut [f64], origin: &[f64]) {
        for (at, column) in self.columns.iter().enumerate() {
            let position = self.layout.attributes[at].columns.start;
            match column.as_ref().filter(|_| self.layout.cell(at, origin) != MISSING) {
                Some(column) => {
                    row[position] = column.nearest(row[position], origin[position], None)
                }
                None => self.layout.copy(at, origin, row),
            }
        }
        self.repair(row, origin, None, &mut Seed(0).rng());
    }

    fn can_move(&self, attribute: usize, origin: &[f64]) -> bool {
        self.columns[attribute].as_ref().is_some_and(|column| {
            let cell = self.layout.cell(attribute, origin);
            cell != MISSING && column.window(cell, column.bounds(None)).is_wide()
        })
    }
}
