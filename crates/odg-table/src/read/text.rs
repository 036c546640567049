//! Delimited text to chunks.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use rayon::prelude::*;

use super::arff;
use super::blocks::{Block, Blocks, Input};
use super::layout::{self, ReadOptions};
use super::preamble::Preamble;
use super::records::{Dialect, Position, Records, count_lines, whole_lines};
use crate::cell::is_quantity;
use crate::cell::words::trim;
use crate::grid::Builder;
use crate::table::check_width;
use crate::{Chunk, Error, Header, Result, pipeline};

enum Syntax {
    Delimited(Dialect),
    Arff(arff::Attributes),
}

pub(super) struct TextChunks {
    blocks: Blocks,
    parser: Parser,
    parsed: VecDeque<Result<Chunk>>,
    expected_rows: Option<u64>,
}

struct Parser {
    syntax: Syntax,
    schema: SchemaRef,
    /// Whether the header has words, so that an equal row is a repeated header and not data.
    worded_header: bool,
}

impl TextChunks {
    /// `size` is the number of bytes in `input`, or 0 if that is unknown.
    pub fn open(input: Input, size: u64, options: ReadOptions) -> Result<(Header, Self)> {
        let mut blocks = Blocks::new(input, options.encoding);
        let head = blocks.head(|head| !arff::is_arff(head) || arff::has_whole_header(head))?;
        let (Preamble { names, declarations, layout, first_row }, syntax) = if arff::is_arff(head) {
            arff::preamble(head)
                .map(|(preamble, attributes)| (preamble, Syntax::Arff(attributes)))?
        } else {
            let (preamble, dialect) = layout::detect(head, options)?;
            (preamble, Syntax::Delimited(dialect))
        };
        check_width(names.len())?;
        let lines_per_byte = count_lines(head.as_bytes()) as f64 / head.len() as f64;
        let expected_rows = (size > 0).then_some((size as f64 * lines_per_byte) as u64);
        blocks.skip_to(first_row);
        let worded_header = layout.named && !names.iter().all(|name| is_quantity(trim(name)));
        let fields = names.into_iter().map(|name| Field::new(name, DataType::Utf8, true));
        let schema = Arc::new(Schema::new(Vec::from_iter(fields)));
        let header =
            Header { schema: schema.clone(), layout: Some(layout), declarations, version: None };
        let parser = Parser { syntax, schema, worded_header };
        Ok((header, Self { blocks, parser, parsed: VecDeque::new(), expected_rows }))
    }

    pub fn expected_rows(&self) -> Option<u64> {
        self.expected_rows
    }

    pub fn next(&mut self) -> Option<Result<Chunk>> {
        if self.parsed.is_empty() {
            let Self { blocks, parser, .. } = self;
            let (whole_rows, width) =
                (|bytes: &_| parser.whole_rows(bytes), parser.schema.fields().len());
            let blocks = std::iter::from_fn(|| blocks.next(whole_rows, width).transpose());
            let wave = blocks.take(pipeline::wave()).enumerate().par_bridge();
            let mut wave: Vec<_> = wave
                .map(|(order, block)| (order, block.and_then(|block| parser.parse(block))))
                .collect();
            wave.sort_by_key(|(order, _)| *order);
            self.parsed.extend(wave.into_iter().map(|(_, chunk)| chunk));
        }
        self.parsed.pop_front()
    }
}

impl Parser {
    fn whole_rows(&self, bytes: &[u8]) -> Option<usize> {
        match self.syntax {
            Syntax::Delimited(dialect) => dialect.whole_rows(bytes),
            Syntax::Arff(_) => whole_lines(bytes),
        }
    }

    fn parse(&self, block: Block) -> Result<Chunk> {
        let (first_line, line_ends) = (block.line, block.line_ends as usize);
        let (text, width) = (block.into_text()?, self.schema.fields().len());
        // A row takes a line, and a byte for each cell.
        let rows = line_ends.min(text.len() / width) + 1;
        let mut grid;
        match &self.syntax {
            Syntax::Delimited(dialect) => {
                grid = Builder::new(rows, width, dialect.separator);
                self.parse_delimited(Records::new(&text, first_line, *dialect), &text, &mut grid)?;
            }
            Syntax::Arff(attributes) => {
                grid = Builder::new(rows, width, b',').copying();
                attributes.parse(&text, first_line, &mut grid)?;
            }
        }
        Ok(Chunk::of_text(grid.finish(text), self.schema.clone()))
    }

    fn parse_delimited(
        &self,
        mut records: Records<'_>,
        text: &str,
        grid: &mut Builder,
    ) -> Result<()> {
        let fields = self.schema.fields();
        let mut cells = Vec::with_capacity(fields.len());
        while let Some(Position { offset, line }) = records.read(&mut cells)? {
            let extra = cells.get(fields.len()..);
            if extra.is_none_or(|extra| extra.iter().any(|cell| !trim(cell).is_empty())) {
                return Err(Error::ragged(line, fields.len(), cells.len(), &text[offset..]));
            }
            if self.worded_header
                && fields.iter().zip(&cells).all(|(field, cell)| **field.name() == **cell)
            {
                return Err(Error::RepeatedHeader { line });
            }
            grid.push(text, &cells, line);
        }
        Ok(())
    }
}
