//! An output that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use anyhow::Context;
use odg_core::parallel::lock;
use tempfile::TempPath;

use crate::exit::usage;
use crate::signals;

/// The temporary file being written, global so that a signal handler can drop and so delete it.
static UNFINISHED: Mutex<Option<TempPath>> = Mutex::new(None);

/// Deletes the file being written. While the guard is held, no output can start or finish.
pub fn abandon() -> MutexGuard<'static, Option<TempPath>> {
    let mut unfinished = lock(&UNFINISHED);
    unfinished.take();
    unfinished
}

/// Whether a path stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether what is written to `path` comes out on standard output.
pub fn is_stdout(path: &Path) -> bool {
    is_standard(path) || path == Path::new("/dev/stdout")
}

/// Fills `path` by `write`, through a temporary file that takes its place only on success. A path
/// that cannot be written, or is one of the `inputs`, is refused before `write` starts.
pub fn write<T>(
    path: &Path,
    inputs: &[PathBuf],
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
    let target = follow_links(path).with_context(cannot)?;
    inputs.iter().try_for_each(|input| refuse_input(&target, input))?;
    let (mut file, is_alike) = create_beside(&target).with_context(cannot)?;
    let outcome = write(&mut file);
    drop(file);
    let mut unfinished = lock(&UNFINISHED);
    let (temporary, outcome) = (unfinished.take(), outcome?);
    let finish = |temporary: TempPath| match is_alike {
        true => Ok(temporary.persist(&target)?),
        false => io::copy(&mut File::open(&temporary)?, &mut File::create(&target)?).map(drop),
    };
    temporary.map(finish).transpose().with_context(cannot)?;
    Ok(outcome)
}

/// Resolves symbolic links, even dangling ones, so that writing replaces the file, not the link.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(next);
    }
    Err(io::Error::other("its links lead in a circle"))
}

fn refuse_input(target: &Path, input: &Path) -> anyhow::Result<()> {
    let source = match is_standard(input) {
        true => same_file::Handle::stdin().ok(),
        // Opening a named pipe here would consume it.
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

/// The temporary file, and whether it has the owner of any file that it is to replace. If not, its
/// contents have to be copied into that file.
fn create_beside(target: &Path) -> io::Result<(File, bool)> {
    let existing = fs::metadata(target).ok();
    if let Some(existing) = &existing {
        if existing.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        File::options().write(true).open(target)?;
    }
    signals::on_termination(abandon)?;
    let folder = target.parent().map_or_else(PathBuf::new, Into::into);
    let mut unfinished = lock(&UNFINISHED);
    // `create_new` gives the permissions of an ordinary file, not the private ones of a temporary.
    let create = |path: &Path| File::create_new(path);
    let (file, path) =
        tempfile::Builder::new().prefix(".odg-").make_in(folder, create)?.into_parts();
    let is_alike = existing.as_ref().is_none_or(|existing| copy_owner(existing, &file).is_ok());
    existing.map(|existing| file.set_permissions(existing.permissions())).transpose()?;
    *unfinished = Some(path);
    Ok((file, is_alike))
}

#[cfg(unix)]
fn copy_owner(from: &fs::Metadata, to: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(to, Some(from.uid()), Some(from.gid()))
}

#[cfg(not(unix))]
fn copy_owner(_: &fs::Metadata, _: &File) -> io::Result<()> {
    Ok(())
}
