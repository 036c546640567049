//! Notices when a file has been written to.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::parquet::files_in;
use crate::Result;

/// A number that changes with a file, or with a folder's files. A pipe has none.
pub(super) fn of(path: &Path) -> Result<Option<u64>> {
    let files = match path.metadata()? {
        file if file.is_file() => vec![path.into()],
        folder if folder.is_dir() => files_in(path)?,
        _ => return Ok(None),
    };
    let mut hasher = DefaultHasher::new();
    for file in files {
        let metadata = file.metadata()?;
        (file, metadata.len(), metadata.modified().ok()).hash(&mut hasher);
        // Copying tools can restore the modification time, but not the inode's change time.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
        }
    }
    Ok(Some(hasher.finish()))
}
