//! Groups identical rows so that each is searched once. Their ties would otherwise defeat pruning.

use std::hash::BuildHasher;

use odg_core::{Float, Points, RowId, parallel};

const END: RowId = RowId::MAX;

/// For each position, the next one that holds the same row. Empty if all rows differ.
#[derive(Default)]
pub(crate) struct Copies(Vec<RowId>);

impl Copies {
    /// `first` and its copies, in rising order.
    #[inline(always)]
    pub fn of(&self, first: RowId) -> impl Iterator<Item = RowId> {
        let next = |&row: &RowId| self.0.get(row as usize).copied().filter(|&next| next != END);
        std::iter::successors(Some(first), next)
    }
}

/// The position of the first of each distinct row, in rising order, and the links to its copies.
pub(crate) fn collapse<F: Float>(points: Points<'_, F>) -> (Vec<RowId>, Copies) {
    let bytes = |position: RowId| bytemuck::cast_slice::<F, u8>(points.row(position as usize));
    let hasher = foldhash::quality::FixedState::default();
    let work = points.len() * (points.columns() + 16);

    const CHUNK: usize = 4096;
    let mut keys = vec![0u64; points.len()];
    parallel::map(keys.chunks_mut(CHUNK).enumerate(), work, |(chunk, keys)| {
        for (key, position) in keys.iter_mut().zip((chunk * CHUNK) as RowId..) {
            *key = hasher.hash_one(bytes(position)) << 32 | u64::from(position);
        }
    });
    parallel::sort(&mut keys);

    let mut next = Vec::new();
    let mut is_copy = vec![false; points.len()];
    let mut tails: Vec<RowId> = Vec::new();
    for same_hash in keys.chunk_by(|a, b| a >> 32 == b >> 32).filter(|run| run.len() > 1) {
        tails.clear();
        for position in same_hash.iter().map(|&key| key as RowId) {
            match tails.iter_mut().find(|tail| bytes(**tail) == bytes(position)) {
                Some(tail) => {
                    next.resize(points.len(), END);
                    next[*tail as usize] = position;
                    is_copy[position as usize] = true;
                    *tail = position;
                }
                None => tails.push(position),
            }
        }
    }
    drop(keys);
    let mut firsts = Vec::with_capacity(points.len());
    firsts.extend((0..points.len() as RowId).filter(|&position| !is_copy[position as usize]));
    (firsts, Copies(next))
}

/// The distinct rows among some points.
#[derive(Debug, Clone)]
pub struct Distinct {
    /// The position at which each distinct row first appears, in rising order.
    pub firsts: Vec<RowId>,
    /// For each position, the number of its distinct row.
    pub numbers: Vec<usize>,
}

impl Distinct {
    /// Groups the rows that are equal bit for bit.
    pub fn of<F: Float>(points: Points<'_, F>) -> Self {
        let (firsts, copies) = collapse(points);
        let mut numbers = vec![0; points.len()];
        for (number, &first) in firsts.iter().enumerate() {
            copies.of(first).for_each(|copy| numbers[copy as usize] = number);
        }
        Self { firsts, numbers }
    }
}
