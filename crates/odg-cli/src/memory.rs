//! How much memory this process may really use.

use std::io;

use bytesize::ByteSize;
use odg_table::THREAD_BYTES;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::watchdog;

#[derive(clap::Args)]
pub struct Memory {
    /// The memory to stay within, such as 500MB; a larger table is read in passes [default: what this process may use]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
}

impl Memory {
    /// Works out the memory budget, and starts the watchdog if `--memory` was given.
    pub fn budget(&self) -> io::Result<Budget> {
        self.memory.map(|limit| watchdog::start(limit.0)).transpose()?;
        Ok(Budget(self.memory.map_or_else(available, |size| size.0) / 4 * 3))
    }
}

/// The bytes for tables and matrices. The rest is left for the program, threads and buffers.
#[derive(Clone, Copy)]
pub struct Budget(pub u64);

impl Budget {
    /// Runs `work` on no more threads than there is room for, if each takes `thread_bytes`.
    pub fn confine<T: Send>(
        self,
        thread_bytes: u64,
        work: impl FnOnce() -> anyhow::Result<T> + Send,
    ) -> anyhow::Result<T> {
        match threads_within(self.0, thread_bytes) {
            threads if threads < rayon::current_num_threads() => {
                odg_core::parallel::pool(threads)?.install(work)
            }
            _ => work(),
        }
    }
}

fn threads_within(bytes: u64, thread_bytes: u64) -> usize {
    (bytes / thread_bytes.max(1)).max(1).try_into().unwrap_or(usize::MAX)
}

/// How many threads a limit on the address space leaves room for.
pub fn thread_limit() -> usize {
    resource_limit().map_or(usize::MAX, |bytes| threads_within(bytes / 2, THREAD_BYTES))
}

/// The least of the machine's available memory and the limits of this process and its cgroup.
fn available() -> u64 {
    // A third of an address space may go to reservations that hold no data.
    let limits = [system_limit(), resource_limit().map(|bytes| bytes / 3 * 2)];
    limits.into_iter().flatten().min().unwrap_or(u64::MAX)
}

fn system_limit() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let (own, nothing) = (ProcessesToUpdate::Some(&[pid]), ProcessRefreshKind::nothing());
    system.refresh_processes_specifics(own, false, nothing);
    // A cgroup counts reclaimable file cache as used, so subtract only resident memory.
    let cgroup = system.process(pid).and_then(|process| process.cgroup_limits());
    let cgroup = cgroup.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(cgroup)).filter(|&bytes| bytes > 0)
}

#[cfg(unix)]
fn resource_limit() -> Option<u64> {
    use rlimit::Resource;
    [Resource::AS, Resource::DATA].into_iter().filter_map(|resource| resource.get_soft().ok()).min()
}

#[cfg(not(unix))]
fn resource_limit() -> Option<u64> {
    None
}
