//! Enforces `--memory` at run time, in case the memory estimates are too low.

use std::io;
use std::time::Duration;

use bytesize::ByteSize;
use mimalloc::sys::mi_option_purge_delay as PURGE_DELAY;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{exit, output};

/// The program and its buffers may need this much, however little is asked for.
const LEAST: u64 = 200_000_000;
const PERIOD: Duration = Duration::from_millis(4);

/// Starts a thread that watches memory use. Near `limit`, it makes the allocator release freed
/// memory at once, which is slow. If use still exceeds `limit`, it ends the process with an error.
pub fn start(limit: u64) -> io::Result<()> {
    let limit = limit.max(LEAST);
    let (Ok(mut system), Ok(pid)) = (System::new(), sysinfo::get_current_pid()) else {
        return Ok(());
    };
    let mut resident = move || {
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        system.process(pid).map_or(0, sysinfo::Process::memory)
    };
    std::thread::Builder::new().spawn(move || {
        let usual_delay = mimalloc::option_get(PURGE_DELAY);
        while let Some(used) = Some(resident()).filter(|&used| used <= limit) {
            let is_tight = used > limit / 3 * 2;
            mimalloc::option_set(PURGE_DELAY, if is_tight { 0 } else { usual_delay });
            if is_tight {
                mimalloc::collect(true);
            }
            std::thread::sleep(PERIOD);
        }
        let _held = output::abandon();
        exit::now(format_args!(
            "this needs more than {} of memory; allow more, or use fewer rows or columns",
            ByteSize(limit).display().si()
        ));
    })?;
    Ok(())
}
