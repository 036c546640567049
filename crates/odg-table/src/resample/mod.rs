//! Resampling a table that is in memory.

pub(crate) mod decoder;
pub(crate) mod edit;
pub(crate) mod pool;
mod value_difference;
mod vote;

use std::ops::Range;

use arrow_array::RecordBatch;
use odg::{Dataset, NewRow, Origin, Patch};
use odg_core::{Control, Footprint, Matrix, RowId, parallel};

use self::decoder::RowDecoder;
use self::edit::Edits;
use self::pool::Pool;
use self::vote::Embedding;
use crate::chunk::{WIDE, rows_per_chunk};
use crate::piece::Piece;
use crate::{Chunk, Labelled, Levels, Method, Output, Provenance, Report, Result, Rows, pipeline};

/// New rows pass through several buffers, which stay in the cache if the pieces are small.
const NEW_PIECES_PER_CHUNK: usize = 8;

/// The result of resampling a table. Its rows are made when they are asked for.
#[derive(Debug)]
pub struct Resampled<'a> {
    data: &'a Labelled,
    patch: Patch<f64>,
    /// The valid cells of each chunk's moved rows.
    moved: Vec<Option<Chunk>>,
    decoder: Option<RowDecoder>,
    levels: Levels,
    control: Control,
    report: Report,
}

/// The rows that make one piece of the output.
enum Span {
    Chunk(usize),
    New(Range<usize>),
}

impl Labelled {
    /// Runs `method`.
    ///
    /// ```
    /// use odg_table::{Format, Method, Options, Output, Table};
    ///
    /// let table = Table::from_bytes("age,plan,churn\n31,a,no\n45,b,no\n52,a,no\n23,b,yes\n")?;
    /// let method = Method::new(odg::methods::smote(5)?);
    /// let data = table.labelled(&Options::default(), method.control())?;
    /// let (mut csv, format) = (Vec::new(), Format::Text { separator: b',', gzip: false });
    /// data.resample(&method)?.write(Output { sink: &mut csv, format, provenance: false })?;
    /// assert!(csv.ends_with(b"52,a,no\n23,b,yes\n23,b,yes\n23,b,yes\n"));
    /// # Ok::<(), odg_table::Error>(())
    /// ```
    pub fn resample(&self, method: &Method) -> Result<Resampled<'_>> {
        let (typing, levels) = (self.typing(), method.levels);
        let ballots = vote::ballots(self, levels)?;
        let embedding = match levels {
            Levels::Nearest => {
                Embedding { values: self.matrix()?, ranges: typing.encoder().ranges().clone() }
            }
            Levels::Smotenc => {
                vote::by_median_deviation(self, method.resampler.geometry().scaling)?
            }
            // The vote makes the whole row, so the method has only to pick the parents.
            Levels::Smoten if method.resampler.footprint() == Footprint::NOTHING => {
                Embedding::point(self.classes().len())
            }
            Levels::Smoten => {
                return Err(crate::Error::Unsupported(
                    "SMOTE-N cannot look at the majority".into(),
                ));
            }
        };
        let dataset = Dataset::new(embedding.matrix()?, self.classes())?
            .with_ranges(embedding.ranges.clone())?;
        let mut patch =
            method.resampler.apply(&dataset.with_names(&typing.class_names()), &method.target)?;
        if levels == Levels::Smoten {
            patch.forget_partners();
        }
        if levels != Levels::Nearest && !patch.moved().is_empty() {
            return Err(crate::Error::Unsupported("SMOTE-NC and SMOTE-N cannot move rows".into()));
        }

        let sources = self.sources(patch.added());
        let mut decoder = None;
        if !sources.is_empty() {
            let columns = pipeline::map(0..typing.columns().len(), |column| {
                self.table().gather(column, &sources)
            })?;
            let mut batch = RecordBatch::try_new(typing.header().schema.clone(), columns)?;
            if !ballots.is_empty() {
                let voters = vote::voters(self, &embedding, &ballots, &sources, method)?;
                batch = vote::elect(self, &batch, &ballots, &voters)?;
            }
            let members = sources.iter().map(|&row| (row.into(), self.classes()[row as usize]));
            decoder = Some(RowDecoder::new(
                Pool::new(typing, batch, ballots.is_empty())?,
                members,
                method.seed(),
            ));
        }
        drop(embedding);

        let moved = pipeline::map(self.table().chunks(), |chunk| {
            edits(&patch, chunk).moved_cells(typing, chunk, method.seed())
        })?;
        let rounded = pipeline::map(moved.iter().flatten(), |cells| typing.encode(cells))?.concat();
        let put_back = if rounded.is_empty() {
            0
        } else {
            patch.count_put_back(Matrix::new(&rounded, typing.encoder().width())?)?
        };
        let report = Report::new(typing, patch.report().clone(), put_back);
        Ok(Resampled {
            data: self,
            patch,
            moved,
            decoder,
            levels,
            control: method.control().clone(),
            report,
        })
    }

    /// The rows that `new` ones may take cells from, in rising order.
    fn sources(&self, new: &[NewRow]) -> Vec<RowId> {
        let mut used = vec![false; self.classes().len()];
        for row in new {
            let partner =
                row.partner.filter(|&partner| self.classes()[partner as usize] == row.class);
            [row.parent].into_iter().chain(partner).for_each(|source| used[source as usize] = true);
        }
        (0..).zip(used).filter_map(|(row, used)| used.then_some(row)).collect()
    }
}

fn edits(patch: &Patch<f64>, chunk: &Chunk) -> Edits {
    let within = |rows: &[RowId]| {
        let before = |end| rows.partition_point(|&row| u64::from(row) < end);
        before(chunk.start)..before(chunk.end())
    };
    let positions =
        |rows: &[RowId]| rows[within(rows)].iter().map(|row| row - chunk.start as RowId).collect();
    let (moved, width) =
        (within(patch.moved()), patch.moved_values().len() / patch.moved().len().max(1));
    let points = patch.moved_values()[moved.start * width..moved.end * width].to_vec();
    Edits { removed: positions(patch.removed()), moved: positions(patch.moved()), points }
}

impl Resampled<'_> {
    /// What was done.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The changes to the encoded rows, with the spheres.
    pub fn patch(&self) -> &Patch<f64> {
        &self.patch
    }

    /// The whole output: the surviving input rows in order, then the new rows by class.
    pub fn rows(&self) -> Result<Vec<Rows>> {
        pipeline::map(self.spans(), |span| self.make(span)?.into_rows(self.data.typing()))
    }

    /// Writes the whole output, without holding it in memory.
    pub fn write(&self, output: Output<'_>) -> Result<()> {
        let advance = self.control.stage("writing", self.spans().count());
        output.write(
            self.data.typing(),
            self.spans().map(|span| Ok(advance(1).map(|()| span)?)),
            |span| self.make(span),
        )
    }

    fn spans(&self) -> impl Iterator<Item = Span> + Send {
        let typing = self.data.typing();
        let (width, added) = (typing.columns().len(), self.patch.added().len());
        let pieces = if width > WIDE { 1 } else { NEW_PIECES_PER_CHUNK };
        let new =
            parallel::blocks(added, rows_per_chunk(width, typing.row_bytes as usize) / pieces);
        (0..self.moved.len()).map(Span::Chunk).chain(new.map(Span::New))
    }

    fn make(&self, span: Span) -> Result<Piece> {
        self.control.check()?;
        let typing = self.data.typing();
        match (span, &self.decoder) {
            (Span::Chunk(nth), _) => {
                let chunk = &self.data.table().chunks()[nth];
                let classes = self.data.classes_in(chunk);
                edits(&self.patch, chunk).apply(typing, chunk, classes, self.moved[nth].as_ref())
            }
            (Span::New(rows), Some(decoder)) => {
                let provenance = self.patch.added()[rows.clone()].iter().map(|row| Provenance {
                    origin: Origin::Synthetic,
                    class: row.class,
                    parent: row.parent.into(),
                    partner: row.partner.map(Into::into),
                });
                let width = typing.encoder().width();
                let points = (self.levels != Levels::Smoten).then(|| {
                    Matrix::new(
                        &self.patch.added_values()[rows.start * width..rows.end * width],
                        width,
                    )
                });
                decoder.rows(typing, rows.start as u64, provenance.collect(), points.transpose()?)
            }
            (Span::New(_), None) => unreachable!("a new row has a parent"),
        }
    }
}
