//! Names for tables, and the words in a library's names.

use std::collections::BTreeSet;
use std::path::Path;

use fp64_lab_probes::Op;
use fp64_lab_results::slug;
use fp64_lab_source::Part;

/// The words and numbers of a name in snake or camel case, in lower case.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut before = '_';
    for c in name.chars() {
        let starts_word = (c.is_uppercase() && !before.is_uppercase())
            || (c.is_numeric() && !before.is_numeric());
        spaced.extend(starts_word.then_some('_').into_iter().chain([c]));
        before = c;
    }
    key(&spaced).split('-').map(str::to_owned).collect()
}

/// Whether a function's name has a word for `op`. No operation is recognised by that alone.
pub(crate) fn mentions(function: &str, op: Op) -> bool {
    words(function).iter().any(|word| *word == op.to_string() || op.synonyms().contains(&&**word))
}

/// Text as a bare key in TOML, which must be ASCII.
pub(crate) fn key(text: &str) -> String {
    slug(&text.replace(|c: char| !c.is_ascii(), " "))
}

/// Gives each table a name of its own.
pub(crate) struct Names(BTreeSet<String>);

impl Names {
    /// No table may hide one of these.
    pub(crate) fn avoiding(taken: impl IntoIterator<Item = String>) -> Self {
        Self(taken.into_iter().collect())
    }

    /// A name from the file's, with more of its path or its export's name where that is taken,
    /// or where the file holds several.
    pub(crate) fn for_part(
        &mut self,
        part: &Part,
        fallback: &str,
        is_one_of_several: bool,
    ) -> String {
        let text =
            |name: Option<&std::ffi::OsStr>| key(&name.unwrap_or_default().to_string_lossy());
        let file = part.file();
        let stem = text(file.file_stem());
        let stem = Some(stem.trim_end_matches("-wgsl")).filter(|stem| !stem.is_empty());
        let stem = stem.unwrap_or(fallback);
        let detail = match part {
            Part::Export { export, .. } => words(export).join("-"),
            Part::File(_) => text(file.extension()),
        };
        let folder = text(file.parent().and_then(Path::file_name));
        let longer =
            [format!("{stem}-{detail}"), format!("{folder}-{stem}")].map(|name| key(&name));
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let mut tried =
            (!is_one_of_several).then(|| stem.to_owned()).into_iter().chain(longer).chain(numbered);
        tried.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}
