//! SMOTE-N's space. A level's coordinates are the shares that the classes have among its rows. With
//! two classes, this gives the same neighbours as the value difference metric.

use std::hash::Hash;

use foldhash::HashMap;
use odg_core::{Attribute, Float, Points, Ranges, Result, RowId, parallel};
use odg_scene::Scene;

/// The number of `key`, where keys are numbered in the order in which they first appear.
fn number<K: Hash + Eq>(numbers: &mut HashMap<K, u32>, key: K) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}

/// For each attribute, a number for each row's value.
pub(crate) fn levels<F: Float>(rows: Points<'_, F>, attributes: &[&Attribute]) -> Vec<Vec<u32>> {
    let work = 8 * rows.len() * rows.columns();
    // Neighbouring attributes share cache lines, so each task takes several.
    let groups =
        parallel::map(attributes.chunks(attributes.len().div_ceil(4).max(1)), work, |group| {
            let mut numbers = vec![HashMap::default(); group.len()];
            let mut levels = vec![vec![0; rows.len()]; group.len()];
            for (position, row) in rows.iter().enumerate() {
                for ((attribute, numbers), levels) in
                    group.iter().zip(&mut numbers).zip(&mut levels)
                {
                    let cells = &row[attribute.columns.clone()];
                    // Adding 0 turns -0 into 0. Most attributes are one cell, and so compare no slice.
                    let first = (cells[0].to_f64() + 0.0).to_bits();
                    let rest =
                        (cells.len() > 1).then(|| bytemuck::cast_slice::<F, u8>(&cells[1..]));
                    levels[position] = number(numbers, (first, rest));
                }
            }
            levels
        });
    groups.into_iter().flatten().collect()
}

pub(crate) struct ValueDifference {
    /// The ids of all rows, in rising order.
    ids: Vec<RowId>,
    attributes: Vec<Shares>,
}

struct Shares {
    /// Each row's level.
    levels: Vec<u32>,
    /// For each level, the classes that have it, in order, with their shares of its rows.
    by_level: Vec<Vec<(u32, f64)>>,
}

impl ValueDifference {
    pub fn new<F: Float>(scene: &Scene<'_, F>) -> Self {
        let rows = scene.all_rows();
        let ids = rows.ids(0..rows.len());
        let shares = |levels: Vec<u32>| {
            let classes = ids.iter().map(|&id| scene.classes()[id as usize]);
            let mut pairs = Vec::from_iter(levels.iter().copied().zip(classes));
            pairs.sort_unstable();
            let by_level = pairs.chunk_by(|a, b| a.0 == b.0).map(|level| {
                let share = |run: &[(u32, u32)]| (run[0].1, run.len() as f64 / level.len() as f64);
                level.chunk_by(|a, b| a == b).map(share).collect()
            });
            Shares { by_level: by_level.collect(), levels }
        };
        let levels = levels(rows, &Vec::from_iter(scene.attributes()));
        Self { attributes: parallel::map(levels, 8 * rows.len() * rows.columns(), shares), ids }
    }

    /// The coordinates of `rows` in this space, and their ranges. A class that shares no level with
    /// `rows` gets no column, which saves memory when there are many classes.
    pub fn points<F: Float>(&self, rows: Points<'_, F>) -> Result<(Vec<F>, Ranges)> {
        let position = |row: usize| self.ids.partition_point(|&id| id < rows.id(row));
        let positions = &Vec::from_iter((0..rows.len()).map(position));
        let cells = || {
            self.attributes.iter().enumerate().flat_map(move |(nth, attribute)| {
                positions.iter().enumerate().flat_map(move |(row, &position)| {
                    let shares = attribute.by_level[attribute.levels[position] as usize].iter();
                    shares.map(move |&(class, share)| (row, (nth, class), share))
                })
            })
        };
        let mut numbers = HashMap::default();
        let columns = Vec::from_iter(cells().map(|(_, column, _)| number(&mut numbers, column)));
        let width = numbers.len();
        let (mut values, mut ranges) = (F::zeros(rows.len(), width)?, Ranges::empty(width));
        for ((row, _, share), column) in cells().zip(columns) {
            values[row * width + column as usize] = F::from_f64(share);
        }
        [0.0, 1.0].into_iter().for_each(|bound| ranges.include(&vec![bound; width]));
        Ok((values, ranges))
    }
}
