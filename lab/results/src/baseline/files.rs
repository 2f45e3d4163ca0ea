//! The baseline's TOML files.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use fp64_lab_kernel::Backend;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

use super::audit_record::Unproved;
use crate::file::{known_version, read, refusal};
use crate::{Cause, Error, FlavorRecord, Target, audit, slug, write_atomically};

pub(super) const COSTS_FILE: &str = "costs.toml";
pub(super) const AUDITS_FILE: &str = "audits.toml";
/// TOML that is cut at the end of a line is still TOML, and what it has lost would be excused. So a
/// file with this first line must have the last one too. Those of 0.1.0 have neither.
const FIRST_LINE: &str = "# Written by `fp64-lab accept`, with a line that marks its end.";
const LAST_LINE: &str = "# End of the records.";

/// What is known of one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TargetFile {
    #[serde(deserialize_with = "known_version")]
    pub format_version: u32,
    pub target: Target,
    /// Each fact's last answer.
    #[serde(default)]
    pub facts: BTreeMap<String, bool>,
    /// The facts that a fault is known to leave unanswered.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unanswered_facts: BTreeMap<String, Cause>,
    #[serde(default)]
    pub flavors: BTreeMap<String, FlavorRecord>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CostsFile {
    #[serde(deserialize_with = "known_version")]
    pub format_version: u32,
    /// The cells that were over budget when they were accepted.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub over_budget: BTreeSet<String>,
    /// By flavor, operation and back end.
    #[serde(default)]
    pub inlined_size: BTreeMap<String, BTreeMap<String, BTreeMap<Backend, u64>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AuditsFile {
    #[serde(deserialize_with = "known_version")]
    pub format_version: u32,
    /// By flavor.
    #[serde(default)]
    pub verdicts: BTreeMap<String, audit::Verdict>,
    /// What was accepted of each flavor that is not proved. Files from version 0.1.0 do not say.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub unproved: BTreeMap<String, Unproved>,
}

pub(super) fn file_name(target: &Target) -> String {
    let device = target.device.as_deref().map(|device| format!(".{}", slug(device)));
    format!("{}{}.toml", slug(&target.selector()), device.unwrap_or_default())
}

/// The names of the folder's TOML files, but for those of costs and audits.
pub(super) fn target_file_names(folder: &Path) -> Result<Vec<String>, Error> {
    let entries = match std::fs::read_dir(folder).and_then(Iterator::collect) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        entries => entries.map_err(|source| Error::Read { path: folder.to_owned(), source })?,
    };
    let names = entries.iter().map(|entry| entry.file_name().to_string_lossy().into_owned());
    let is_of_a_target =
        |name: &String| name.ends_with(".toml") && name != COSTS_FILE && name != AUDITS_FILE;
    Ok(names.filter(is_of_a_target).collect())
}

/// Reads a file, if there is one. One that cannot be read is an error: as none, it would excuse much.
pub(super) fn load<File: DeserializeOwned>(path: &Path) -> Result<Option<File>, Error> {
    let text = match read(path) {
        Err(Error::Read { source, .. }) if source.kind() == ErrorKind::NotFound => return Ok(None),
        text => text?,
    };
    if text.starts_with(FIRST_LINE) && !text.contains(LAST_LINE) {
        let why = format!("it is truncated, or has lost its last line, `{LAST_LINE}`");
        return Err(refusal(path, toml::from_str(&text).ok(), why));
    }
    toml::from_str(&text)
        .map_err(|error| refusal(path, toml::from_str(&text).ok(), error))
        .map(Some)
}

/// Whether a file is sound TOML about something else, such as a configuration in the same folder.
pub(super) fn is_foreign(path: &Path) -> bool {
    let table = read(path).ok().and_then(|text| text.parse::<toml::Table>().ok());
    table.is_some_and(|table| {
        !table.is_empty() && !table.contains_key("format_version") && !table.contains_key("target")
    })
}

/// Writes tables to `depth` as sections and deeper ones on one line, so a cell is a line of a diff.
pub(super) fn save(path: &Path, file: &impl Serialize, depth: usize) -> Result<(), Error> {
    fn open_sections(table: &mut toml_edit::Table, depth: usize) {
        for (_, item) in table.iter_mut().filter(|(_, item)| depth > 0 && item.is_inline_table()) {
            if let Ok(mut section) = std::mem::take(item).into_table() {
                section.set_implicit(true);
                open_sections(&mut section, depth - 1);
                *item = section.into();
            }
        }
    }
    let mut document: DocumentMut = toml_edit::ser::to_document(file)
        .map_err(|error| Error::write(path, std::io::Error::other(error)))?;
    open_sections(&mut document, depth);
    write_atomically(path, format!("{FIRST_LINE}\n{document}\n{LAST_LINE}\n").as_bytes())
}
