//! SMOTE-N's space. A level's coordinates are the shares that the classes have among its rows. With
//! two classes, this gives the same neighbours as the value difference metric.

use std::hash::Hash;

use foldhash::HashMap;
use odg_core::{Attribute, Float, Points, Ranges, Result, RowId, parallel};
use odg_scene::Scene;

/// Numbers the distinct `keys` in the order in which they first appear.
fn factorize<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> (Vec<u32>, usize) {
    let mut numbers = HashMap::default();
    let number = |key| {
        let next = numbers.len() as u32;
        *numbers.entry(key).or_insert(next)
    };
    (keys.map(number).collect(), numbers.len())
}

/// A number for each row's value of `attribute`. A missing value is one more level.
pub(crate) fn levels<F: Float>(rows: Points<'_, F>, attribute: &Attribute) -> Vec<u32> {
    let zero = [F::zeroed()];
    let key = |position: usize| {
        let cells = &rows.row(position)[attribute.columns.clone()];
        let is_imputed = attribute.imputed.binary_search(&rows.id(position)).is_ok();
        // -0 has other bits than 0.
        (is_imputed, bytemuck::cast_slice::<F, u8>(if cells == zero { &zero } else { cells }))
    };
    factorize((0..rows.len()).map(key)).0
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
        let shares = |attribute| {
            let levels = levels(rows, attribute);
            let classes = ids.iter().map(|&id| scene.classes()[id as usize]);
            let mut pairs = Vec::from_iter(levels.iter().copied().zip(classes));
            pairs.sort_unstable();
            let by_level = pairs.chunk_by(|a, b| a.0 == b.0).map(|level| {
                let share = |run: &[(u32, u32)]| (run[0].1, run.len() as f64 / level.len() as f64);
                level.chunk_by(|a, b| a == b).map(share).collect()
            });
            Shares { by_level: by_level.collect(), levels }
        };
        let work = 16 * rows.len() * rows.columns();
        Self { attributes: parallel::map(scene.attributes(), work, shares), ids }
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
        let (columns, width) = factorize(cells().map(|(_, column, _)| column));
        let (mut values, mut ranges) = (F::zeros(rows.len(), width)?, Ranges::empty(width));
        for ((row, _, share), column) in cells().zip(columns) {
            values[row * width + column as usize] = F::from_f64(share);
        }
        [0.0, 1.0].into_iter().for_each(|bound| ranges.include(&vec![bound; width]));
        Ok((values, ranges))
    }
}
