//! Lets one process at a time read and rewrite a baseline.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::Error;

/// A lock on a file in the baseline's folder, which is there only while the lock is held.
pub(super) struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    /// Waits until no other process holds it.
    pub fn take(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(".accept.lock");
        let held = fs::create_dir_all(folder).and_then(|()| hold(&path));
        Ok(Self { _held: held.map_err(|source| Error::write(&path, source))?, path })
    }
}

fn hold(path: &Path) -> io::Result<Handle> {
    loop {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        let held = Handle::from_file(file)?;
        // The last holder may have removed this file, and a lock on it would keep nobody out.
        match Handle::from_path(path) {
            Ok(current) if current == held => return Ok(held),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file that stays does no harm: the next holder uses it.
        _ = fs::remove_file(&self.path);
    }
}
