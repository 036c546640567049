//! Cleaning up when a signal ends the process.

use std::io;

/// Runs `clean_up` on a signal that ends the process, and holds its result until the end.
#[cfg(unix)]
pub fn on_termination<T>(clean_up: impl Fn() -> T + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    // A handler would undo `nohup`, so catch SIGHUP only if it is known not to be ignored.
    let is_wanted = |&signal: &i32| is_ignored(signal).map_or(signal != SIGHUP, |ignored| !ignored);
    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(is_wanted);
    let mut signals = signal_hook::iterator::Signals::new(fatal.chain([SIGXFSZ]))?;
    std::thread::Builder::new().spawn(move || {
        // Once SIGXFSZ is caught, the write that passes a size limit fails like any other.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            let _held = clean_up();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    })?;
    Ok(())
}

/// Whether this process ignores `signal`. `None` where there is no Linux `/proc` to ask.
#[cfg(unix)]
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some(u128::from_str_radix(mask.trim(), 16).ok()? >> (signal - 1) & 1 == 1)
}

#[cfg(not(unix))]
pub fn on_termination<T>(_: impl Fn() -> T + Send + 'static) -> io::Result<()> {
    Ok(())
}
