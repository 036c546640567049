//! Copying and reordering rows in bulk.

use std::ops::Range;

use odg_core::{Float, RowId, parallel};

/// `rows` less the `removed` ones. Both are in rising order.
pub(crate) fn without(
    rows: impl Iterator<Item = RowId>,
    removed: &[RowId],
) -> impl Iterator<Item = RowId> {
    let mut removed = removed.iter().peekable();
    rows.filter(move |row| removed.next_if_eq(&row).is_none())
}

/// The stretches of `rows` between the `removed` ones.
fn stretches(rows: Range<usize>, removed: &[RowId]) -> impl Iterator<Item = Range<usize>> {
    let gaps = removed.iter().map(|&row| row as usize);
    let starts = [rows.start].into_iter().chain(gaps.clone().map(|row| row + 1));
    starts.zip(gaps.chain([rows.end])).map(|(start, end)| start..end)
}

/// Closes the gaps that the `removed` rows leave.
pub(crate) fn compact<T: Copy>(values: &mut [T], columns: usize, removed: &[RowId]) {
    let mut end = 0;
    for stretch in stretches(0..values.len() / columns, removed) {
        if stretch.start != end {
            values.copy_within(stretch.start * columns..stretch.end * columns, end * columns);
        }
        end += stretch.len();
    }
}

/// Copies all but the `removed` rows, on all threads.
pub(crate) fn copy_without<F: Float>(
    input: &[F],
    columns: usize,
    mut removed: &[RowId],
    mut out: &mut [F],
) {
    const VALUES_PER_TASK: usize = 1 << 19;
    let tasks = parallel::blocks(input.len() / columns, VALUES_PER_TASK / columns).map(|rows| {
        let gone = removed.partition_point(|&row| (row as usize) < rows.end);
        let target = out.split_off_mut(..(rows.len() - gone) * columns).unwrap_or_default();
        (stretches(rows, removed.split_off(..gone).unwrap_or_default()), target)
    });
    parallel::map(tasks, input.len(), |(stretches, target)| {
        let mut end = 0;
        for stretch in stretches {
            let values = &input[stretch.start * columns..stretch.end * columns];
            target[end..][..values.len()].copy_from_slice(values);
            end += values.len();
        }
    });
}

/// Moves each row to the place that `places` gives it, without a second buffer.
pub(crate) fn permute<T>(values: &mut [T], columns: usize, mut places: Vec<usize>) {
    for row in 0..places.len() {
        while places[row] != row {
            let other = places[row];
            let (before, after) = values.split_at_mut(other * columns);
            before[row * columns..][..columns].swap_with_slice(&mut after[..columns]);
            places.swap(row, other);
        }
    }
}
