//! How much memory this process may really use.

use bytesize::ByteSize;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const BYTES_PER_THREAD: u64 = 32_000_000;

#[derive(clap::Args)]
pub struct Memory {
    /// The memory to stay within, such as 500MB; a larger table is read in passes [default: what this process may use]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
}

impl Memory {
    /// The bytes for tables and matrices. The rest is left for the program, its threads and its buffers.
    pub fn bytes(&self) -> u64 {
        self.memory.map_or_else(available, |size| size.0) / 4 * 3
    }

    /// Gives `work` the [bytes](Self::bytes), and runs it on no more threads than they have room for.
    pub fn confine<T: Send>(&self, work: impl FnOnce(u64) -> T + Send) -> odg::Result<T> {
        let bytes = self.bytes();
        Ok(match threads_within(bytes) {
            threads if threads < rayon::current_num_threads() => {
                odg::parallel::pool(threads)?.install(|| work(bytes))
            }
            _ => work(bytes),
        })
    }
}

/// How many threads have room for their stacks and buffers in `bytes`.
fn threads_within(bytes: u64) -> usize {
    (bytes / BYTES_PER_THREAD).max(1).try_into().unwrap_or(usize::MAX)
}

/// How many threads a limit on the address space leaves room for.
pub fn thread_limit() -> usize {
    resource_limit().map_or(usize::MAX, |bytes| threads_within(bytes / 2))
}

/// The least of the machine's available memory and the limits of this process and its cgroup.
fn available() -> u64 {
    // A third of an address space may go to reservations that hold no data.
    [system_limit(), resource_limit().map(|bytes| bytes / 3 * 2)]
        .into_iter()
        .flatten()
        .min()
        .unwrap_or(u64::MAX)
}

fn system_limit() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing(),
    );
    // Cached files count as used in a cgroup, though they give way, so only resident memory is taken off.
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
