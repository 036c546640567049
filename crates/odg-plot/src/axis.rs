use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use odg_core::{Attribute, Error, Matrix, Result, RowId};

use crate::canvas::{label, tick};

/// Rarer levels share one more place.
const MOST_LEVELS: usize = 11;
/// The characters that fit along a horizontal axis, and beside a vertical one.
const LINE: usize = 46;
const MARGIN: usize = 7;

/// One attribute of the data, as positions along a line.
#[derive(Debug, Clone)]
pub struct Axis {
    pub(crate) name: String,
    pub(crate) columns: Range<usize>,
    /// The encoding and the name of the level at each whole position. A number has none.
    levels: Vec<(Vec<f64>, String)>,
    origin: f64,
    stand_in: Option<f64>,
}

impl Axis {
    /// The numbers of one column, counted from `origin`. `stand_in` stands for a missing one.
    pub fn number(name: &str, column: usize, origin: f64, stand_in: Option<f64>) -> Self {
        Self {
            name: name.into(),
            columns: column..column + 1,
            levels: Vec::new(),
            origin,
            stand_in,
        }
    }

    /// The levels of an attribute of `rows`, from the commonest. `spell` names a row's level.
    pub fn levels<E: From<Error>>(
        name: &str,
        Attribute { columns, .. }: &Attribute,
        rows: Matrix<'_, f64>,
        spell: impl Fn(RowId) -> Result<String, E>,
    ) -> Result<Self, E> {
        let mut axis = Self { columns: columns.clone(), ..Self::number(name, 0, 0.0, None) };
        axis.check(rows)?;
        let mut counts = HashMap::<Vec<u64>, (usize, RowId)>::new();
        for (row, id) in rows.iter().zip(0..) {
            let key = row[columns.clone()].iter().map(|value| value.to_bits()).collect();
            counts.entry(key).or_insert((0, id)).0 += 1;
        }
        let mut counts = Vec::from_iter(counts.into_values());
        counts.sort_by_key(|&(count, first)| (Reverse(count), first));
        for &(_, first) in counts.iter().take(MOST_LEVELS) {
            axis.levels.push((rows.row(first)[columns.clone()].to_vec(), spell(first)?));
        }
        axis.levels.extend((counts.len() > MOST_LEVELS).then(|| (Vec::new(), "other".into())));
        Ok(axis)
    }

    pub(crate) fn check(&self, rows: Matrix<'_, f64>) -> Result<()> {
        match !self.columns.is_empty() && self.columns.end <= rows.columns() {
            true => Ok(()),
            false => Err(Error::parameter(&self.name, "a column of the data", self.columns.end)),
        }
    }

    /// The number of places, if it has levels.
    pub(crate) fn places(&self) -> Option<usize> {
        (!self.levels.is_empty()).then_some(self.levels.len())
    }

    pub(crate) fn is_missing(&self, row: &[f64]) -> bool {
        Some(row[self.columns.start]) == self.stand_in
    }

    pub(crate) fn position(&self, row: &[f64]) -> f64 {
        let Some(places) = self.places() else { return row[self.columns.start] - self.origin };
        let is_own = |(encoding, _): &(Vec<f64>, _)| *encoding == row[self.columns.clone()];
        self.levels.iter().position(is_own).unwrap_or(places - 1) as f64
    }

    /// The most ticks, and the text of the tick at a position.
    pub(crate) fn ticks(&self, is_vertical: bool) -> (usize, impl Fn(&f64) -> String) {
        let text = move |position: &f64| match self.places() {
            None => tick(position),
            Some(places) => {
                let is_whole = (position - position.round()).abs() < 1e-6 && *position > -0.5;
                let level = self.levels.get(position.round() as usize).filter(|_| is_whole);
                let room = if is_vertical { MARGIN } else { LINE / places };
                level.map_or(String::new(), |(_, name)| label(name, room.max(4)))
            }
        };
        (self.places().map_or(6, |places| places + 1), text)
    }
}
