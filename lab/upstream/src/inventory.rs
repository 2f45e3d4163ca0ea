//! Notices edits to a checkout that cargo would miss.
//!
//! Cargo rebuilds for a file that is newer than the last build. One that was put back with `mv`,
//! `cp -a` or `tar` is older, and the lab would report on code that is no longer there.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use crate::cargo::is_upstream;

/// A line about each file of a checkout's naga and wgpu, with the time that the file claims.
pub(crate) struct Inventory(Vec<(String, SystemTime)>);

impl Inventory {
    pub(crate) fn take(checkout: &Path) -> io::Result<Self> {
        let top = fs::read_dir(checkout)?.collect::<io::Result<Vec<_>>>()?;
        let crates = top.iter().filter(|entry| is_upstream(&entry.file_name().to_string_lossy()));
        let mut folders: Vec<_> = crates.map(fs::DirEntry::path).filter(|p| p.is_dir()).collect();
        let mut files = Vec::new();
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let (path, facts) = (entry.path(), entry.metadata()?);
                if !facts.is_dir() {
                    let time = facts.modified()?;
                    files.push((format!("{path:?} {} {time:?}", facts.len()), time));
                } else if entry.file_name() != "target" {
                    folders.push(path);
                }
            }
        }
        Ok(Self(files))
    }

    /// Whether a file has changed since `record` was saved, yet claims to be older than that.
    pub(crate) fn is_backdated(&self, record: &Path) -> bool {
        let saved = fs::metadata(record).and_then(|facts| facts.modified());
        let (Ok(saved), Ok(known)) = (saved, fs::read_to_string(record)) else { return false };
        let known: HashSet<&str> = known.lines().collect();
        self.0.iter().any(|(line, time)| *time <= saved && !known.contains(line.as_str()))
    }

    pub(crate) fn save(&self, record: &Path) -> io::Result<()> {
        fs::write(record, self.0.iter().map(|(line, _)| format!("{line}\n")).collect::<String>())
    }
}
