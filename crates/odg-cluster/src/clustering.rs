use std::collections::{BTreeMap, BTreeSet};

use odg_core::Notes;

odg_core::choice! {
    /// Where a row stands in its class.
    pub enum Role {
        /// Inside a cluster.
        Core = "core",
        /// At the edge of a cluster.
        Border = "border",
        /// In no cluster.
        Noise = "noise",
    }
}

/// Each row's cluster and role. Rows are named by position, and no cluster is empty.
#[derive(Debug, Clone, PartialEq)]
pub struct Clustering {
    labels: Vec<Option<usize>>,
    roles: Vec<Role>,
    members: Vec<Vec<usize>>,
    majority: Vec<usize>,
    /// What the clusterer chose from the data.
    pub notes: Notes,
}

impl Clustering {
    /// Takes each row's cluster and role. A row with no cluster is noise, and a noise row has no
    /// cluster. Clusters are renumbered from 0, in the order of their given numbers.
    pub fn new(rows: impl IntoIterator<Item = (Option<usize>, Role)>) -> Self {
        Self::with_majority(rows, |_| 0)
    }

    /// Like [`Self::new`], for clusters that also hold `majority(cluster)` rows of other classes.
    pub fn with_majority(
        rows: impl IntoIterator<Item = (Option<usize>, Role)>,
        majority: impl Fn(usize) -> usize,
    ) -> Self {
        let settle = |row| match row {
            (None, _) | (_, Role::Noise) => (None, Role::Noise),
            clustered => clustered,
        };
        let (mut labels, roles): (Vec<_>, Vec<_>) = rows.into_iter().map(settle).unzip();
        let given: BTreeSet<usize> = labels.iter().flatten().copied().collect();
        let numbers: BTreeMap<usize, usize> = given.iter().copied().zip(0..).collect();
        let mut members = vec![Vec::new(); numbers.len()];
        for (row, label) in labels.iter_mut().enumerate() {
            if let Some(label) = label {
                *label = numbers[label];
                members[*label].push(row);
            }
        }
        let majority = given.into_iter().map(majority).collect();
        Self { labels, roles, members, majority, notes: Notes::default() }
    }

    /// Each row's cluster.
    pub fn labels(&self) -> &[Option<usize>] {
        &self.labels
    }

    /// Each row's role.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// Each cluster's rows, in rising order.
    pub fn clusters(&self) -> &[Vec<usize>] {
        &self.members
    }

    /// The number of other classes' rows in each cluster; zeros unless those were clustered too.
    pub fn majority(&self) -> &[usize] {
        &self.majority
    }

    /// The rows that have `role`, in rising order.
    pub fn rows_with(&self, role: Role) -> Vec<usize> {
        (0..self.roles.len()).filter(|&row| self.roles[row] == role).collect()
    }

    /// A cluster's core rows, or all its rows if fewer than `least` are core.
    pub fn core_of(&self, cluster: usize, least: usize) -> Vec<usize> {
        let members = &self.members[cluster];
        let core: Vec<_> =
            members.iter().copied().filter(|&row| self.roles[row] == Role::Core).collect();
        if core.len() < least.max(1) { members.clone() } else { core }
    }
}
