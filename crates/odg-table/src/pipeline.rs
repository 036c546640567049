//! Work on all threads over more items than should be in memory at once.

use rayon::prelude::*;

use crate::Result;

/// How many items are in work together. The cap keeps memory flat on machines with many cores.
pub(crate) fn wave() -> usize {
    (2 * rayon::current_num_threads()).min(16)
}

/// Maps `items` in parallel and hands the results to `sink` in order. While one wave is mapped,
/// the last is sunk and the next is fetched.
pub(crate) fn run<T: Send, U: Send>(
    mut items: impl Iterator<Item = Result<T>> + Send,
    map: impl Fn(T) -> Result<U> + Sync + Send,
    mut sink: impl FnMut(U) -> Result<()> + Send,
) -> Result<()> {
    let mut fetch = || items.by_ref().take(wave()).collect::<Result<Vec<T>>>();
    let (mut waiting, mut done) = (fetch()?, Vec::new());
    if waiting.len() == 1 {
        return waiting.into_iter().try_for_each(|item| sink(map(item)?));
    }
    while !waiting.is_empty() {
        let (next, mapped) = rayon::join(
            || done.drain(..).try_for_each(|result| sink(result?)).and_then(|()| fetch()),
            || waiting.into_par_iter().with_max_len(1).map(&map).collect::<Vec<_>>(),
        );
        (waiting, done) = (next?, mapped);
    }
    done.into_iter().try_for_each(|result| sink(result?))
}

/// Maps `items` in order, in parallel if there are several. The error is the first item's.
pub(crate) fn map<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    let items = Vec::from_iter(items);
    let work = if items.len() > 1 { usize::MAX } else { 0 };
    odg_core::parallel::map(items, work, task).into_iter().collect()
}
