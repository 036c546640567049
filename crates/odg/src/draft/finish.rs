use std::collections::BTreeSet;

use odg_core::{Control, Fallback, Float, Matrix, Points, Result, RowId};

use crate::rows::{compact, permute};
use crate::spheres::enclosed;
use crate::{ClassReport, Draft, NewRow, Patch, Report, RoundReport};

impl<F: Float> Draft<'_, F> {
    /// Builds the patch: drops removed new rows, sorts the rest by class, and fills in the report.
    pub(crate) fn finish(mut self, control: &Control) -> Result<Patch<F>> {
        let enclosed = self.count_enclosed(control)?;
        drop(self.index);
        let (input_rows, columns) = (self.data.matrix.rows(), self.data.matrix.columns());
        let mut dropped =
            self.removed.split_off(self.removed.partition_point(|&id| (id as usize) < input_rows));
        dropped.iter_mut().for_each(|id| *id -= input_rows as RowId);
        if !self.new.is_empty() {
            let values = &mut self.buffer[input_rows * columns..][..self.new.len() * columns];
            compact(values, columns, &dropped);
            compact(&mut self.new, 1, &dropped);
            self.new.truncate(self.new.len() - dropped.len());
            sort_by_class(&mut self.new, values, columns, self.sizes.len());
        }
        self.moved.retain(|id, _| self.removed.binary_search(id).is_err());

        let report = |((class, &before), after): ((&String, _), _)| ClassReport {
            class: class.clone(),
            before,
            after,
            ..Default::default()
        };
        let sizes = self.data.names.iter().zip(&self.data.sizes).zip(self.sizes);
        let mut classes = Vec::from_iter(sizes.map(report));
        let class_of = |id: &RowId| self.data.classes[*id as usize] as usize;
        self.moved.keys().for_each(|id| classes[class_of(id)].moved += 1);
        self.removed.iter().for_each(|id| classes[class_of(id)].removed += 1);
        classes.iter_mut().for_each(|class| class.new = class.after + class.removed - class.before);
        for class in classes.iter().filter(|class| 2 * class.moved > class.before) {
            self.rounds.push(RoundReport {
                step: self.rounds.last().map_or(0, |round| round.step),
                class: class.class.clone(),
                fallbacks: vec![Fallback::MostMoved { moved: class.moved, rows: class.before }],
                ..RoundReport::default()
            });
        }
        Ok(Patch {
            columns,
            input_rows,
            removed: self.removed,
            moved: self.moved.keys().copied().collect(),
            moved_classes: self.moved.keys().map(|id| class_of(id) as u32).collect(),
            moved_values: self.moved.into_values().flatten().collect(),
            new: self.new,
            buffer: self.buffer,
            holds_input: self.holds_input,
            spheres: self.spheres,
            roles: self.roles,
            report: Report { classes, rounds: self.rounds, enclosed },
        })
    }

    /// The number of surviving input rows inside spheres that were to be emptied.
    fn count_enclosed(&self, control: &Control) -> Result<Option<usize>> {
        let (input, mut inside) = (self.data.matrix, BTreeSet::<RowId>::new());
        for clearance in self.clearances.iter().filter(|clearance| !clearance.spheres.is_empty()) {
            if clearance.suspects.is_none() && !self.data.is_audited {
                return Ok(None);
            }
            let all = || Vec::from_iter(0..input.rows() as RowId);
            let mut rows = clearance.suspects.clone().unwrap_or_else(all);
            rows.retain(|id| {
                (*id as usize) < input.rows() && self.removed.binary_search(id).is_err()
            });
            let (moved, unmoved): (Vec<_>, Vec<_>) =
                rows.into_iter().partition(|id| self.moved.contains_key(id));
            let values = Vec::from_iter(moved.iter().flat_map(|id| &self.moved[id]).copied());
            let places =
                [Matrix::new(&values, input.columns())?.into(), Points::select(input, &unmoved)?];
            for (ids, rows) in [&moved, &unmoved].into_iter().zip(places) {
                let class_of = |row: usize| self.data.classes[ids[row] as usize];
                let found = enclosed(&clearance.spheres, rows, class_of, control)?;
                inside.extend(found.into_iter().map(|row| ids[row]));
            }
        }
        Ok(Some(inside.len()))
    }
}

fn sort_by_class<F>(new: &mut [NewRow], values: &mut [F], columns: usize, classes: usize) {
    if new.is_sorted_by_key(|row| row.class) {
        return;
    }
    let mut next = vec![0; classes + 1];
    new.iter().for_each(|row| next[row.class as usize + 1] += 1);
    (0..classes).for_each(|class| next[class + 1] += next[class]);
    let place = |row: &NewRow| {
        next[row.class as usize] += 1;
        next[row.class as usize] - 1
    };
    permute(values, columns, new.iter().map(place).collect());
    new.sort_by_key(|row| row.class);
}
