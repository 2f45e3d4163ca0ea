//! Reads and writes a capture's folder.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use fp64_lab_source::plain;
use serde::{Deserialize, Serialize};
use serde_json::Map;

use crate::{Api, Capture, Program, json};

/// The file that makes a folder a capture.
pub const MANIFEST: &str = "capture.json";
/// The version of the format that is written, and the newest that is read.
pub const FORMAT: u32 = 1;
/// The most bytes in all of a capture's files.
pub const MAX_BYTES: usize = 32 << 20;

const MAX_NAME_LENGTH: usize = 100;

/// Why a capture cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum CaptureError {
    #[error("cannot read {}: {why}", .path.display())]
    Unreadable { path: PathBuf, why: io::Error },
    #[error("cannot write {}: {why}", .path.display())]
    Unwritable { path: PathBuf, why: io::Error },
    #[error("{} is not a capture: it has no {MANIFEST}. `fp64-lab capture` makes one", .0.display())]
    NotACapture(PathBuf),
    #[error(
        "{} has format {format}, and this fp64-lab reads up to {FORMAT}. Install a newer one",
        .path.display()
    )]
    Newer { path: PathBuf, format: u32 },
    #[error("{} is not a valid capture: {}", .path.display(), plain(.why))]
    Invalid { path: PathBuf, why: String },
    #[error("{} passes the limit of {} MiB for a capture", .0.display(), MAX_BYTES >> 20)]
    TooLarge(PathBuf),
    #[error("{} exists and is not a capture, so it is left alone. Name another folder", .0.display())]
    Occupied(PathBuf),
    #[error("{} is not part of the capture there, and is in the way. Move it", .0.display())]
    InTheWay(PathBuf),
}

#[derive(Serialize)]
struct Manifest<'c> {
    format: u32,
    #[serde(flatten)]
    capture: &'c Capture,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

/// Whether a path is a capture's folder. The capture may still be invalid.
pub fn is_capture(path: &Path) -> bool {
    path.join(MANIFEST).is_file()
}

/// Whether a name can be a program's, or a file's without its extension. It cannot leave a folder.
fn is_plain_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(is_plain)
}

fn check_names(program: &Program) -> Result<(), String> {
    if !is_plain_name(&program.name) {
        return Err(format!("`{:.100}` is not a plain name for a program", program.name));
    }
    let stages =
        [(&program.vertex, "vert"), (&program.fragment, "frag"), (&program.compute, "wgsl")];
    for (entry, extension) in stages {
        let Some(entry) = entry else { continue };
        let extension = if program.api == Api::Webgpu { "wgsl" } else { extension };
        if !entry.file.strip_suffix(&format!(".{extension}")).is_some_and(is_plain_name) {
            return Err(format!(
                "`{:.100}` is not a plain name of a .{extension} file",
                entry.file
            ));
        }
    }
    Ok(())
}

/// Reads one of a capture's files, and takes its length from `room`.
fn read_file(folder: &Path, name: &str, room: &mut usize) -> Result<String, CaptureError> {
    let path = folder.join(name);
    let failed = |why| CaptureError::Unreadable { path: path.clone(), why };
    // A link in someone else's capture could put any of the reader's files into a report.
    if !fs::symlink_metadata(&path).map_err(failed)?.is_file() {
        return Err(failed(io::Error::other("it is not a plain file")));
    }
    let mut bytes = Vec::new();
    let file = File::open(&path).map_err(failed)?;
    file.take(*room as u64 + 1).read_to_end(&mut bytes).map_err(failed)?;
    *room = room.checked_sub(bytes.len()).ok_or_else(|| CaptureError::TooLarge(folder.into()))?;
    String::from_utf8(bytes).map_err(|why| failed(io::Error::other(why)))
}

impl Capture {
    /// Reads the capture in a folder, and checks that all which it refers to is there.
    pub fn read(folder: &Path) -> Result<Self, CaptureError> {
        let mut room = MAX_BYTES;
        let mut capture = Self::read_manifest(folder, &mut room)?;
        let texts = capture
            .files()
            .into_iter()
            .map(|file| read_file(folder, file, &mut room).map(|text| (file.to_owned(), text)));
        capture.shaders = texts.collect::<Result<_, _>>()?;
        Ok(capture)
    }

    fn read_manifest(folder: &Path, room: &mut usize) -> Result<Self, CaptureError> {
        if !is_capture(folder) {
            return Err(CaptureError::NotACapture(folder.into()));
        }
        let (text, path) = (read_file(folder, MANIFEST, room)?, folder.join(MANIFEST));
        let invalid = |why: String| CaptureError::Invalid { path: path.clone(), why };
        let unparsed = |why: serde_json::Error| invalid(format!("{why:.300}"));
        match serde_json::from_str(&text).map_err(unparsed)? {
            Version { format: FORMAT } => {}
            Version { format: 0 } => return Err(invalid("there is no format 0".into())),
            Version { format } => return Err(CaptureError::Newer { path, format }),
        }
        let mut fields: Map<String, serde_json::Value> =
            serde_json::from_str(&text).map_err(unparsed)?;
        fields.remove("format");
        let capture = serde_json::from_value::<Self>(fields.into()).map_err(unparsed)?;
        capture.check().map_err(invalid)?;
        Ok(capture)
    }

    fn files(&self) -> BTreeSet<&str> {
        self.programs.iter().flat_map(Program::entries).map(|entry| &entry.file[..]).collect()
    }

    fn check(&self) -> Result<(), String> {
        let (mut names, mut drawing) = (BTreeSet::new(), BTreeSet::new());
        for program in &self.programs {
            check_names(program)?;
            if !names.insert(&program.name) {
                return Err(format!("two programs are named `{}`", program.name));
            }
            drawing.extend(program.vertex.as_ref().map(|_| &program.name));
        }
        if let Some(at) = self.textures.iter().position(|texture| !texture.is_whole()) {
            return Err(format!("the words of texture {at} do not match its size"));
        }
        for (at, draw) in self.draws.iter().enumerate() {
            if !drawing.contains(&draw.program) {
                let name = &draw.program;
                return Err(format!(
                    "draw {at} uses `{name:.100}`, which is no program that draws"
                ));
            }
            if draw.textures.values().any(|texture| *texture >= self.textures.len()) {
                return Err(format!("draw {at} uses a texture that is not listed"));
            }
            if !(draw.viewport.width > 0.0 && draw.viewport.height > 0.0) {
                return Err(format!("the viewport of draw {at} is empty"));
            }
        }
        Ok(())
    }

    /// The files that [`write`](Self::write) may replace in a folder, or why it would refuse to.
    pub fn replaceable(folder: &Path) -> Result<BTreeSet<String>, CaptureError> {
        let is_empty = || folder.read_dir().is_ok_and(|mut files| files.next().is_none());
        if fs::symlink_metadata(folder).is_err() || is_empty() {
            return Ok(BTreeSet::new());
        }
        match Self::read_manifest(folder, &mut MAX_BYTES.clone()) {
            Ok(old) => Ok(old.files().into_iter().chain([MANIFEST]).map(str::to_owned).collect()),
            Err(CaptureError::NotACapture(_) | CaptureError::Invalid { .. }) => {
                Err(CaptureError::Occupied(folder.into()))
            }
            Err(other) => Err(other),
        }
    }

    /// Writes the capture to a folder that is new, empty or a capture, and gives its size in bytes.
    ///
    /// Files there that were not part of the old capture stay.
    pub fn write(&self, folder: &Path) -> Result<usize, CaptureError> {
        let invalid = |why: String| CaptureError::Invalid { path: folder.into(), why };
        self.check().map_err(invalid)?;
        let manifest = json::to_lines(&Manifest { format: FORMAT, capture: self });
        let manifest = manifest.map_err(|why| invalid(why.to_string()))?;
        let mut files = Vec::new();
        for file in self.files() {
            let text =
                self.shaders.get(file).ok_or_else(|| invalid(format!("{file} has no text")))?;
            files.push((file, text.as_bytes()));
        }
        files.push((MANIFEST, &manifest));
        let bytes = files.iter().map(|(_, contents)| contents.len()).sum();
        if bytes > MAX_BYTES {
            return Err(CaptureError::TooLarge(folder.into()));
        }
        let old = Self::replaceable(folder)?;
        for (name, _) in &files {
            let there = fs::symlink_metadata(folder.join(name));
            if there.is_ok_and(|there| there.is_dir() || !old.contains(*name)) {
                return Err(CaptureError::InTheWay(folder.join(name)));
            }
        }
        replace(folder, old, &files)
            .map_err(|why| CaptureError::Unwritable { path: folder.into(), why })?;
        Ok(bytes)
    }
}

/// No old file is touched until every new one is on the disk, so a full disk loses nothing.
fn replace(folder: &Path, mut old: BTreeSet<String>, files: &[(&str, &[u8])]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let drafts = tempfile::tempdir_in(folder)?;
    for (name, contents) in files {
        File::create_new(drafts.path().join(name))?.write_all(contents)?;
    }
    for (name, _) in files {
        fs::rename(drafts.path().join(name), folder.join(name))?;
        old.remove(*name);
    }
    old.iter().try_for_each(|name| match fs::remove_file(folder.join(name)) {
        Err(why) if why.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    })
}
