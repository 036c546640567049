use odg_core::EVIDENCE;

use super::near;
use crate::layout::MISSING;
use crate::variable::Variable;

/// Ties are kept if they make this share of the rows, and this many times those with the least lead.
const TIE_SHARE: f64 = 0.05;
const TIE_HEIGHT: f64 = 3.0;

/// One number never exceeds another.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Order {
    pub lower: usize,
    pub upper: usize,
    /// Whether the two are never equal either.
    pub is_strict: bool,
    /// Whether they are equal far more often than they are nearly so, as when one caps the other.
    pub is_often_tied: bool,
}

impl Order {
    #[inline(always)]
    pub fn forbids(&self, lower: f64, upper: f64) -> bool {
        lower != MISSING && (lower > upper || (self.is_strict && lower == upper))
    }

    /// The orders in which `lower` is the lower number, by rising position of the upper one.
    pub(super) fn above(lower: usize, variables: &[Variable]) -> Vec<Self> {
        let order = |upper: usize| {
            let (a, b) = (&variables[lower], &variables[upper]);
            if !a.is_quantity() || !b.is_quantity() || a.values.last() < b.values.first() {
                return None;
            }
            let (mut rows, mut ties, mut least) = (0, 0, (f64::INFINITY, 0));
            for (&a, &b) in a.cells.iter().zip(&b.cells) {
                if a != MISSING && b != MISSING {
                    (a <= b).then_some(())?;
                    (rows, ties) = (rows + 1, ties + usize::from(a == b));
                    least = match b - a {
                        lead if lead > 0.0 && lead < least.0 => (lead, 1),
                        lead => (least.0, least.1 + usize::from(lead == least.0)),
                    };
                }
            }
            let fewest =
                (TIE_SHARE * f64::from(rows)).max(EVIDENCE).max(TIE_HEIGHT * least.1 as f64);
            let order =
                Self { lower, upper, is_strict: ties == 0, is_often_tied: ties as f64 >= fewest };
            (f64::from(rows) * order.chance_to_break(a, b) >= EVIDENCE).then_some(order)
        };
        near(lower, variables.len()).filter(|&upper| upper != lower).filter_map(order).collect()
    }

    /// The chance that a value of `lower` and an independent one of `upper` break the order.
    fn chance_to_break(&self, lower: &Variable, upper: &Variable) -> f64 {
        let (mut uppers, mut below, mut pairs) = (upper.tally().peekable(), 0, 0);
        for (value, count) in lower.tally() {
            while let Some((_, more)) = uppers.next_if(|&(upper, _)| self.forbids(value, upper)) {
                below += more;
            }
            pairs += count as u64 * below as u64;
        }
        pairs as f64 / lower.present() as f64 / upper.present() as f64
    }

    /// The order of this pair among the results of [`Self::above`].
    pub(super) fn between(all: &[Vec<Self>], lower: usize, upper: usize) -> Option<&Self> {
        all[lower].binary_search_by_key(&upper, |order| order.upper).ok().map(|at| &all[lower][at])
    }

    /// Drops each order that two others imply, and keeps at most `most` for each lower number.
    pub(super) fn without_implied(
        all: &[Vec<Self>],
        variables: &[Variable],
        most: usize,
    ) -> Vec<Self> {
        let needed = |orders: &Vec<Self>| {
            // A number with more above it lies lower, so this puts the nearest uppers first.
            let (mut orders, mut kept) = (orders.clone(), Vec::<Self>::new());
            orders.sort_by_key(|order| std::cmp::Reverse(all[order.upper].len()));
            for order in orders {
                let implies = |first: &Self| {
                    let middle = first.upper;
                    variables[middle].missing == 0
                        && Self::between(all, middle, order.lower).is_none()
                        && Self::between(all, middle, order.upper).is_some_and(|second| {
                            first.is_strict || second.is_strict || !order.is_strict
                        })
                };
                if kept.len() < most && !kept.iter().any(implies) {
                    kept.push(order);
                }
            }
            kept
        };
        all.iter().flat_map(needed).collect()
    }
}
