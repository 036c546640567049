//! Running work on all cores, without the GIL, where Ctrl-C can stop it.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use odg::Control;
use odg_core::parallel::lock;
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::error::value_error;

const SIGNAL_CHECK: Duration = Duration::from_millis(50);

/// The process that made each pool, and its number of threads. A forked worker inherits these
/// pools without their threads, so it has to make its own; rayon's global pool could not be remade.
static POOLS: Mutex<Vec<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(Vec::new());

/// The GIL is held here, so no fork can happen while the lock is taken.
fn pool(_: Python<'_>, threads: usize) -> PyResult<Arc<ThreadPool>> {
    let (process, mut pools) = (std::process::id(), lock(&POOLS));
    if let Some((.., pool)) = pools.iter().find(|pool| (pool.0, pool.1) == (process, threads)) {
        return Ok(pool.clone());
    }
    let pool = Arc::new(odg_core::parallel::pool(threads).map_err(value_error)?);
    pools.push((process, threads, pool.clone()));
    Ok(pool)
}

/// Runs `work` on `threads` threads, or on all cores for 0. A signal whose handler raises cancels
/// the work, and its exception is raised once the work has stopped.
pub(crate) fn run<T: Send, E: ToString + Send>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(&Control) -> Result<T, E> + Send,
) -> PyResult<T> {
    let control = &Control::default();
    run_under(py, threads, control, || work(control))
}

/// Like [`run`], for work that already has its `control`.
pub(crate) fn run_under<T: Send, E: ToString + Send>(
    py: Python<'_>,
    threads: usize,
    control: &Control,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> PyResult<T> {
    let pool = pool(py, threads)?;
    // A scope hands a panic on to this thread, where PyO3 makes it an exception.
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move |_| drop(sender.send(work())));
            wait(&receiver, control)?.map_err(value_error)
        })
    })
}

/// The next message. Call it without the GIL.
pub(crate) fn wait<T>(receiver: &Receiver<T>, control: &Control) -> PyResult<T> {
    loop {
        match receiver.recv_timeout(SIGNAL_CHECK) {
            Ok(message) => return Ok(message),
            Err(RecvTimeoutError::Timeout) => {
                Python::attach(|py| py.check_signals()).inspect_err(|_| control.cancel())?;
            }
            Err(stopped) => return Err(value_error(stopped)),
        }
    }
}
