//! What the baseline's TOML files have in common: a version, a marked end and a layout.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

use crate::file::{known_version, read, refusal};
use crate::{Error, Subject, write_atomically};

/// The version of baselines that this build writes, and the newest that it reads.
const NEWEST: u32 = 2;

/// TOML that is cut at the end of a line is still TOML, and what it has lost would be excused. So a
/// file with this first line must have the last one too.
const FIRST_LINE: &str = "# Written by `fp64-lab accept`, with a line that marks its end.";
const LAST_LINE: &str = "# End of the records.";

/// A file's `format_version`, which is never newer than this build reads.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct FormatVersion(#[serde(deserialize_with = "known_version::<_, NEWEST>")] u32);

impl FormatVersion {
    pub const NEWEST: Self = Self(NEWEST);

    pub fn is_outdated(self) -> bool {
        self.0 < NEWEST
    }
}

/// Parts subjects into a file's tables: `flavors`, `shaders` and `faults`.
pub(super) fn of_kind<T>(
    subjects: impl IntoIterator<Item = (Subject, T)>,
) -> [BTreeMap<String, T>; 3] {
    let [mut flavors, mut shaders, mut faults] = [const { BTreeMap::new() }; 3];
    for (subject, value) in subjects {
        match subject {
            Subject::Flavor(name) => flavors.insert(name, value),
            Subject::Shader(name) => shaders.insert(name, value),
            Subject::Fault(name) => faults.insert(name, value),
        };
    }
    [flavors, shaders, faults]
}

/// The reverse of [`of_kind`], for as many of those tables as a file has.
pub(super) fn by_subject<T>(
    tables: impl IntoIterator<Item = BTreeMap<String, T>>,
) -> impl Iterator<Item = (Subject, T)> {
    let kinds = tables.into_iter().zip([Subject::Flavor, Subject::Shader, Subject::Fault]);
    kinds.flat_map(|(table, kind)| table.into_iter().map(move |(name, value)| (kind(name), value)))
}

/// The text of a file that is not cut short.
pub(super) struct Text<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> Text<'a> {
    /// Reads a file, if there is one. Any other fault is an error: as no file, it would excuse much.
    pub fn read(path: &'a Path) -> Result<Option<Self>, Error> {
        let file = match read(path) {
            Err(Error::Read { source, .. }) if source.kind() == ErrorKind::NotFound => {
                return Ok(None);
            }
            text => Self { path, text: text? },
        };
        if file.text.starts_with(FIRST_LINE) && !file.text.lines().any(|it| it.trim() == LAST_LINE)
        {
            let why = format!("it is truncated, or has lost its last line, `{LAST_LINE}`");
            return Err(file.refusal(why));
        }
        Ok(Some(file))
    }

    pub fn parse<File: DeserializeOwned>(&self) -> Result<File, Error> {
        toml::from_str(&self.text).map_err(|error| self.refusal(error))
    }

    pub fn version(&self) -> Result<FormatVersion, Error> {
        #[derive(Deserialize)]
        struct Heading {
            format_version: FormatVersion,
        }
        Ok(self.parse::<Heading>()?.format_version)
    }

    /// Whether it is sound TOML about something else, such as a configuration in the same folder.
    pub fn is_foreign(&self) -> bool {
        self.text.parse::<toml::Table>().is_ok_and(|table| {
            !table.is_empty()
                && !table.contains_key("format_version")
                && !table.contains_key("target")
        })
    }

    pub fn refusal(&self, why: impl ToString) -> Error {
        refusal(self.path, toml::from_str(&self.text).ok(), NEWEST, why)
    }
}

/// Writes tables to `depth` as sections, and each of their entries or items on a line of its own.
pub(super) fn save(path: &Path, file: &impl Serialize, depth: usize) -> Result<(), Error> {
    fn lay_out(table: &mut toml_edit::Table, depth: usize) {
        for (_, item) in table.iter_mut() {
            if let Some(list) = item.as_array_mut().filter(|list| !list.is_empty()) {
                list.iter_mut().for_each(|line| line.decor_mut().set_prefix("\n  "));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            } else if depth > 0
                && item.is_inline_table()
                && let Ok(mut section) = std::mem::take(item).into_table()
            {
                section.set_implicit(true);
                lay_out(&mut section, depth - 1);
                *item = section.into();
            }
        }
    }
    let mut document: DocumentMut = toml_edit::ser::to_document(file)
        .map_err(|error| Error::write(path, std::io::Error::other(error)))?;
    lay_out(&mut document, depth);
    write_atomically(path, format!("{FIRST_LINE}\n{document}\n{LAST_LINE}\n").as_bytes())
}
