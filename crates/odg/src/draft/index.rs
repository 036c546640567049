use std::borrow::Cow;

use odg_core::RowId;

use crate::NewRow;
use crate::rows::without;

/// Look-up tables that are brought up to date only when a step asks to see the rows.
pub(super) struct Index<'a> {
    pub classes: Cow<'a, [u32]>,
    pub members: Vec<Vec<RowId>>,
    /// The rows that are left, once any has been removed.
    pub present: Option<Vec<RowId>>,
    rows_seen: usize,
    removals_seen: usize,
}

impl<'a> Index<'a> {
    pub fn new(classes: &'a [u32], count: usize) -> Self {
        let members = vec![Vec::new(); count];
        Self { classes: classes.into(), members, present: None, rows_seen: 0, removals_seen: 0 }
    }

    pub fn update(&mut self, input_rows: usize, new: &[NewRow], removed: &[RowId]) {
        let unseen = &new[self.classes.len() - input_rows..];
        if !unseen.is_empty() {
            self.classes.to_mut().extend(unseen.iter().map(|row| row.class));
        }
        for (&class, id) in self.classes[self.rows_seen..].iter().zip(self.rows_seen as RowId..) {
            self.members[class as usize].push(id);
        }
        if let Some(present) = &mut self.present {
            present.extend(self.rows_seen as RowId..self.classes.len() as RowId);
        }
        self.rows_seen = self.classes.len();
        if removed.len() > self.removals_seen {
            let present =
                self.present.insert(without(0..self.rows_seen as RowId, removed).collect());
            self.members.iter_mut().for_each(Vec::clear);
            present
                .iter()
                .for_each(|&id| self.members[self.classes[id as usize] as usize].push(id));
            self.removals_seen = removed.len();
        }
    }
}
