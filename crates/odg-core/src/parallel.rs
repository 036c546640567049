//! Threads for large jobs and none for small ones, with the same results either way.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::prelude::*;

use crate::{Error, Result};

/// Below this many elementary operations, waking another thread costs more than it saves.
const WORTH_THREADS: usize = 200_000;

/// The most threads that a pool can have.
pub const MAX_THREADS: usize = 1024;

/// A pool of `threads` threads, or of one for each core if that is 0.
pub fn pool(threads: usize) -> Result<rayon::ThreadPool> {
    if threads > MAX_THREADS {
        return Err(Error::parameter("threads", format!("at most {MAX_THREADS}"), threads));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::part("thread pool", error))
}

/// Whether a job of about `work` elementary operations should be spread over threads.
pub fn worthwhile(work: usize) -> bool {
    work >= WORTH_THREADS
}

/// Maps `items` in order, on rayon's current pool if the whole job's `work` is [`worthwhile`].
pub fn map<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    work: usize,
    task: impl Fn(T) -> U + Sync + Send,
) -> Vec<U> {
    if worthwhile(work) {
        // A few tasks may each be long, so they are handed out one by one; many go in runs.
        let items = Vec::from_iter(items);
        let run = items.len().div_ceil(256 * rayon::current_num_threads()).max(1);
        items.into_par_iter().with_max_len(run).map(task).collect()
    } else {
        items.into_iter().map(task).collect()
    }
}

/// Like [`map`] for tasks that can fail. The error is that of the first failing item.
pub fn try_map<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    work: usize,
    task: impl Fn(T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    map(items, work, task).into_iter().collect()
}

/// Sorts `items`, on all threads if they are many.
pub fn sort<T: Ord + Send>(items: &mut [T]) {
    if worthwhile(items.len() * 8) { items.par_sort_unstable() } else { items.sort_unstable() }
}

/// Cuts `0..len` into ranges of `size`; the last may be shorter.
pub fn blocks(len: usize, size: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let size = size.max(1);
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

/// Locks a mutex and ignores poisoning, as rayon already passes a thread's panic to the caller.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A flag for each of some positions, which any thread can set.
#[derive(Debug)]
pub struct Flags(Vec<AtomicBool>);

impl Flags {
    /// Flags of which none is set.
    pub fn new(len: usize) -> Self {
        Self((0..len).map(|_| AtomicBool::new(false)).collect())
    }

    /// Sets one. Like slice indexing, it panics if the position does not exist.
    #[inline]
    pub fn set(&self, position: usize) {
        self.0[position].store(true, Relaxed);
    }

    /// Whether one is set. It panics as [`Self::set`] does.
    #[inline]
    pub fn is_set(&self, position: usize) -> bool {
        self.0[position].load(Relaxed)
    }

    /// The positions that are set, in rising order.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&position| self.is_set(position))
    }
}

/// The value in `cell`, computed on first use.
///
/// Threads that race may both compute it. Making one wait instead could deadlock, because a rayon
/// thread that waits inside `compute` takes up other tasks, which may ask for the same cell.
pub fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = compute()?;
    Ok(cell.get_or_init(|| value))
}
