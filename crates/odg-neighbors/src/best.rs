//! The `k` nearest hits found so far, for each query of a block.

use odg_core::RowId;

use crate::Hit;

/// Up to this `k`, a list is always sorted, at `k` steps per hit. Longer lists sort in batches.
const SHORT: usize = 48;

const NO_HIT: Hit = Hit { row: RowId::MAX, distance: f64::INFINITY };

pub(crate) struct Best {
    k: usize,
    /// The capacity of a list: `k` sorted hits, padded with [`NO_HIT`], then unsorted new ones.
    room: usize,
    hits: Vec<Hit>,
    /// For `k` above [`SHORT`]: each list's number of sorted hits, and its total number of hits.
    lengths: Vec<(usize, usize)>,
}

/// Orders hits by distance, then row. Distances are never negative, so their bits sort like them.
#[inline(always)]
fn key(hit: &Hit) -> u128 {
    u128::from(hit.distance.to_bits()) << 32 | u128::from(hit.row)
}

impl Best {
    pub fn new(lists: usize, k: usize) -> Self {
        let (room, long) = if k > SHORT { (k + k / 2, lists) } else { (k, 0) };
        Self { k, room, hits: vec![NO_HIT; lists * room], lengths: vec![(0, 0); long] }
    }

    /// An upper bound on the distance of the list's `k`-th nearest hit.
    #[inline(always)]
    pub fn furthest(&self, list: usize) -> f64 {
        self.hits[list * self.room + self.k - 1].distance
    }

    /// Adds a hit. Returns false if it is too far, or found to be a repeat, as filters may cause.
    #[inline(always)]
    pub fn insert(&mut self, list: usize, hit: Hit) -> bool {
        if self.k > SHORT {
            return self.queue(list, hit);
        }
        let best = &mut self.hits[list * self.k..][..self.k];
        // Counting the nearer hits finds the position without branching.
        let place = best.iter().filter(|other| key(other) < key(&hit)).count();
        if place == self.k || best[place].row == hit.row {
            return false;
        }
        let mut carried = hit;
        best[place..].iter_mut().for_each(|other| std::mem::swap(other, &mut carried));
        true
    }

    fn queue(&mut self, list: usize, hit: Hit) -> bool {
        let (hits, (ordered, length)) =
            (&mut self.hits[list * self.room..], &mut self.lengths[list]);
        if key(&hit) >= key(&hits[self.k - 1]) {
            return false;
        }
        hits[*length] = hit;
        *length += 1;
        if *length == if *ordered < self.k { self.k } else { self.room } {
            self.order(list);
        }
        true
    }

    /// Merges a long list's unsorted hits into its sorted ones, and drops duplicates.
    fn order(&mut self, list: usize) {
        let (hits, (ordered, length)) =
            (&mut self.hits[list * self.room..][..self.room], self.lengths[list]);
        hits[ordered..length].sort_unstable_by_key(key);
        // The stable sort merges two sorted runs in linear time.
        hits[..length].sort_by_key(key);
        let mut kept = 0;
        for at in 0..length {
            if kept < self.k && (kept == 0 || hits[kept - 1].row != hits[at].row) {
                hits[kept] = hits[at];
                kept += 1;
            }
        }
        hits[kept..self.k].fill(NO_HIT);
        self.lengths[list] = (kept, kept);
    }

    /// The final list, nearest first.
    pub fn finish(&mut self, list: usize) -> &[Hit] {
        if self.k > SHORT {
            self.order(list);
        }
        let best = &self.hits[list * self.room..][..self.k];
        &best[..best.partition_point(|hit| hit.row != NO_HIT.row)]
    }
}
