//! Finds the groups of adjacent 0/1 columns of which no two are set in a row.

use std::ops::Range;

use super::{Column, Kind};
use crate::profiler::Usage;
use crate::{Profile, Profiler};

pub(super) fn mark_groups(columns: &mut [Column], profiler: &Profiler, profile: &Profile) {
    // Groups that cover every row go first, so that a rare flag next to one cannot split it.
    for complete in [true, false] {
        let mut start = 0;
        while start < columns.len() {
            let Some(group) = group_at(start, complete, columns, profiler, profile) else {
                start += 1;
                continue;
            };
            let reason = format!("{} to {}", columns[start].name, columns[group.end - 1].name);
            for column in &mut columns[group.clone()] {
                (column.kind, column.group, column.range) = (Kind::OneHot, Some(start), None);
                column.reason = Some(reason.clone());
            }
            start = group.end;
        }
    }
}

fn group_at(
    start: usize,
    complete: bool,
    columns: &[Column],
    profiler: &Profiler,
    profile: &Profile,
) -> Option<Range<usize>> {
    let (mut end, mut set_rows, mut set_columns) = (start, 0, 0);
    while let Some(set) = columns.get(end).and_then(rows_set)
        && profiler.usages[end] != Usage::Numeric
        && profile.columns[end].overlap as usize <= start
        && set_rows < profile.rows
        && (end > start || set > 0)
    {
        (end, set_rows, set_columns) =
            (end + 1, set_rows + set, set_columns + usize::from(set > 0));
    }
    (set_columns > 1 && (set_rows == profile.rows || !complete)).then_some(start..end)
}

/// In how many rows a 0/1 column is 1.
fn rows_set(column: &Column) -> Option<u64> {
    let summary = &column.quantity.as_ref().filter(|_| column.kind == Kind::Boolean)?.summary;
    Some((summary.mean() * summary.count() as f64).round() as u64)
}
