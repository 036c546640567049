use crate::MISSING;

/// The most levels that are one-hot encoded; more get a short code, so memory stays small.
pub const MAX_ONE_HOT: usize = 64;

/// The columns of such a code.
pub const CODE_COLUMNS: usize = 16;
/// Two random codes differ by this in half of their columns: a squared distance of 2.
const CODE_STEP: f64 = 0.5;

/// The levels of a categorical column that were seen, and where each lies in the matrix.
///
/// Two levels lie at a squared distance of 2: exactly if they are one-hot, and on average past
/// [`MAX_ONE_HOT`] levels. A missing or unseen value lies at 1 from every level.
#[derive(Debug, Clone, PartialEq)]
pub struct Levels {
    /// Each code's rank among the seen ones.
    ranks: Vec<u32>,
    seen: usize,
    varies: bool,
}

impl Levels {
    /// `seen[code]` tells whether that level occurs, and `missing` whether some row has none.
    pub fn new(seen: impl IntoIterator<Item = bool>, missing: bool) -> Self {
        let mut count = 0;
        let rank = |seen| {
            count += u32::from(seen);
            if seen { count - 1 } else { MISSING }
        };
        let ranks = seen.into_iter().map(rank).collect();
        Self { ranks, seen: count as usize, varies: count + u32::from(missing) > 1 }
    }

    pub(crate) fn width(&self) -> usize {
        if self.seen <= MAX_ONE_HOT { self.seen.max(1) } else { CODE_COLUMNS }
    }

    pub(crate) fn range(&self) -> (f64, f64) {
        if self.varies { (0.0, 1.0) } else { (self.seen as f64, self.seen as f64) }
    }

    /// Writes a level into `out`, which holds zeros.
    #[inline(always)]
    pub(crate) fn write(&self, code: u32, out: &mut [f64]) {
        let rank = self.ranks.get(code as usize).copied().unwrap_or(MISSING);
        if self.seen <= MAX_ONE_HOT {
            if let Some(hot) = out.get_mut(rank as usize) {
                *hot = 1.0;
            }
        } else if rank == MISSING {
            out.fill(CODE_STEP / 2.0);
        } else {
            let bits = scramble(rank as u16);
            for (bit, out) in out.iter_mut().enumerate() {
                *out = f64::from(bits >> bit & 1) * CODE_STEP;
            }
        }
    }
}

/// A bijection, so the first 65,536 levels all get different codes.
fn scramble(rank: u16) -> u16 {
    let round = |x: u16, odd: u16| (x ^ x >> 7).wrapping_mul(odd);
    let mixed = [0x9e37, 0x79b9, 0x7f4b].into_iter().fold(rank.wrapping_add(0x7c15), round);
    mixed ^ mixed >> 8
}
