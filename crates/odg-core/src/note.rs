/// What parts chose from the data, and where they had to depart from the method.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Notes {
    /// Parameters that were taken from the data, with their values.
    pub chosen: Vec<(&'static str, f64)>,
    /// Each fallback taken, once.
    pub fallbacks: Vec<Fallback>,
}

impl Notes {
    /// Records a value that was taken from the data.
    pub fn choose(&mut self, name: &'static str, value: f64) {
        if !self.chosen.contains(&(name, value)) {
            self.chosen.push((name, value));
        }
    }

    /// Records a fallback.
    pub fn fall_back(&mut self, fallback: Fallback) {
        if !self.fallbacks.contains(&fallback) {
            self.fallbacks.push(fallback);
        }
    }

    /// Records everything in `other`.
    pub fn extend(&mut self, other: &Self) {
        other.chosen.iter().for_each(|&(name, value)| self.choose(name, value));
        other.fallbacks.iter().for_each(|fallback| self.fall_back(fallback.clone()));
    }
}

/// A departure from the method that awkward data forced. The target is still reached.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Fallback {
    #[error("too few rows for {from} neighbours, so {to} were used")]
    LoweredK { from: usize, to: usize },
    #[error("a row had no neighbour to draw towards, so it was copied")]
    CopiedRow,
    #[error("the method singled out no row, so all rows seeded evenly")]
    SeededEvenly,
    #[error("no cluster was found, so the noise rows seeded everything")]
    NoCluster,
    #[error("no cluster held enough of the class, so others were used")]
    NoSafeCluster,
    #[error("the filter would have removed the whole class, so it was kept")]
    ClassKept,
    #[error("no column varies, so rows inside a sphere could not move")]
    NowhereToPush,
    #[error("{rows} rows have no valid way out of the spheres, so they stay as they are")]
    NoWayOut { rows: usize },
    #[error(
        "{moved} of its {rows} rows were moved, so little of it is real; outliers and skewed \
         columns crowd the rest into the spheres, so clip or transform them, or use a method that \
         moves no rows"
    )]
    MostMoved { moved: usize, rows: usize },
    /// A fallback in a part of your own.
    #[error("{0}")]
    Other(String),
}
