use odg_core::EVIDENCE;

use super::near;
use crate::column::Column;
use crate::layout::MISSING;
use crate::variable::Variable;

/// The dependencies together list about this many values, shared evenly among the attributes.
const MOST_VALUES: usize = 1 << 21;

/// Each value of one attribute goes with just one value of another, as a product has one price.
/// The values count together, so this also covers those that are too rare for an implication.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Dependency {
    pub when: usize,
    pub then: usize,
    /// The values that go together, in rising order of the first.
    pairs: Vec<(f64, f64)>,
    /// The pair that is least likely to be chance.
    pub example: (f64, f64),
}

impl Dependency {
    /// What `then` must be. A value that the sample lacks goes with what it has in the template.
    #[inline(always)]
    pub fn expected(&self, cells: &[f64], template: &[f64]) -> Option<f64> {
        let condition = cells[self.when];
        if condition == template[self.when] {
            return Some(template[self.then]);
        }
        let found = self.pairs.get(self.pairs.partition_point(|pair| pair.0 < condition));
        found.filter(|pair| pair.0 == condition).map(|pair| pair.1)
    }

    /// The attributes that `when` decides, by rising position.
    pub(super) fn on(when: usize, variables: &[Variable], column: Option<&Column>) -> Vec<Self> {
        let own = &variables[when];
        let repeats = own.cells.len() - own.kinds();
        let has_levels =
            own.is_discrete() || column.is_some_and(|column| !column.values.is_empty());
        // Of two attributes that decide each other, one rule is enough.
        let rank =
            |at: usize| (variables[at].kinds(), variables[at].is_nominal, std::cmp::Reverse(at));
        let is_evident = |other: &Variable| {
            repeats as f64 * (1.0 - other.commonest as f64 / own.cells.len() as f64) >= EVIDENCE
        };
        let others =
            near(when, variables.len()).filter(|&then| has_levels && rank(then) < rank(when));
        let found = others
            .filter(|&then| is_evident(&variables[then]))
            .filter_map(|then| Self::of(when, then, variables));
        found.take((MOST_VALUES / variables.len() / own.kinds().max(1)).max(1)).collect()
    }

    fn of(when: usize, then: usize, variables: &[Variable]) -> Option<Self> {
        let (own, other) = (&variables[when], &variables[then]);
        let gaps = (0..own.cells.len() as u32).filter(|&row| own.cells[row as usize] == MISSING);
        let (mut pairs, mut counts) = (Vec::<(f64, f64)>::new(), Vec::new());
        for row in own.rising().iter().copied().chain(gaps) {
            let pair = (own.cells[row as usize], other.cells[row as usize]);
            match pairs.last().zip(counts.last_mut()) {
                Some((last, count)) if last.0 == pair.0 => {
                    *count += (last.1 == pair.1).then_some(1)?
                }
                _ => {
                    pairs.push(pair);
                    counts.push(1);
                }
            }
        }
        let surprise = |at: usize| {
            f64::from(counts[at]) * (own.cells.len() as f64 / other.count(pairs[at].1) as f64).ln()
        };
        let example =
            pairs[(0..pairs.len()).max_by(|&a, &b| surprise(a).total_cmp(&surprise(b)))?];
        Some(Self { when, then, pairs, example })
    }

    /// Whether either attribute decides the other, given the results of [`Self::on`].
    pub(super) fn links(all: &[Vec<Self>], a: usize, b: usize) -> bool {
        let decides =
            |when: usize, then| all[when].binary_search_by_key(&then, |rule| rule.then).is_ok();
        decides(a, b) || decides(b, a)
    }
}
