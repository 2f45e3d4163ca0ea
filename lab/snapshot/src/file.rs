//! One file in insta's format.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, str};

use fp64_lab_storage::write_atomically;

use crate::Error;

/// Marks the files that this tool wrote. insta keeps it when it accepts one.
const SOURCE: &str = "fp64-lab";

/// What a snapshot's file holds.
pub(crate) enum Stored {
    /// There is no such file.
    Nothing,
    /// One of this tool's snapshots, and its code.
    Ours(String),
    /// Someone else's snapshot, or a damaged one, and its whole text.
    Other(String),
}

/// The code as insta compares and stores it.
pub(crate) fn normalise(code: &str) -> String {
    let code = code.trim_end();
    if code.contains('\r') { code.replace("\r\n", "\n") + "\n" } else { [code, "\n"].concat() }
}

/// The whole file for some code, byte for byte as insta writes it.
pub(crate) fn contents(code: &str) -> String {
    format!("---\nsource: {SOURCE}\n---\n{}", normalise(code))
}

pub(crate) fn read(path: &Path) -> Result<Stored, Error> {
    let bytes = match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Stored::Nothing),
        bytes => bytes.map_err(Error::file("read", path))?,
    };
    let text = String::from_utf8_lossy(&bytes);
    let unmarked = text.strip_prefix('\u{feff}');
    let whole = unmarked.unwrap_or(&text);
    // insta takes any other first line, even after a byte-order mark, for its old format, and prints.
    let snapshot = if str::from_utf8(&bytes).is_err() || whole.lines().next() != Some("---") {
        None
    } else if unmarked.is_some() {
        let mut copy = tempfile::NamedTempFile::new().map_err(Error::file("copy", path))?;
        copy.write_all(whole.as_bytes()).map_err(Error::file("copy", path))?;
        insta::Snapshot::from_file(copy.path()).ok()
    } else {
        insta::Snapshot::from_file(path).ok()
    };
    let ours = snapshot.filter(|snapshot| snapshot.metadata().source() == Some(SOURCE));
    Ok(match ours.as_ref().and_then(insta::Snapshot::as_text) {
        Some(code) => Stored::Ours(upgraded(normalise(&code.to_string()))),
        None => Stored::Other(whole.to_owned()),
    })
}

/// Earlier versions put `precision highp int;` before a GLSL library. That line was the lab's own,
/// so a snapshot that has it still describes the same library.
fn upgraded(code: String) -> String {
    const START: &str = "#version 300 es\nprecision highp float;\n";
    let rest =
        code.strip_prefix(START).and_then(|rest| rest.strip_prefix("precision highp int;\n"));
    match rest.filter(|library| library.starts_with("layout(std140) uniform;")) {
        Some(library) => [START, library].concat(),
        None => code,
    }
}

pub(crate) fn write(path: &Path, code: &str) -> Result<(), Error> {
    write_atomically(path, contents(code).as_bytes()).map_err(Error::file("write", path))
}

/// Removes the file if it is there.
pub(crate) fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome.map_err(Error::file("remove", path)),
    }
}
