//! Finds and reads the parts of a source.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Diagnostic, Source, nearest, script};

/// The longest file, and the longest text after splicing.
pub const MAX_BYTES: usize = 8 << 20;

/// One part of a source, as a configuration names it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a path, or { file = \"...\", export = \"...\" }")]
pub enum Part {
    /// A shader file.
    File(PathBuf),
    /// A string that a TypeScript or JavaScript file exports.
    Export {
        /// The script.
        file: PathBuf,
        /// The name that it exports, or `default`.
        export: String,
    },
}

/// What the paths of parts are relative to.
#[derive(Clone, Debug)]
pub enum Root {
    /// A folder on disk.
    Folder(PathBuf),
    /// Files in the binary, as a look-up from name to text.
    Embedded(fn(&Path) -> Option<&'static str>),
}

/// Reads a UTF-8 file of at most [`MAX_BYTES`].
pub fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let failed = |why: String| Diagnostic::new(format!("cannot read {}: {why}", path.display()));
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| failed(format!("{error}{}", neighbour_meant(path).unwrap_or_default())))?;
    if bytes.len() > MAX_BYTES {
        return Err(failed(format!("it is longer than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    String::from_utf8(bytes).map_err(|error| failed(format!("{error}; save it as UTF-8")))
}

/// The end of a message about a file that is not there, if its name is a slip from another's.
fn neighbour_meant(path: &Path) -> Option<String> {
    let typed = path.file_name().filter(|_| !path.exists())?.to_str()?;
    let neighbours = path.with_file_name(".").read_dir().ok()?.flatten();
    let meant = nearest(typed, neighbours.filter_map(|file| file.file_name().into_string().ok()))?;
    (meant != typed).then(|| format!("; did you mean `{meant}`?"))
}

impl Part {
    /// The file that holds it.
    pub fn file(&self) -> &Path {
        match self {
            Self::File(file) | Self::Export { file, .. } => file,
        }
    }
}

impl Root {
    /// Reads `parts` and joins them in order.
    pub fn load(&self, parts: &[Part]) -> Result<Source, Diagnostic> {
        let mut source = Source::default();
        for part in parts {
            source.append(&self.load_part(part)?);
        }
        Ok(source)
    }

    fn load_part(&self, part: &Part) -> Result<Source, Diagnostic> {
        let name = part.file();
        match (self, part) {
            (Self::Folder(folder), Part::Export { export, .. }) => {
                script::load(&folder.join(name), export)
            }
            (Self::Folder(_), Part::File(_)) if script::is_script(name) => {
                Err(Diagnostic::new(format!(
                    "{0} is a script, so name the string that it exports: \
                     source = {{ file = \"{0}\", export = \"NAME\" }}",
                    name.display()
                )))
            }
            (Self::Folder(folder), Part::File(_)) => {
                let path = folder.join(name);
                Ok(Source::from_text(&path, read_text(&path)?))
            }
            (Self::Embedded(text_of), _) => text_of(name)
                .map(|text| Source::from_text(format!("<built-in>/{}", name.display()), text))
                .ok_or_else(|| Diagnostic::new(format!("no built-in file {}", name.display()))),
        }
    }
}
