//! Marks the groups of adjacent 0/1 columns of which no two are set in a row.

use odg_core::Indicator;

use super::{Column, Kind};
use crate::profiler::Usage;
use crate::{Profile, Profiler};

pub(super) fn mark_groups(columns: &mut [Column], profiler: &Profiler, profile: &Profile) {
    let indicator = |(at, column): (usize, &Column)| {
        let is_flag = column.kind == Kind::Boolean && profiler.usages[at] != Usage::Numeric;
        let summary = &column.quantity.as_ref().filter(|_| is_flag)?.summary;
        let set = (summary.mean() * summary.count() as f64).round() as u64;
        Some(Indicator { set, overlap: profile.columns[at].overlap as usize })
    };
    let indicators = columns.iter().enumerate().map(indicator).collect();
    for group in Indicator::groups(indicators, profile.rows) {
        let reason = format!("{} to {}", columns[group.start].name, columns[group.end - 1].name);
        for column in &mut columns[group.clone()] {
            (column.kind, column.group, column.range) = (Kind::OneHot, Some(group.start), None);
            column.reason = Some(reason.clone());
        }
    }
}
