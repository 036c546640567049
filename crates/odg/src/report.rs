use std::collections::BTreeMap;
use std::fmt;

use odg_cluster::Role;
use odg_core::{Fallback, Notes};

/// What a run did.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Report {
    /// Each class, in the order of the class numbers.
    pub classes: Vec<ClassReport>,
    /// Each oversampling round, and each class that a step had to treat specially.
    pub rounds: Vec<RoundReport>,
    /// The surviving input rows that end inside a sphere of another class which a cleaner was to
    /// empty: those with no valid way out, and those that [`Sampling`](crate::Scheme::Sampling)
    /// left out of that class's round. With the latter, it is `None` unless the data set is
    /// [audited](crate::Dataset::audited).
    pub enclosed: Option<usize>,
}

/// What happened to one class.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ClassReport {
    /// The class's name.
    pub class: String,
    /// Its rows in the input.
    pub before: usize,
    /// Its rows in the output.
    pub after: usize,
    /// The output rows that are synthetic.
    pub new: usize,
    /// The input rows that were moved.
    pub moved: usize,
    /// The input rows that were removed.
    pub removed: usize,
}

/// What one step did for one class.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct RoundReport {
    /// The step's position in the chain.
    pub step: usize,
    /// The class's name.
    pub class: String,
    /// The number of clusters, if the method clusters.
    pub clusters: Option<usize>,
    /// The class's rows by role, if the method clusters.
    pub roles: Option<RoleCounts>,
    /// The new rows by their parent's role, if the method clusters.
    pub drawn: Option<RoleCounts>,
    /// The parameters that were taken from the data.
    pub chosen: BTreeMap<&'static str, f64>,
    /// Each fallback taken.
    #[cfg_attr(feature = "serde", serde(serialize_with = "as_text"))]
    pub fallbacks: Vec<Fallback>,
}

/// A count for each role.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct RoleCounts {
    /// For core rows.
    pub core: usize,
    /// For border rows.
    pub border: usize,
    /// For noise rows.
    pub noise: usize,
}

impl FromIterator<(Role, usize)> for RoleCounts {
    fn from_iter<I: IntoIterator<Item = (Role, usize)>>(amounts: I) -> Self {
        let mut counts = Self::default();
        for (role, amount) in amounts {
            *match role {
                Role::Core => &mut counts.core,
                Role::Border => &mut counts.border,
                Role::Noise => &mut counts.noise,
            } += amount;
        }
        counts
    }
}

impl From<Notes> for RoundReport {
    fn from(Notes { chosen, fallbacks }: Notes) -> Self {
        Self { chosen: chosen.into_iter().collect(), fallbacks, ..Self::default() }
    }
}

impl Report {
    /// One sentence for each fallback, naming its class.
    pub fn warnings(&self) -> Vec<String> {
        let sentences = |round: &RoundReport| -> Vec<String> {
            let sentence = |fallback| format!("class {}: {fallback}", round.class);
            round.fallbacks.iter().map(sentence).collect()
        };
        self.rounds.iter().flat_map(sentences).collect()
    }
}

/// A table of the classes, followed by the warnings.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width =
            self.classes.iter().map(|class| class.class.chars().count()).fold(5, usize::max);
        write!(f, "{:width$}", "class")?;
        let titles = ["before", "after", "new", "moved", "removed"];
        titles.iter().try_for_each(|title| write!(f, " {title:>10}"))?;
        for ClassReport { class, before, after, new, moved, removed } in &self.classes {
            write!(f, "\n{class:width$}")?;
            write!(f, " {before:>10} {after:>10} {new:>10} {moved:>10} {removed:>10}")?;
        }
        if let Some(rows @ 1..) = self.enclosed {
            write!(f, "\nnote: {rows} of the input rows end inside another class's sphere")?;
        }
        self.warnings().iter().try_for_each(|warning| write!(f, "\nnote: {warning}"))
    }
}

#[cfg(feature = "serde")]
fn as_text<S: serde::Serializer>(fallbacks: &[Fallback], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(fallbacks.iter().map(Fallback::to_string))
}
