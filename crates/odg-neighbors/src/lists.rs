use std::cmp::Ordering;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use odg_core::parallel::{self, lock};
use odg_core::{Error, Result, RowId};

/// One neighbour of a query.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Hit {
    /// The neighbour's position among the indexed points.
    pub row: RowId,
    /// Its distance from the query.
    pub distance: f64,
}

impl Hit {
    /// The order of hits: by distance, then by row.
    #[inline(always)]
    pub fn order(&self, other: &Self) -> Ordering {
        self.distance.total_cmp(&other.distance).then(self.row.cmp(&other.row))
    }
}

/// The hits of each query, nearest first. Clones share their storage.
#[derive(Debug, Clone)]
pub struct Lists {
    hits: Arc<Vec<Hit>>,
    spans: Arc<Vec<Range<usize>>>,
    longest: usize,
}

/// Threads write to stripes of this many queries, each behind its own lock.
const STRIPE: usize = 32;

type Report<'a, T> = &'a (dyn Fn(usize, T) + Sync);

impl Lists {
    /// The number of queries.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there were no queries.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The hits of one query. Like slice indexing, it panics if the query does not exist.
    #[inline]
    pub fn get(&self, query: usize) -> &[Hit] {
        let hits = &self.hits[self.spans[query].clone()];
        &hits[..hits.len().min(self.longest)]
    }

    /// The hits of each query in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Hit]> {
        (0..self.len()).map(|query| self.get(query))
    }

    /// The same lists, cut to at most `k` hits each.
    #[must_use]
    pub fn truncated(&self, k: usize) -> Self {
        Self { longest: self.longest.min(k), ..self.clone() }
    }

    /// The lists of some of the queries.
    pub(crate) fn select(&self, queries: &[usize]) -> Self {
        let spans = queries.iter().map(|&query| self.spans[query].clone()).collect();
        Self { spans: Arc::new(spans), ..self.clone() }
    }

    /// Gathers the sorted lists, of at most `k` hits, that `search` reports from any thread.
    pub(crate) fn from_sorted(
        queries: usize,
        k: usize,
        search: impl FnOnce(&(dyn Fn(usize, &[Hit]) + Sync)) -> Result<()>,
    ) -> Result<Self> {
        let mut hits = Vec::new();
        hits.try_reserve_exact(queries.saturating_mul(k))
            .map_err(|_| Error::parameter("k", "small enough for the lists to fit in memory", k))?;
        hits.resize(queries * k, Hit::default());
        let mut spans: Vec<_> = (0..queries).map(|query| query * k..query * k).collect();
        if k > 0 {
            let stripes = hits.chunks_mut(STRIPE * k).zip(spans.chunks_mut(STRIPE));
            let stripes: Vec<_> = stripes.map(Mutex::new).collect();
            search(&|query, found| {
                let (hits, spans) = &mut *lock(&stripes[query / STRIPE]);
                let (slot, len) = (query % STRIPE, found.len().min(k));
                hits[slot * k..][..len].copy_from_slice(&found[..len]);
                spans[slot].end = spans[slot].start + len;
            })?;
        }
        Ok(Self { hits: Arc::new(hits), spans: Arc::new(spans), longest: k })
    }

    /// Gathers and sorts the single hits that `search` reports in any order.
    pub(crate) fn from_unsorted(
        queries: usize,
        search: impl FnOnce(Report<'_, Hit>) -> Result<()>,
    ) -> Result<Self> {
        let lists: Vec<Mutex<Vec<Hit>>> = (0..queries).map(|_| Mutex::default()).collect();
        search(&|query, hit| lock(&lists[query]).push(hit))?;
        parallel::map(lists.chunks(1024), queries * 16, |lists| {
            lists.iter().for_each(|list| lock(list).sort_unstable_by(Hit::order))
        });
        Ok(Self::concat(lists.iter().map(|list| std::mem::take(&mut *lock(list)))))
    }

    fn concat(sorted: impl Iterator<Item = Vec<Hit>>) -> Self {
        let (mut hits, mut spans) = (Vec::new(), Vec::new());
        for mut list in sorted {
            spans.push(hits.len()..hits.len() + list.len());
            hits.append(&mut list);
        }
        Self { hits: Arc::new(hits), spans: Arc::new(spans), longest: usize::MAX }
    }
}

/// Each list is put in order.
impl FromIterator<Vec<Hit>> for Lists {
    fn from_iter<I: IntoIterator<Item = Vec<Hit>>>(lists: I) -> Self {
        Self::concat(lists.into_iter().map(|mut list| {
            list.sort_unstable_by(Hit::order);
            list
        }))
    }
}
