use std::collections::BTreeMap;

/// Labels of any ordered type, as class numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Classes<L> {
    /// The distinct labels in sorted order. A label's position is its class number.
    pub labels: Vec<L>,
    /// Each row's class number.
    pub numbers: Vec<u32>,
}

impl<L: Ord + Clone> Classes<L> {
    /// Numbers the distinct `labels`.
    pub fn of(labels: &[L]) -> Self {
        let mut seen = BTreeMap::new();
        let mut previous = None;
        let number = |label| match previous {
            Some((same, number)) if same == label => number,
            _ => {
                let next = seen.len() as u32;
                previous.insert((label, *seen.entry(label).or_insert(next))).1
            }
        };
        let mut numbers: Vec<u32> = labels.iter().map(number).collect();
        let mut ranks = vec![0; seen.len()];
        seen.values().zip(0..).for_each(|(&number, rank)| ranks[number as usize] = rank);
        numbers.iter_mut().for_each(|number| *number = ranks[*number as usize]);
        Self { labels: seen.into_keys().cloned().collect(), numbers }
    }
}

/// The ids of each class's rows, in rising order, given each row's class number.
pub fn members_by_class(classes: &[u32]) -> Vec<Vec<odg_core::RowId>> {
    let count = classes.iter().max().map_or(0, |&last| last as usize + 1);
    let mut members = vec![Vec::new(); count];
    (0..).zip(classes).for_each(|(id, &class)| members[class as usize].push(id));
    members
}
