//! Known faults of translation, each a small shader with a header that describes it.

use std::path::Path;

use fp64_lab_source::{Diagnostic, read_text};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use crate::cause::Signature;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/faults");

/// Starts each line of the header, which is TOML.
const HEADER_MARK: &str = "//!";

/// A fault, and the shader that shows it.
#[derive(Clone, Debug)]
pub struct KnownFault {
    /// Its file's name, without the extension.
    pub name: String,
    /// What its header says.
    pub header: Header,
    /// The shader, without the header.
    pub wgsl: String,
}

/// What is known of a fault.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    /// The tool that it is in.
    pub tool: String,
    /// What goes wrong, in a sentence.
    pub summary: String,
    /// What the specification says instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// What an author can write in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workaround: Option<String>,
    /// How it is told from other faults.
    #[serde(flatten)]
    pub signature: Signature,
}

impl KnownFault {
    /// The suite that comes with the lab, in order of name.
    pub fn built_in() -> Result<Vec<Self>, Diagnostic> {
        let parse = |file: &include_dir::File| {
            Self::parse(file.path(), file.contents_utf8().unwrap_or_default())
        };
        BUILT_IN.files().map(parse).collect()
    }

    /// The fault in a file.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::parse(path, &read_text(path)?)
    }

    fn parse(path: &Path, text: &str) -> Result<Self, Diagnostic> {
        let (header, code): (Vec<_>, Vec<_>) =
            text.lines().partition(|line| line.starts_with(HEADER_MARK));
        let header =
            Vec::from_iter(header.iter().map(|line| &line[HEADER_MARK.len()..])).join("\n");
        let header = toml::from_str(&header).map_err(|error: toml::de::Error| {
            Diagnostic::new(format!(
                "the header of {} is not a fault's: {}",
                path.display(),
                error.message()
            ))
        })?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, header, wgsl: code.join("\n").trim().to_owned() + "\n" })
    }

    /// Its file.
    pub fn text(&self) -> Result<String, toml::ser::Error> {
        let header = toml::to_string(&self.header)?;
        let lines = header.lines().map(|line| format!("{HEADER_MARK} {line}\n"));
        Ok(String::from_iter(lines) + &self.wgsl)
    }
}
