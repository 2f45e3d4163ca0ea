//! Finds and reads the parts of a source.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};

use crate::{Diagnostic, Source, read_text, script};

/// One part of a source, as a configuration names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a path, or { file = \"...\", export = \"...\" }")]
pub enum Part {
    /// A shader file.
    File(PathBuf),
    /// A string that a TypeScript, JavaScript or Rust file holds.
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

impl Part {
    /// Reads a configuration's `source`: one part, or a list of them.
    pub fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Self>, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        #[serde(
            expecting = "expected a path, { file = \"...\", export = \"...\" } or a list of them"
        )]
        enum Parts {
            Many(Vec<Part>),
            One(Part),
        }
        Ok(match Parts::deserialize(from)? {
            Parts::Many(parts) => parts,
            Parts::One(part) => vec![part],
        })
    }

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
