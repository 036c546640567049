use std::cmp::Reverse;
use std::collections::BTreeMap;

use odg_core::{Error, Result, RowId, Seed, param::Limits};
use rand::seq::SliceRandom;

/// One division of the rows into a test part and a training part, which is all the rest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    test: Vec<RowId>,
    rows: usize,
}

impl Split {
    /// The test rows, in ascending order.
    pub fn test(&self) -> &[RowId] {
        &self.test
    }

    /// The training rows, in ascending order.
    pub fn train(&self) -> Vec<RowId> {
        let mut held_out = self.test.iter().peekable();
        (0..self.rows as RowId).filter(|row| held_out.next_if_eq(&row).is_none()).collect()
    }
}

/// A way to divide rows into training and test parts. It is stratified unless told otherwise.
///
/// ```
/// use odg_core::Seed;
/// use odg_eval::Splitter;
///
/// let classes = [0, 0, 0, 0, 1, 1];
/// let splits = Splitter::k_fold(2)?.repeated(3)?.split(&classes, None, Seed(0))?;
/// assert_eq!(splits.len(), 6);
/// assert!(splits.iter().all(|split| split.test().iter().filter(|&&row| row >= 4).count() == 1));
/// # Ok::<(), odg_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Splitter {
    design: Design,
    repeats: usize,
    stratified: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Design {
    HoldOut(f64),
    KFold(usize),
    LeaveOut(usize),
}

impl Default for Splitter {
    /// Five folds, twice.
    fn default() -> Self {
        Self { repeats: 2, ..Self::new(Design::KFold(5)) }
    }
}

impl Splitter {
    /// The most splits that one splitter gives.
    pub const MAX_SPLITS: usize = 20_000;

    fn new(design: Design) -> Self {
        Self { design, repeats: 1, stratified: true }
    }

    /// Tests on `share` of the rows.
    pub fn hold_out(share: f64) -> Result<Self> {
        if share > 0.0 && share < 1.0 {
            Ok(Self::new(Design::HoldOut(share)))
        } else {
            Err(Error::parameter("hold-out", "above 0 and below 1", share))
        }
    }

    /// Tests on each of `folds` parts in turn. A class may have fewer rows than there are folds.
    pub fn k_fold(folds: usize) -> Result<Self> {
        if folds >= 2 {
            Ok(Self::new(Design::KFold(folds)))
        } else {
            Err(Error::parameter("folds", "at least 2", folds))
        }
    }

    /// Tests on every choice of `p` rows, or of `p` groups. With 1 this is leave-one-out.
    pub fn leave_out(p: usize) -> Result<Self> {
        Ok(Self::new(Design::LeaveOut(Limits::AtLeast(1).check("leave-out", p)?)))
    }

    /// Splits `repeats` times, each after a new shuffle. Leaving out has no shuffle to repeat.
    pub fn repeated(self, repeats: usize) -> Result<Self> {
        Ok(Self { repeats: Limits::AtLeast(1).check("repeats", repeats)?, ..self })
    }

    /// Ignores the classes, instead of giving every part its share of each.
    #[must_use]
    pub fn unstratified(self) -> Self {
        Self { stratified: false, ..self }
    }

    /// Whether test parts are too small to score alone, so that their predictions are pooled.
    pub(crate) fn pools(&self) -> bool {
        matches!(self.design, Design::LeaveOut(_))
    }

    /// Splits rows that have these `classes`. Rows that share a group stay on one side.
    pub fn split(&self, classes: &[u32], groups: Option<&[u32]>, seed: Seed) -> Result<Vec<Split>> {
        let rows = classes.len();
        let units = units(rows, groups)?;
        let needed = match self.design {
            Design::HoldOut(_) => 2,
            Design::KFold(folds) => folds,
            Design::LeaveOut(p) => p.saturating_add(1),
        };
        if units.len() < needed {
            let (what, found) = (if groups.is_some() { "groups" } else { "rows" }, units.len());
            let problem = format!("this split needs at least {needed} {what}, but has {found}");
            return Err(Error::Unsupported(problem));
        }
        let strata = if self.stratified { dense(classes) } else { vec![0; rows] };
        let repeat = |shares: &[f64], tested: usize| {
            check_count(self.repeats.saturating_mul(tested))?;
            let parts = |repeat| deal(&units, &strata, shares, seed.child(repeat));
            let tests = (0..self.repeats as u64).flat_map(|i| parts(i).into_iter().take(tested));
            Ok(tests.collect())
        };
        let tests: Vec<Vec<RowId>> = match self.design {
            Design::HoldOut(share) => repeat(&[share, 1.0 - share], 1)?,
            Design::KFold(folds) => repeat(&vec![1.0; folds], folds)?,
            Design::LeaveOut(p) => combinations(&units, p)?,
        };
        if tests.iter().any(|test| test.is_empty() || test.len() == rows) {
            return Err(Error::Unsupported("this split leaves one side with no rows".to_owned()));
        }
        let split = |mut test: Vec<RowId>| {
            test.sort_unstable();
            Split { test, rows }
        };
        Ok(tests.into_iter().map(split).collect())
    }
}

/// The units of a split: the rows of each group, or single rows if there are no groups.
fn units(rows: usize, groups: Option<&[u32]>) -> Result<Vec<Vec<RowId>>> {
    let Some(groups) = groups else {
        return Ok((0..rows as RowId).map(|row| vec![row]).collect());
    };
    Error::check_length("groups", rows, groups.len())?;
    let mut units = BTreeMap::<u32, Vec<RowId>>::new();
    (0..).zip(groups).for_each(|(row, &group)| units.entry(group).or_default().push(row));
    Ok(units.into_values().collect())
}

/// Renumbers classes from 0 with no gaps.
fn dense(classes: &[u32]) -> Vec<usize> {
    let mut numbers = BTreeMap::new();
    let number = |class| {
        let next = numbers.len();
        *numbers.entry(class).or_insert(next)
    };
    classes.iter().map(number).collect()
}

/// Gives each unit, largest first, to the part that most lacks rows of the unit's strata.
fn deal(units: &[Vec<RowId>], strata: &[usize], shares: &[f64], seed: Seed) -> Vec<Vec<RowId>> {
    let mut totals = vec![0.0f64; strata.iter().max().map_or(0, |last| last + 1)];
    strata.iter().for_each(|&stratum| totals[stratum] += 1.0);
    let mut order: Vec<_> = units.iter().collect();
    order.shuffle(&mut seed.rng());
    order.sort_by_key(|unit| (Reverse(unit.len()), strata[unit[0] as usize]));

    let mut parts = vec![Vec::new(); shares.len()];
    let mut counts = vec![vec![0.0; totals.len()]; shares.len()];
    for unit in order {
        let unit_strata = || unit.iter().map(|&row| strata[row as usize]);
        let crowding = |part: usize| {
            let fill = unit_strata().map(|s| (counts[part][s] + 0.5) / totals[s].powi(2));
            (fill.sum::<f64>() / shares[part], parts[part].len() as f64 / shares[part])
        };
        let emptier = |best, part| if crowding(part) < crowding(best) { part } else { best };
        let part = (1..shares.len()).fold(0, emptier);
        unit_strata().for_each(|stratum| counts[part][stratum] += 1.0);
        parts[part].extend(unit);
    }
    parts
}

fn combinations(units: &[Vec<RowId>], p: usize) -> Result<Vec<Vec<RowId>>> {
    let n = units.len();
    (0..p.min(n - p)).try_fold(1, |count, i| check_count(count * (n - i) / (i + 1)))?;
    let mut chosen: Vec<usize> = (0..p).collect();
    let mut tests = Vec::new();
    loop {
        tests.push(chosen.iter().flat_map(|&unit| &units[unit]).copied().collect());
        let Some(i) = (0..p).rfind(|&i| chosen[i] < n - p + i) else { return Ok(tests) };
        let first = chosen[i] + 1;
        chosen[i..].iter_mut().zip(first..).for_each(|(slot, unit)| *slot = unit);
    }
}

fn check_count(splits: usize) -> Result<usize> {
    let limit = Splitter::MAX_SPLITS;
    if splits <= limit {
        return Ok(splits);
    }
    Err(Error::Unsupported(format!("that is more than {limit} splits; use fewer folds or repeats")))
}
