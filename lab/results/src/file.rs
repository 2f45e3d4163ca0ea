//! Reading and writing the files that users keep.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de};

/// Why a file could not be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot use {}: {why}", path.display())]
    Malformed { path: PathBuf, why: String },
    #[error(
        "{} has format {version}, and this fp64-lab reads up to {newest}; upgrade fp64-lab",
        path.display()
    )]
    Newer { path: PathBuf, version: u32, newest: u32 },
}

impl Error {
    pub(crate) fn write(path: &Path, source: io::Error) -> Self {
        Self::Write { path: path.to_owned(), source }
    }
}

/// The one field that every version of every format has.
#[derive(Deserialize)]
pub(crate) struct Versioned {
    format_version: u32,
}

/// Reads a `format_version`, and fails at a newer one so that no more of the file is believed.
pub(crate) fn known_version<'de, D: Deserializer<'de>, const NEWEST: u32>(
    from: D,
) -> Result<u32, D::Error> {
    match u32::deserialize(from)? {
        version if version <= NEWEST => Ok(version),
        _ => Err(de::Error::custom("the format is newer")),
    }
}

/// The error for a file that did not parse. A newer format explains any complaint.
pub(crate) fn refusal(
    path: &Path,
    file: Option<Versioned>,
    newest: u32,
    why: impl ToString,
) -> Error {
    let path = path.to_owned();
    match file.map(|file| file.format_version) {
        Some(version) if version > newest => Error::Newer { path, version, newest },
        _ => Error::Malformed { path, why: why.to_string() },
    }
}

pub(crate) fn read(path: &Path) -> Result<String, Error> {
    let text = std::fs::read_to_string(path);
    let mut text = text.map_err(|source| Error::Read { path: path.to_owned(), source })?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}

/// Replaces a file in one step, so that a crash or a full disk leaves the old one whole.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), Error> {
    fp64_lab_storage::write_atomically(path, contents).map_err(|source| Error::write(path, source))
}
