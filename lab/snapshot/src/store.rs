//! A folder of snapshots.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use similar::{Algorithm, TextDiff};

use crate::file::{self, Stored};
use crate::functions::changed_functions;
use crate::{Change, Error, Key, classify};

const ACCEPTED: &str = ".snap";
const PENDING: &str = ".snap.new";
/// After this long the diff settles for being right without being short.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

/// Today's code for a key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// The subject and back end.
    pub key: Key,
    /// The code, from [`render`](crate::render).
    pub text: String,
}

/// How today's code compares with the stored code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// They are the same.
    Matches,
    /// They differ, or the file is damaged.
    Changed {
        /// A unified diff from the stored code to today's.
        diff: String,
        /// Whether more than names changed.
        change: Change,
        /// The functions that differ or are new, as today's code names and orders them.
        functions: Vec<String>,
    },
    /// Nothing is stored.
    Missing,
}

/// A folder with one file for each key. It need not exist, and may hold other files.
#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// The store in `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// Where the snapshot of `key` is, or would be.
    pub fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(key.file_name())
    }

    /// Compares a snapshot with its file, and writes nothing.
    pub fn check(&self, snapshot: &Snapshot) -> Result<Status, Error> {
        if self.is_as_written(snapshot) {
            return Ok(Status::Matches);
        }
        let new = file::normalise(&snapshot.text);
        let name = snapshot.key.file_name();
        Ok(match file::read(&self.path(&snapshot.key))? {
            Stored::Nothing => Status::Missing,
            Stored::Ours(old) if old == new => Status::Matches,
            Stored::Ours(old) => Status::Changed {
                diff: diff(&name, &old, &new),
                change: classify(&old, &new),
                functions: changed_functions(&old, &new),
            },
            Stored::Other(old) => {
                let name = format!("{name} (damaged, or not written by fp64-lab)");
                let diff = diff(&name, &old, &file::contents(&new));
                Status::Changed { diff, change: Change::Code, functions: Vec::new() }
            }
        })
    }

    /// This tool's snapshots that belong to none of the `expected` keys, in order.
    pub fn orphans(&self, expected: &[Key]) -> Result<Vec<PathBuf>, Error> {
        self.unexpected(expected, ACCEPTED)
    }

    /// Whether the folder holds none of this tool's snapshots.
    pub fn is_empty(&self) -> Result<bool, Error> {
        Ok(self.orphans(&[])?.is_empty())
    }

    /// Stores the snapshots, and removes their pending files.
    pub fn write(&self, snapshots: &[Snapshot]) -> Result<(), Error> {
        for snapshot in snapshots {
            let path = self.path(&snapshot.key);
            if !self.matches(snapshot)? {
                file::write(&path, &snapshot.text)?;
            }
            file::remove(&pending(&path))?;
        }
        Ok(())
    }

    /// Stores the snapshots, and removes the orphans, which it returns.
    ///
    /// `expected` lists every key of the configuration, so that accepting some keeps the rest.
    pub fn accept(&self, snapshots: &[Snapshot], expected: &[Key]) -> Result<Vec<PathBuf>, Error> {
        self.write(snapshots)?;
        let accepted = snapshots.iter().map(|snapshot| &snapshot.key);
        let kept: Vec<Key> = accepted.chain(expected).cloned().collect();
        let orphans = self.orphans(&kept)?;
        for path in orphans.iter().chain(&self.unexpected(&kept, PENDING)?) {
            file::remove(path)?;
        }
        Ok(orphans)
    }

    /// Leaves a `.snap.new` file for `cargo insta review`, or removes a stale one after a match.
    pub fn write_pending(&self, snapshot: &Snapshot) -> Result<(), Error> {
        let path = pending(&self.path(&snapshot.key));
        if self.matches(snapshot)? {
            file::remove(&path)
        } else {
            file::write(&path, &snapshot.text)
        }
    }

    fn matches(&self, snapshot: &Snapshot) -> Result<bool, Error> {
        if self.is_as_written(snapshot) {
            return Ok(true);
        }
        let stored = file::read(&self.path(&snapshot.key))?;
        Ok(matches!(stored, Stored::Ours(old) if old == file::normalise(&snapshot.text)))
    }

    /// The usual match, which needs no parsing.
    fn is_as_written(&self, snapshot: &Snapshot) -> bool {
        let stored = fs::read(self.path(&snapshot.key));
        stored.is_ok_and(|bytes| bytes == file::contents(&snapshot.text).as_bytes())
    }

    /// This tool's files with the given ending that belong to none of the keys.
    fn unexpected(&self, expected: &[Key], ending: &str) -> Result<Vec<PathBuf>, Error> {
        let expected: HashSet<String> = expected.iter().map(Key::file_name).collect();
        let entries = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(Error::file("list", &self.folder))?,
        };
        let mut found = Vec::new();
        for entry in entries {
            let entry = entry.map_err(Error::file("list", &self.folder))?;
            let (name, path) = (entry.file_name(), entry.path());
            let Some(stem) = name.to_str().and_then(|name| name.strip_suffix(ending)) else {
                continue;
            };
            // Where case is ignored, a file spelt in another case is the expected one.
            let lower_case = stem.to_lowercase() + ACCEPTED;
            let is_expected = expected.contains(&lower_case)
                && (lower_case.starts_with(stem) || self.folder.join(&lower_case).exists());
            if !is_expected && path.is_file() && matches!(file::read(&path)?, Stored::Ours(_)) {
                found.push(path);
            }
        }
        found.sort();
        Ok(found)
    }
}

fn pending(path: &Path) -> PathBuf {
    path.with_added_extension("new")
}

fn diff(name: &str, old: &str, new: &str) -> String {
    let mut settings = TextDiff::configure();
    let lines = settings.algorithm(Algorithm::Patience).timeout(DIFF_PATIENCE).diff_lines(old, new);
    lines.unified_diff().header(name, "generated").to_string()
}
