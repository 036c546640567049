//! Delimited text to chunks.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use rayon::prelude::*;

use super::blocks::{Block, Blocks};
use super::records::{Dialect, Position, Records, count_lines};
use super::{Input, ReadOptions, arff, layout};
use crate::cell::is_quantity;
use crate::cell::words::trim;
use crate::grid::Builder;
use crate::table::check_width;
use crate::{Chunk, Error, Header, Layout, Result, pipeline};

/// What the lines above the first row say.
pub(super) struct Preamble {
    pub names: Vec<String>,
    pub layout: Layout,
    pub dialect: Dialect,
    pub first_row: Position,
}

pub(super) struct TextChunks {
    blocks: Blocks,
    dialect: Dialect,
    schema: SchemaRef,
    /// Whether a row that equals the names is a second header, as where files were joined.
    worded_header: bool,
    parsed: VecDeque<Result<Chunk>>,
    expected_rows: Option<u64>,
}

impl TextChunks {
    /// `size` is the number of bytes in `input`, or 0 if that is unknown.
    pub fn open(input: Input, size: u64, options: ReadOptions) -> Result<(Header, Self)> {
        let mut blocks = Blocks::new(input);
        let head = blocks.head()?;
        let Preamble { names, layout, dialect, first_row } = if arff::is_arff(head) {
            arff::preamble(head)?
        } else {
            layout::detect(head, options)?
        };
        check_width(names.len())?;
        let lines_per_byte = count_lines(head.as_bytes()) as f64 / head.len() as f64;
        let expected_rows = (size > 0).then_some((size as f64 * lines_per_byte) as u64);
        blocks.skip_to(first_row);
        let worded_header = layout.named && !names.iter().all(|name| is_quantity(trim(name)));
        let fields = names.into_iter().map(|name| Field::new(name, DataType::Utf8, true));
        let schema = Arc::new(Schema::new(Vec::from_iter(fields)));
        let header = Header { schema: schema.clone(), layout: Some(layout) };
        Ok((
            header,
            Self { blocks, dialect, schema, worded_header, parsed: VecDeque::new(), expected_rows },
        ))
    }

    pub fn expected_rows(&self) -> Option<u64> {
        self.expected_rows
    }

    pub fn next(&mut self) -> Option<Result<Chunk>> {
        if self.parsed.is_empty() {
            let (blocks, dialect, schema) = (&mut self.blocks, self.dialect, &self.schema);
            let worded_header = self.worded_header;
            let blocks =
                std::iter::from_fn(|| blocks.next(dialect, schema.fields().len()).transpose());
            let wave = blocks.take(pipeline::wave()).enumerate().par_bridge();
            let mut wave: Vec<_> = wave
                .map(|(order, block)| {
                    (order, block.and_then(|block| parse(block, dialect, schema, worded_header)))
                })
                .collect();
            wave.sort_by_key(|(order, _)| *order);
            self.parsed.extend(wave.into_iter().map(|(_, chunk)| chunk));
        }
        self.parsed.pop_front()
    }
}

fn parse(block: Block, dialect: Dialect, schema: &SchemaRef, worded_header: bool) -> Result<Chunk> {
    let (first_line, line_ends) = (block.line, block.line_ends as usize);
    let (text, width) = (block.into_text()?, schema.fields().len());
    // A row takes a line, and a byte for each cell.
    let rows = line_ends.min(text.len() / width) + 1;
    let (mut grid, mut cells) =
        (Builder::new(rows, width, dialect.separator), Vec::with_capacity(width));
    let mut records = Records::new(&text, first_line, dialect);
    while let Some(Position { offset, line }) = records.read(&mut cells)? {
        if dialect.arff && text[offset..].trim_start().starts_with('{') {
            let problem = "sparse ARFF rows are not supported; save the file as dense ARFF".into();
            return Err(Error::Syntax { line, problem });
        }
        if cells.get(width..).is_none_or(|extra| extra.iter().any(|cell| !trim(cell).is_empty())) {
            let start = text[offset..].chars().take_while(|c| !matches!(c, '\n' | '\r'));
            let (found, start) = (cells.len(), start.take(40).collect());
            return Err(Error::Ragged { line, expected: width, found, start });
        }
        if worded_header
            && schema.fields().iter().zip(&cells).all(|(field, cell)| **field.name() == **cell)
        {
            return Err(Error::RepeatedHeader { line });
        }
        grid.push(&text, &cells, line);
    }
    Ok(Chunk::of_text(grid.finish(text), schema.clone()))
}
