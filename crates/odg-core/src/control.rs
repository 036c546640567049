use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::{Error, Result};

/// How far one stage of the work has come. A run has several stages, each counting from zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// What is being done, such as "searching" or "drawing".
    pub stage: &'static str,
    /// The units finished.
    pub done: usize,
    /// The units in this stage.
    pub total: usize,
}

/// A handle that watches and cancels long work. Clones share their state.
#[derive(Clone, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    watcher: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Control {
    /// Calls `watcher`, from any thread, whenever a piece of work ends.
    #[must_use]
    pub fn on_progress(mut self, watcher: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.watcher = Some(Arc::new(watcher));
        self
    }

    /// A handle that is cancelled along with this one, but reports no progress.
    #[must_use]
    pub fn silent(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), watcher: None }
    }

    /// Makes the work return [`Error::Cancelled`] at its next check.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Fails once the work has been cancelled.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Starts a stage of `total` units. Call the result with the units just finished.
    pub fn stage(&self, stage: &'static str, total: usize) -> impl Fn(usize) -> Result<()> + Sync {
        let finished = AtomicUsize::new(0);
        move |units| {
            if let Some(watcher) = &self.watcher {
                let done = finished.fetch_add(units, Relaxed) + units;
                watcher(Progress { stage, done, total });
            }
            self.check()
        }
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control").field("cancelled", &self.cancelled).finish_non_exhaustive()
    }
}
