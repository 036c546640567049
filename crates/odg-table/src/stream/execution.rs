//! The pass that gives the output.

use std::sync::Mutex;

use odg::Origin;
use odg::stream::{Drawn, RowAction};
use odg_core::{Matrix, parallel::lock};

use super::Search;
use crate::piece::Piece;
use crate::resample::edit::Edits;
use crate::{Chunk, Provenance, Report, Result, Rows};

/// Gives any piece of the output, in any order, on any thread, and the same again.
pub struct Execution<'a> {
    search: &'a Search,
    fates: &'a odg::stream::Plan<'a, f64>,
    /// The moved rows; those of the chunks edited so far as their valid cells have them.
    rounded: Mutex<Vec<f64>>,
}

impl<'a> Execution<'a> {
    pub(super) fn new(search: &'a Search, fates: &'a odg::stream::Plan<'a, f64>) -> Self {
        Self { search, fates, rounded: Mutex::new(fates.edits().moved_values().to_vec()) }
    }

    /// The rows of `chunk` as they go out.
    pub fn edit(&self, chunk: &Chunk) -> Result<Rows> {
        let typing = &self.search.typing;
        self.edited(chunk, &typing.classes_of(chunk)?)?.into_rows(typing)
    }

    pub(super) fn edited(&self, chunk: &Chunk, classes: &[u32]) -> Result<Piece> {
        let (typing, mut edits) = (&self.search.typing, Edits::default());
        for (row, &class) in (0..).zip(classes) {
            match self.fates.action(chunk.start + u64::from(row), class) {
                RowAction::Keep => {}
                RowAction::Remove => edits.removed.push(row),
                RowAction::Move(point) => {
                    edits.moved.push(row);
                    edits.points.extend(point);
                }
            }
        }
        let moved = edits.moved_cells(typing, chunk, self.search.seed)?;
        if let Some(cells) = &moved {
            let (values, earlier) = (
                typing.encode(cells)?,
                self.fates.moved().partition_point(|&row| row < chunk.start),
            );
            lock(&self.rounded)[earlier * typing.encoder().width()..][..values.len()]
                .copy_from_slice(&values);
        }
        edits.apply(typing, chunk, classes, moved.as_ref())
    }

    /// The number of blocks of new rows.
    pub fn blocks(&self) -> usize {
        self.fates.blocks()
    }

    /// One block of new rows.
    pub fn draw(&self, block: usize) -> Result<Rows> {
        self.drawn(block)?.into_rows(&self.search.typing)
    }

    pub(super) fn drawn(&self, block: usize) -> Result<Piece> {
        let Search { typing, decoder, .. } = self.search;
        let Drawn { class, first, values, parents, partners } = self.fates.draw(block)?;
        let provenance =
            |(parent, partner)| Provenance { origin: Origin::Synthetic, class, parent, partner };
        let provenance = parents.into_iter().zip(partners).map(provenance).collect();
        decoder.rows(
            typing,
            first,
            provenance,
            Some(Matrix::new(&values, typing.encoder().width())?),
        )
    }

    /// The report of the whole run. Its `put_back` covers the chunks that were edited here, so
    /// those of different machines add up.
    pub fn report(&self) -> Result<Report> {
        let (typing, rounded) = (&self.search.typing, lock(&self.rounded).clone());
        let put_back =
            self.fates.edits().count_put_back(Matrix::new(&rounded, typing.encoder().width())?)?;
        Ok(Report::new(typing, self.fates.report().clone(), put_back))
    }
}
