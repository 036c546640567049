//! The rules of a table: learning them from its chunks, and listing them.

use std::sync::Arc;

use odg_core::{Control, Domain, RowId};
use odg_rules::{Rules, Sample, Sampling, Statement};

use crate::stream::Minority;
use crate::stream::source::{Picked, Source};
use crate::{Chunk, Labelled, Result, Typing, Words, pipeline};

impl Typing {
    /// How rows are picked to learn rules from, unless none are to be learnt.
    pub(crate) fn sampling(&self) -> Option<Sampling> {
        self.learns_rules().then(|| Sampling::for_rules(self.encoder(), &self.class_sizes()))
    }

    /// One chunk's part of the sample. `features` reads the rows that are picked.
    pub(crate) fn sample<'a>(
        &self,
        sampling: &Sampling,
        chunk: &Chunk,
        classes: &[u32],
        features: impl FnOnce(Vec<RowId>) -> Result<Picked<'a>>,
    ) -> Result<Sample> {
        let members = (chunk.start..).zip(classes.iter().copied());
        let members = Vec::from_iter(members.filter(|&(row, class)| sampling.picks(row, class)));
        if members.is_empty() {
            return Ok(Sample::default());
        }
        let (features, rows) =
            features(members.iter().map(|(row, _)| (row - chunk.start) as RowId).collect())?;
        Ok(Sample::of_picked(self.encoder(), &features, &rows, &members)?)
    }

    /// The rules, given the sample of all chunks.
    pub(crate) fn rules_of(&self, sample: &Sample) -> Result<Rules> {
        Ok(match sample.rows() {
            0 => Rules::declared(self.encoder()),
            _ => Rules::learn(self.encoder(), sample)?,
        })
    }
}

impl Labelled {
    pub(crate) fn domain(&self) -> Result<Option<Arc<dyn Domain<f64>>>> {
        let (typing, mut sample) = (self.typing(), Sample::default());
        if let Some(sampling) = typing.sampling() {
            let parts = pipeline::map(self.table().chunks(), |chunk| {
                let features = |rows| self.features_of(typing, chunk, rows);
                typing.sample(&sampling, chunk, self.classes_in(chunk), features)
            })?;
            parts.into_iter().for_each(|part| sample.merge(part));
        }
        Ok(typing.rules_of(&sample)?.into_domain())
    }

    /// The rules that new rows obey.
    pub fn rules(&self, control: &Control) -> Result<RuleList> {
        RuleList::of(self.typing(), self, control)
    }
}

/// The rules of a table in plain words.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct RuleList {
    /// The number of rows that they were learnt from: all, unless the table is large.
    pub rows: usize,
    /// The rules, by kind.
    pub rules: Vec<Statement>,
}

impl RuleList {
    pub(crate) fn of(typing: &Typing, source: &impl Source, control: &Control) -> Result<Self> {
        let Some(sampling) = typing.sampling() else { return Ok(Self::default()) };
        let picked = Minority::gather(typing, source, control, |chunk, classes| {
            Minority::of(typing, chunk, classes, |row, class| sampling.picks(row, class))
        })?;
        let ((cells, members), encoder) = (picked.into_rows(typing)?, typing.encoder());
        let (words, rows) = (Words::new(typing, cells)?, Vec::from_iter(0..members.len() as RowId));
        let sample = Sample::of_picked(encoder, &words.features, &rows, &members)?;
        Ok(Self {
            rows: rows.len(),
            rules: Rules::learn(encoder, &sample)?.describe(&sample, &words)?,
        })
    }
}
