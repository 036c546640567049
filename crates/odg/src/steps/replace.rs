//! What undersamplers share: putting fewer rows in the place of a class.

use odg_core::{Float, Points, Result, RowId};

use crate::{Draft, NewRow, Target};

/// The rows that take the place of a class.
pub(super) enum Replacement<F> {
    /// Rows of the class itself. One that is named again is added as a copy.
    Kept(Vec<RowId>),
    /// New rows, and the parent of each.
    New(Vec<F>, Vec<RowId>),
}

/// Replaces each class that is above its target by `choose(class, its rows, the number to keep)`.
pub(super) fn cut_classes<F: Float>(
    draft: &mut Draft<'_, F>,
    target: &Target<usize>,
    choose: impl Fn(usize, Points<'_, F>, usize) -> Result<Replacement<F>>,
) -> Result<()> {
    let wanted = target.kept(draft.sizes());
    let view = draft.view()?;
    let matrix = view.points.matrix();
    let (mut removed, mut added, mut added_values) = (Vec::new(), Vec::new(), Vec::new());
    for (class, members) in
        view.members.iter().enumerate().filter(|(class, members)| wanted[*class] < members.len())
    {
        let new_row = |parent| NewRow { class: class as u32, parent, partner: None };
        match choose(class, Points::select(matrix, members)?, wanted[class])? {
            Replacement::Kept(mut kept) => {
                kept.sort_unstable();
                for pair in kept.windows(2).filter(|pair| pair[0] == pair[1]) {
                    added.push(new_row(pair[0]));
                    added_values.extend_from_slice(matrix.row(pair[0]));
                }
                kept.dedup();
                removed.extend(crate::rows::without(members.iter().copied(), &kept));
            }
            Replacement::New(values, parents) => {
                added.extend(parents.into_iter().map(new_row));
                added_values.extend(values);
                removed.extend(members);
            }
        }
    }
    if !added.is_empty() {
        draft.append(added.len(), |_, values, new| {
            values.copy_from_slice(&added_values);
            new.copy_from_slice(&added);
            Ok(())
        })?;
    }
    draft.remove(removed)
}
