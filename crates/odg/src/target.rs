use std::fmt::Debug;

use odg_core::{Error, Result};

use crate::Effect;

/// The class sizes to reach. `L` is the label type, or `usize` for class numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Target<L> {
    amount: Amount<L>,
    filtered: Option<Vec<L>>,
}

#[derive(Debug, Clone, PartialEq)]
enum Amount<L> {
    Ratio(f64),
    Counts(Vec<(L, usize)>),
}

impl<L> Default for Target<L> {
    fn default() -> Self {
        Self::balanced()
    }
}

impl<L> Target<L> {
    /// Oversamplers match the largest class, and undersamplers the smallest.
    pub fn balanced() -> Self {
        Self::ratio(1.0)
    }

    /// Oversamplers bring each class up to `ratio` of the largest. Undersamplers cut each class
    /// until the smallest is `ratio` of it. The ratio is above 0 and at most 1.
    pub fn ratio(ratio: f64) -> Self {
        Self { amount: Amount::Ratio(ratio), filtered: None }
    }

    /// The final size of some classes. The others stay as they are.
    pub fn counts(counts: impl IntoIterator<Item = (L, usize)>) -> Self {
        Self { amount: Amount::Counts(counts.into_iter().collect()), filtered: None }
    }

    /// Lets filters remove rows of these classes, in place of their own choice of classes.
    #[must_use]
    pub fn filtering(self, classes: impl IntoIterator<Item = L>) -> Self {
        Self { filtered: Some(classes.into_iter().collect()), ..self }
    }
}

impl<L: Ord + Debug> Target<L> {
    /// The same target by class number, given the sorted distinct `labels`.
    pub fn numbered(&self, labels: &[L]) -> Result<Target<usize>> {
        let number =
            |label: &L| labels.binary_search(label).map_err(|_| absent(format!("{label:?}")));
        let amount = match &self.amount {
            Amount::Ratio(ratio) => Amount::Ratio(*ratio),
            Amount::Counts(counts) => {
                let counts = counts.iter().map(|(label, count)| Ok((number(label)?, *count)));
                Amount::Counts(counts.collect::<Result<_>>()?)
            }
        };
        let filtered = self.filtered.as_ref().map(|labels| labels.iter().map(number).collect());
        Ok(Target { amount, filtered: filtered.transpose()? })
    }
}

impl Target<usize> {
    /// The number of rows that an oversampler adds to each class.
    pub fn additions(&self, sizes: &[usize]) -> Vec<usize> {
        let largest = sizes.iter().copied().max().unwrap_or(0) as f64;
        let wanted = self.wanted(sizes, |ratio| largest * ratio);
        sizes.iter().zip(wanted).map(|(&size, wanted)| wanted.saturating_sub(size)).collect()
    }

    /// The number of rows that an undersampler keeps of each class.
    pub fn kept(&self, sizes: &[usize]) -> Vec<usize> {
        let smallest = smallest_class(sizes).map_or(0, |class| sizes[class]) as f64;
        let wanted = self.wanted(sizes, |ratio| smallest / ratio);
        sizes.iter().zip(wanted).map(|(&size, wanted)| wanted.min(size)).collect()
    }

    /// The classes named by [`Self::filtering`], if any were.
    pub fn filtered(&self) -> Option<&[usize]> {
        self.filtered.as_deref()
    }

    fn wanted(&self, sizes: &[usize], at_ratio: impl Fn(f64) -> f64) -> Vec<usize> {
        let wanted = |(class, &size): (usize, &usize)| match &self.amount {
            _ if size == 0 => 0,
            // In binary, 0.29 × 100 falls just short of 29.
            Amount::Ratio(ratio) => (at_ratio(*ratio) * (1.0 + 4.0 * f64::EPSILON)) as usize,
            Amount::Counts(counts) => {
                counts.iter().rfind(|of| of.0 == class).map_or(size, |of| of.1)
            }
        };
        sizes.iter().enumerate().map(wanted).collect()
    }

    /// Refuses data with one class, and a target that steps with these `effects` cannot reach.
    pub(crate) fn check(
        &self,
        sizes: &[usize],
        names: &[String],
        effects: &[Effect],
    ) -> Result<()> {
        match Vec::from_iter((0..sizes.len()).filter(|&class| sizes[class] > 0).take(2))[..] {
            [] => return Err(Error::NoRows),
            [only] => return Err(Error::OneClass { class: names[only].clone() }),
            _ => {}
        }
        let counts = match &self.amount {
            Amount::Counts(counts) => counts,
            Amount::Ratio(ratio) => return check_ratio(*ratio).map(drop),
        };
        for &(class, count) in counts {
            let size = sizes.get(class).copied().filter(|&size| size > 0);
            let size = size.ok_or_else(|| absent(class.to_string()))?;
            let problem = if count == 0 {
                "is 0, which would erase the class".to_owned()
            } else if count > size && !effects.contains(&Effect::Grows) {
                format!("is {count}, but it has {size} rows and the method adds none")
            } else if count < size && !effects.contains(&Effect::Shrinks) {
                format!(
                    "is {count}, but it already has {size} rows and the method does not undersample"
                )
            } else {
                continue;
            };
            return Err(Error::Target { class: names[class].clone(), problem });
        }
        Ok(())
    }
}

pub(crate) fn check_ratio(ratio: f64) -> Result<f64> {
    match ratio > 0.0 && ratio <= 1.0 {
        true => Ok(ratio),
        false => Err(Error::parameter("ratio", "above 0 and at most 1", ratio)),
    }
}

/// The smallest class that has rows; the first of them in a tie.
pub(crate) fn smallest_class(sizes: &[usize]) -> Option<usize> {
    (0..sizes.len()).filter(|&class| sizes[class] > 0).min_by_key(|&class| sizes[class])
}

fn absent(class: String) -> Error {
    Error::Target { class, problem: "names a class that has no rows".to_owned() }
}
