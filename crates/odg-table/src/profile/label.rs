use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::cell::text::{Spellings, trimmed};
use crate::cell::words::{Gaps, is_dash, trim};
use crate::limits::MAX_CLASSES;
use crate::{CellRef, Chunk, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LabelProfile {
    /// The number of rows with each spelling; emptied once there are too many spellings.
    pub spellings: BTreeMap<String, u64>,
    pub too_many: bool,
    pub missing: u64,
    pub first_missing: Option<CellRef>,
    /// The number of text rows that hold only short dashes, and so may be horizontal rules.
    pub dashes: u64,
    pub first_dashes: Option<CellRef>,
}

impl LabelProfile {
    pub fn of(chunk: &Chunk, column: usize, gaps: Gaps) -> Result<Self> {
        let spellings = Spellings::of(&chunk.column(column))?;
        let mut profile = Self::default();
        for ((spelling, count), &row) in
            spellings.texts.iter().zip(spellings.counts()).zip(&spellings.firsts)
        {
            let spelling = spelling.unwrap_or_default();
            let cell = trim(spelling);
            if gaps.is_absent(cell) {
                profile.missing += count;
                profile
                    .first_missing
                    .get_or_insert_with(|| CellRef::new(chunk.place(row as usize), cell));
            } else {
                profile.add(spelling.to_owned(), count);
            }
        }
        if let Some(grid) = chunk.grid().filter(|_| trimmed(&spellings.texts).any(is_dash)) {
            let cell = |row, column| trim(grid.cell(row, column));
            let is_blank = |cell: &str| cell.is_empty() || is_dash(cell);
            let is_rule = |&row: &usize| {
                is_dash(cell(row, column)) && (0..chunk.width()).all(|at| is_blank(cell(row, at)))
            };
            for row in (0..chunk.rows()).filter(is_rule) {
                profile.dashes += 1;
                profile
                    .first_dashes
                    .get_or_insert_with(|| CellRef::new(chunk.place(row), cell(row, column)));
            }
        }
        Ok(profile)
    }

    fn add(&mut self, spelling: String, count: u64) {
        if !self.too_many {
            *self.spellings.entry(spelling).or_default() += count;
            self.too_many = self.spellings.len() > MAX_CLASSES;
        }
        if self.too_many {
            self.spellings.clear();
        }
    }

    pub fn merge(&mut self, other: Self) {
        if other.too_many {
            (self.too_many, self.spellings) = (true, BTreeMap::new());
        }
        other.spellings.into_iter().for_each(|(spelling, count)| self.add(spelling, count));
        (self.missing, self.dashes) = (self.missing + other.missing, self.dashes + other.dashes);
        CellRef::keep_first(&mut self.first_dashes, other.first_dashes);
        CellRef::keep_first(&mut self.first_missing, other.first_missing);
    }
}
