//! Fits the worker's copy of the lab's sources to structs that have gained fields.
//!
//! That is how wgpu's API most often moves, and most of its descriptors have no `Default`, so their
//! literals must name every field. The compiler says which are missing, and each gets its default.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path};

use serde_json::Value;

use crate::Error;

/// rustc's code for a struct literal that lacks fields.
const MISSING_FIELDS: &str = "E0063";

/// A literal that lacks fields.
struct Literal<'a> {
    file: &'a Path,
    /// The byte at which the struct's name ends.
    name_end: usize,
    missing: Vec<&'a str>,
}

impl<'a> Literal<'a> {
    /// Reads a message such as "missing fields `a` and `b` in initializer of `Options`".
    fn of(diagnostic: &'a Value) -> Option<Self> {
        let is_about_fields = diagnostic["code"]["code"] == MISSING_FIELDS;
        let message = diagnostic["message"].as_str().filter(|_| is_about_fields)?;
        let (fields, _) = message.split_once(" in initializer of ")?;
        let span =
            diagnostic["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
        let file = Path::new(span["file_name"].as_str()?);
        // The checkout's files have absolute paths, and are never written to.
        let is_own = file.components().all(|part| matches!(part, Component::Normal(_)));
        is_own.then_some(Self {
            file,
            name_end: span["byte_end"].as_u64()?.try_into().ok()?,
            missing: fields.split('`').skip(1).step_by(2).collect(),
        })
    }
}

/// Adds the fields that cargo's messages miss in the sources of `package`, and gives their names.
pub(crate) fn fill(package: &Path, messages: &[Value]) -> Result<BTreeSet<String>, Error> {
    let mut files: BTreeMap<&Path, BTreeMap<usize, Vec<&str>>> = BTreeMap::new();
    for literal in messages.iter().filter_map(|message| Literal::of(&message["message"])) {
        files.entry(literal.file).or_default().insert(literal.name_end, literal.missing);
    }
    let mut filled = BTreeSet::new();
    for (file, literals) in files {
        let path = package.join(file);
        let mut source = fs::read_to_string(&path).map_err(Error::file(&path))?;
        // From the end, so that the other positions stay true.
        for (name_end, missing) in literals.into_iter().rev() {
            let Some(brace) = source.get(name_end..).and_then(|rest| rest.find('{')) else {
                continue;
            };
            for field in missing {
                source.insert_str(name_end + brace + 1, &format!(" {field}: Default::default(),"));
                filled.insert(field.to_owned());
            }
        }
        fs::write(&path, source).map_err(Error::file(&path))?;
    }
    Ok(filled)
}
