//! Summaries of chunks that merge, in any order, into all that is needed to type the columns.

mod column;
mod distinct;
mod label;
mod tally;

use odg_core::Error as CoreError;
use serde::{Deserialize, Serialize};

pub(crate) use self::column::{ColumnProfile, TextProfile};
pub(crate) use self::distinct::Distinct;
pub(crate) use self::label::LabelProfile;
pub(crate) use self::tally::Tally;
use crate::grid::Grid;
use crate::profiler::Usage;
use crate::{Chunk, Profiler, Result};

/// For each column of a chunk, the numbers that profiling read, so that they are not read again.
pub(crate) type Parsed = Vec<Option<Vec<f64>>>;

/// A summary of some rows of a table. Its size does not grow with them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub(crate) rows: u64,
    /// The memory that their cells take.
    pub(crate) bytes: u64,
    pub(crate) columns: Vec<ColumnProfile>,
    pub(crate) label: LabelProfile,
}

impl Profile {
    /// Merges in the profile of other rows. The default profile is that of no rows.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        if self.rows == 0 {
            *self = other;
        } else if other.rows > 0 {
            CoreError::check_length("columns", self.columns.len(), other.columns.len())?;
            (self.rows, self.bytes) = (self.rows + other.rows, self.bytes + other.bytes);
            self.columns.iter_mut().zip(other.columns).for_each(|(this, other)| this.merge(other));
            self.label.merge(other.label);
        }
        Ok(())
    }
}

impl Profiler {
    /// Summarises one chunk.
    pub fn profile(&self, chunk: &Chunk) -> Result<Profile> {
        Ok(self.profile_and_parse(chunk)?.0)
    }

    pub(crate) fn profile_and_parse(&self, chunk: &Chunk) -> Result<(Profile, Parsed)> {
        CoreError::check_length("columns", self.usages.len(), chunk.width())?;
        let (mut columns, mut parsed) = (Vec::new(), Vec::new());
        let mut last_set = vec![0; chunk.rows()];
        let mut numbers = chunk.grid().map(Grid::plain_numbers).unwrap_or_default().into_iter();
        for (position, &usage) in self.usages.iter().enumerate() {
            let known = numbers.next().unwrap_or_default();
            let (mut column, values) = ColumnProfile::of(self, chunk, position, known)?;
            let values = values.filter(|_| matches!(usage, Usage::Inferred | Usage::Numeric));
            if let Some(values) = &values {
                column.overlap = overlap(values, position as u32, &mut last_set);
            }
            parsed.push(values.filter(|_| column.numbers.count() > 0));
            columns.push(column);
        }
        let label = self.label().map(|(column, rules)| LabelProfile::of(chunk, column, rules.gaps));
        let label = label.transpose()?.unwrap_or_default();
        Ok((Profile { rows: chunk.rows() as u64, bytes: chunk.bytes(), columns, label }, parsed))
    }
}

/// For a 0/1 column: one plus the position of the last earlier 0/1 column that is 1 in a row where
/// this one is 1, or 0 if there is none. Adjacent columns with no overlap form a one-hot group.
fn overlap(values: &[f64], position: u32, last_set: &mut [u32]) -> u32 {
    if values.iter().any(|&value| value != 0.0 && value != 1.0 && !value.is_nan()) {
        return 0;
    }
    let set = values.iter().zip(last_set).filter(|(value, _)| **value == 1.0);
    set.map(|(_, last)| std::mem::replace(last, position + 1)).max().unwrap_or(0)
}
