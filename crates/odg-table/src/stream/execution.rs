//! The last pass. Every table's output is made here, whether or not the table is in memory.

use std::sync::Arc;

use odg::generate::NewRows;
use odg::stream::Plan;
use odg_core::Control;

use super::source::Source;
use crate::chunk::rows_per_chunk;
use crate::decode::{RowDecoder, edit};
use crate::piece::Piece;
use crate::{Chunk, Output, Report, Result, Rows, Typing, pipeline};

/// New rows pass through several buffers, which stay in the cache if the blocks are small.
const BLOCKS_PER_CHUNK: usize = 8;

/// Produces any piece of the output on demand: in any order, on any thread, and repeatably.
pub struct Execution {
    typing: Arc<Typing>,
    pub(crate) plan: Plan<f64>,
    decoder: Arc<RowDecoder>,
}

/// The rows that make one piece of the output.
enum Span {
    Chunk(Chunk),
    Block(usize),
}

impl Execution {
    pub(crate) fn new(typing: Arc<Typing>, plan: Plan<f64>, decoder: Arc<RowDecoder>) -> Self {
        Self { typing, plan, decoder }
    }

    /// How the table is read.
    pub fn typing(&self) -> &Typing {
        &self.typing
    }

    /// The output rows for `chunk`, after moves and removals.
    pub fn edit(&self, chunk: &Chunk) -> Result<Rows> {
        self.edited(chunk, &self.typing.classes_of(chunk)?)?.into_rows(&self.typing)
    }

    /// The number of blocks of new rows.
    pub fn blocks(&self) -> usize {
        self.plan.new_rows().div_ceil(self.block_rows())
    }

    /// One block of new rows.
    pub fn draw(&self, block: usize) -> Result<Rows> {
        self.drawn(block)?.into_rows(&self.typing)
    }

    /// The report of the whole run.
    pub fn report(&self) -> Result<Report> {
        let patch = self.plan.patch();
        Ok(Report::new(&self.typing, patch.report().clone(), patch.count_put_back()?))
    }

    /// Writes the whole output, without holding it in memory.
    pub(crate) fn write(
        &self,
        source: &impl Source,
        control: &Control,
        output: Output<'_>,
    ) -> Result<Report> {
        output.write(&self.typing, self.spans(source, control)?, |span| self.make(source, span))?;
        self.report()
    }

    /// The whole output.
    pub(crate) fn rows(&self, source: &impl Source, control: &Control) -> Result<Vec<Rows>> {
        pipeline::map(self.spans(source, control)?, |span| {
            control.check()?;
            self.make(source, span?)?.into_rows(&self.typing)
        })
    }

    fn spans(
        &self,
        source: &impl Source,
        control: &Control,
    ) -> Result<impl Iterator<Item = Result<Span>> + Send> {
        let chunks = source.chunks(&self.typing, "writing", control)?;
        let advance = control.stage("drawing", self.blocks());
        let blocks = (0..self.blocks()).map(move |at| Ok(advance(1).map(|()| Span::Block(at))?));
        Ok(chunks.map(|chunk| chunk.map(Span::Chunk)).chain(blocks))
    }

    fn make(&self, source: &impl Source, span: Span) -> Result<Piece> {
        match span {
            Span::Chunk(chunk) => self.edited(&chunk, &source.classes_of(&self.typing, &chunk)?),
            Span::Block(block) => self.drawn(block),
        }
    }

    fn edited(&self, chunk: &Chunk, classes: &[u32]) -> Result<Piece> {
        edit::apply(&self.plan.edits(chunk.start, classes), &self.typing, chunk, classes)
    }

    fn block_rows(&self) -> usize {
        let row_bytes = (self.typing.row_bytes + self.typing.matrix_row_bytes()) as usize;
        let rows = rows_per_chunk(self.typing.columns().len(), row_bytes) / BLOCKS_PER_CHUNK;
        rows.max(1).next_multiple_of(NewRows::<f64>::BLOCK_ROWS)
    }

    fn drawn(&self, block: usize) -> Result<Piece> {
        let first = block.saturating_mul(self.block_rows());
        let end = first.saturating_add(self.block_rows()).min(self.plan.new_rows());
        self.decoder.decode(&self.typing, first as u64, self.plan.draw(first..end)?)
    }
}
