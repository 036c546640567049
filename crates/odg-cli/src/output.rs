//! An output that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Context;
use odg_core::parallel::lock;
use tempfile::TempPath;

use crate::exit::usage;

/// The file being written, where a signal can reach it. Dropping the path deletes the file.
static UNFINISHED: Mutex<Option<TempPath>> = Mutex::new(None);

/// Whether a path stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether what is written to `path` comes out on standard output.
pub fn is_stdout(path: &Path) -> bool {
    is_standard(path) || path == Path::new("/dev/stdout")
}

/// Fills `path` by `write`, through a temporary file that takes its place only on success.
/// `input` is never overwritten.
pub fn write<T>(
    path: &Path,
    input: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    if is_stdout(path) {
        let outcome = write(&mut io::stdout())?;
        io::stdout().flush()?;
        return Ok(outcome);
    }
    let cannot = || format!("cannot write {}", path.display());
    // A device or a named pipe cannot be replaced, and holds no file to leave behind.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return write(&mut File::options().write(true).open(path).with_context(cannot)?);
    }
    // Writing through a link keeps the link.
    let target =
        fs::canonicalize(path).or_else(|_| std::path::absolute(path)).with_context(cannot)?;
    refuse_input(&target, input)?;
    let mut file = create_beside(&target).with_context(cannot)?;
    let outcome = write(&mut file);
    drop(file);
    let mut unfinished = lock(&UNFINISHED);
    let (temporary, outcome) = (unfinished.take(), outcome?);
    temporary.map(|temporary| temporary.persist(&target)).transpose().with_context(cannot)?;
    Ok(outcome)
}

fn refuse_input(target: &Path, input: &Path) -> anyhow::Result<()> {
    let source = match is_standard(input) {
        true => same_file::Handle::stdin().ok(),
        // Opening a named pipe here would use it up.
        false => (input.is_file() || input.is_dir())
            .then(|| same_file::Handle::from_path(input).ok())
            .flatten(),
    };
    let is_source =
        |path: &Path| source.is_some() && same_file::Handle::from_path(path).ok() == source;
    if is_source(target) || target.parent().is_some_and(is_source) {
        return Err(usage(
            "the output would overwrite or become part of the input; choose another path",
        ));
    }
    Ok(())
}

fn create_beside(target: &Path) -> io::Result<File> {
    let existing = fs::metadata(target).ok().map(|metadata| metadata.permissions());
    if existing.as_ref().is_some_and(|permissions| permissions.readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    clean_up_on_signal()?;
    let folder = target.parent().map_or_else(PathBuf::new, Into::into);
    let mut unfinished = lock(&UNFINISHED);
    // `create_new` gives the permissions of an ordinary file, not the private ones of a temporary.
    let (file, path) = tempfile::Builder::new()
        .prefix(".odg-")
        .make_in(folder, |path| File::create_new(path))?
        .into_parts();
    existing.map(|permissions| file.set_permissions(permissions)).transpose()?;
    *unfinished = Some(path);
    Ok(file)
}

#[cfg(unix)]
fn clean_up_on_signal() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    std::thread::Builder::new().spawn(move || {
        // Once SIGXFSZ is caught, the write that passes a size limit fails like any other.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            let mut unfinished = lock(&UNFINISHED);
            unfinished.take();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
fn clean_up_on_signal() -> io::Result<()> {
    Ok(())
}
