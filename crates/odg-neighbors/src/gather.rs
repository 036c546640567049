//! Reduces each query's complete list of hits, without holding all the lists in memory at once.

use std::sync::Mutex;

use odg_core::Result;
use odg_core::parallel::{self, lock};

/// About this many bytes of hits are held at a time, if the queries are few.
const HELD_BYTES: usize = 16 << 20;
/// With many queries, the limit is this many bytes for each query instead.
const HELD_BYTES_PER_QUERY: usize = 512;

/// Calls `reduce` once for each query in `0..queries`, with all its hits in no particular order.
///
/// `search` runs a batch of queries, and reports each hit with its query's position in the batch.
/// The total number of hits can be quadratic in the rows, so queries with many hits are only
/// counted at first, and then run again a few at a time.
pub fn reduce_hits<T: Send, U: Send>(
    queries: usize,
    search: impl Fn(&[usize], &(dyn Fn(usize, T) + Sync)) -> Result<()>,
    reduce: impl Fn(usize, Vec<T>) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    // Gives each query's result, or `Err(number of hits)` if it has more than `most` hits.
    let run = |batch: &[usize], most: usize| {
        let lists = Vec::from_iter(batch.iter().map(|_| Mutex::new((Vec::new(), 0))));
        search(batch, &|place, hit| {
            let (hits, count) = &mut *lock(&lists[place]);
            *count += 1;
            if *count <= most {
                hits.push(hit);
            }
        })?;
        let work = 64 * lists.iter().map(|list| lock(list).0.len() + 1).sum::<usize>();
        parallel::try_map(batch.iter().zip(lists), work, |(&query, list)| {
            let (hits, count) = std::mem::take(&mut *lock(&list));
            Ok(if count <= most { Ok(reduce(query, hits)?) } else { Err(count) })
        })
    };
    let most = (HELD_BYTES / queries.max(1)).max(HELD_BYTES_PER_QUERY) / size_of::<T>().max(1);
    let mut results = run(&Vec::from_iter(0..queries), most)?;
    let mut next = 0;
    while next < queries {
        let (mut batch, mut held) = (Vec::new(), 0);
        while next < queries && held < most * queries {
            if let Err(count) = results[next] {
                batch.push(next);
                held += count;
            }
            next += 1;
        }
        if !batch.is_empty() {
            let found = run(&batch, usize::MAX)?;
            batch.into_iter().zip(found).for_each(|(query, result)| results[query] = result);
        }
    }
    Ok(results.into_iter().flatten().collect())
}
