//! The folder in which other versions are checked out and built.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::{Error, Scope};

/// The folder, which this process has to itself for as long as it holds this.
pub struct Cache {
    folder: PathBuf,
    /// Tells the user of slow work.
    pub(crate) note: fn(&str),
    _lock: File,
}

impl Cache {
    /// Opens the folder, waiting for any other process that has it.
    pub fn open(note: fn(&str)) -> Result<Self, Error> {
        let parent = fp64_lab_storage::cache_folder().ok_or(Error::NoCache)?;
        let open = || {
            let folder = std::path::absolute(parent.join("wgpu-builds"))?;
            fs::create_dir_all(&folder)?;
            let lock = File::create(folder.join("lock"))?;
            if lock.try_lock().is_err() {
                note(&format!("waiting for another fp64-lab to finish with {}", folder.display()));
                lock.lock()?;
            }
            Ok(Self { folder, note, _lock: lock })
        };
        open().map_err(Error::file(&parent))
    }

    /// The lab's own clone. All revisions take turns in it, so cargo rebuilds only what differs.
    pub(crate) fn tree(&self) -> PathBuf {
        self.folder.join("tree")
    }

    /// The worker's cargo package.
    pub(crate) fn package(&self) -> PathBuf {
        self.folder.join("package")
    }

    /// Cargo's target folder.
    pub(crate) fn target(&self) -> PathBuf {
        self.folder.join("target")
    }

    /// The inventory of `checkout` when it was last built.
    pub(crate) fn inventory(&self, checkout: &Path, scope: Scope) -> PathBuf {
        let key = hex::encode(&Sha256::digest(format!("{scope} {checkout:?}"))[..8]);
        self.folder.join(format!("inventory-{key}"))
    }

    /// The finished workers.
    pub(crate) fn workers(&self) -> PathBuf {
        self.folder.join("workers")
    }
}
