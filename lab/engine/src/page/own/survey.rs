//! What a page asks about the user's own code. `web/survey-types.d.ts` is the other end.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fp64_lab_source::Location;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::calls::Calls;
use super::draws::Draws;

/// The questions about one shader file or one capture.
#[derive(Serialize, Deserialize)]
pub(super) struct Survey {
    pub path: PathBuf,
    /// What [`digest_of`] gave for it.
    pub digest: String,
    pub is_capture: bool,
    pub questions: Vec<Question>,
}

/// Whether a device keeps one function's answer, or leaves one vertex shader's vertices in place.
#[derive(Serialize, Deserialize)]
pub(super) struct Question {
    /// The function's name, or that of the vertex shader's file.
    pub name: String,
    pub location: Option<Location>,
    /// The command that writes a page which asks it again.
    pub arguments: Vec<String>,
    /// The harms that the audit says a compiler may do to it.
    pub predictions: Vec<Prediction>,
    /// The parts of it that the page cannot answer, each in a sentence.
    pub gaps: Vec<String>,
    pub asks: Asks,
}

/// A finding that is `broken`.
#[derive(Serialize, Deserialize)]
pub(super) struct Prediction {
    pub location: Option<Location>,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Asks {
    Calls(Calls),
    Draws(Draws),
    /// A page cannot run it, for this reason.
    Nothing(String),
}

impl Question {
    pub fn why_not_asked(&self) -> Option<String> {
        let Asks::Nothing(why) = &self.asks else { return None };
        Some(format!("`{}` is not run: {why}", self.name))
    }
}

/// A hash of a file, or of the files in a folder.
pub(super) fn digest_of(path: &Path) -> Result<String> {
    let mut hash = Sha256::new();
    for entry in walkdir::WalkDir::new(path).max_depth(1).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        let is_capture_file = |name: &str| {
            name == fp64_lab_capture::MANIFEST
                || fp64_lab_source::language_of_name(Path::new(name)).is_ok_and(|it| it.is_some())
        };
        let counts = entry.depth() == 0 || entry.file_name().to_str().is_some_and(is_capture_file);
        if entry.file_type().is_file() && counts {
            let read = std::fs::read(entry.path());
            hash.update(read.with_context(|| format!("cannot read {}", entry.path().display()))?);
        }
    }
    Ok(hex::encode(&hash.finalize()[..8]))
}
