use std::cmp::Reverse;

use odg_core::EVIDENCE;

use crate::column::Column;
use crate::layout::MISSING;
use crate::variable::Variable;

const MOST_LEVELS: usize = 1024;

/// The values of an attribute that a rule can name: its commonest levels if it is discrete, and
/// otherwise its spikes, zero and its least value. A missing cell is one more.
pub(super) struct Levels {
    /// In rising order, each with its number of rows.
    pub values: Vec<(f64, usize)>,
    /// Each row's level. That of any other value is one past the last.
    pub codes: Vec<u16>,
    /// The number of rows with any other value.
    pub others: usize,
}

impl Levels {
    pub fn of(variable: &Variable, column: Option<&Column>) -> Self {
        let is_named = |&(value, count): &(f64, usize)| match column {
            _ if variable.is_discrete() => {
                variable.values.len() <= MOST_LEVELS || count as f64 >= EVIDENCE
            }
            Some(column) => {
                let is_least = value == 0.0 || value == variable.values[0];
                (is_least && count as f64 >= EVIDENCE)
                    || (count > 1 && column.spikes.contains(&value))
            }
            None => false,
        };
        let mut values = Vec::from_iter(variable.tally().filter(is_named));
        if values.len() > MOST_LEVELS {
            values.sort_by_key(|&(_, count)| Reverse(count));
            values.truncate(MOST_LEVELS);
            values.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        values.extend((variable.missing > 0).then_some((MISSING, variable.missing)));
        // No rule has more evidence than there are rows outside the commonest level.
        let others = |&(_, count): &(f64, usize)| (variable.cells.len() - count) as f64;
        if values.iter().map(others).reduce(f64::min).is_none_or(|others| others < EVIDENCE) {
            return Self { values: Vec::new(), codes: Vec::new(), others: variable.cells.len() };
        }
        let code = |&cell: &f64| {
            let at = values.partition_point(|&(value, _)| value < cell);
            if values.get(at).is_some_and(|&(value, _)| value == cell) { at } else { values.len() }
        };
        let others = variable.cells.len() - values.iter().map(|&(_, count)| count).sum::<usize>();
        Self {
            codes: variable.cells.iter().map(|cell| code(cell) as u16).collect(),
            values,
            others,
        }
    }

    /// The number of rows with this code.
    pub fn count(&self, code: u16) -> usize {
        self.values.get(code as usize).map_or(self.others, |&(_, count)| count)
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }
}
