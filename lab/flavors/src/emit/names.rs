//! Cuts a library down to some of its functions, and renames what it declares.

use std::collections::{BTreeMap, BTreeSet};
use std::str::FromStr;
use std::sync::LazyLock;

use fp64_lab_source::{Diagnostic, Source};
use regex::Regex;

use super::outline::{Grammar, Outline};

#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
pub(super) static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b[A-Za-z_][A-Za-z0-9_]*").unwrap());

/// New names, by the old ones.
pub(super) type Renaming = BTreeMap<String, String>;

/// Text that can stand before any name, in every language that a library is printed in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prefix(String);

impl FromStr for Prefix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name = text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name {
            Err("write a letter and then letters, digits or underscores, as in geo_")
        } else if text.len() > 64 {
            Err("write at most 64 characters")
        } else if text.contains("__") {
            Err("GLSL and MSL reserve names with two underscores in a row")
        } else if ["gl_", "GL_", "webgl_"].iter().any(|reserved| text.starts_with(reserved)) {
            Err("GLSL reserves names that start with gl_, GL_ or webgl_")
        } else {
            Ok(Self(text.to_owned()))
        }
    }
}

impl Prefix {
    /// The library with this before each name that it declares, other than those in `kept`.
    pub(super) fn apply(
        &self,
        library: &str,
        grammar: Grammar,
        kept: &[&str],
    ) -> Result<String, Diagnostic> {
        let Self(prefix) = self;
        let outline = Outline::of(library, grammar);
        let prefixed = |name: &str| match prefix.ends_with('_') {
            true => format!("{prefix}{}", name.trim_start_matches('_')),
            false => format!("{prefix}{name}"),
        };
        let names = outline.names().filter(|name| !kept.contains(name));
        let renaming: Renaming = names.map(|name| (name.to_owned(), prefixed(name))).collect();
        let words = outline.words().map(|(_, word)| word);
        let mut taken: BTreeSet<&str> = words.filter(|w| !renaming.contains_key(*w)).collect();
        if let Some((old, new)) = renaming.iter().find(|(_, new)| !taken.insert(new)) {
            return Err(Diagnostic::new(format!(
                "the prefix would turn `{old}` into `{new}`, which is in use; choose another"
            )));
        }
        let library = Source::from_text("library", library);
        Ok(renamed(&library, grammar, &renaming).text().to_owned())
    }
}

/// The declarations of `roots`, and all that they need.
pub(super) fn reached_from(source: &Source, grammar: Grammar, roots: &[&str]) -> Source {
    let unreached = Outline::of(source.text(), grammar).unreached(roots);
    source.replaced(unreached.into_iter().map(|span| (span, String::new())))
}

/// The source with new names, in its comments too wherever a word can only be a name.
pub(super) fn renamed(source: &Source, grammar: Grammar, renaming: &Renaming) -> Source {
    let text = source.text();
    let mut places: BTreeMap<usize, &str> = Outline::of(text, grammar).words().collect();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let comment = line.find("//").unwrap_or(line.len());
        for word in NAME.find_iter(line).filter(|word| word.start() > comment) {
            if word.as_str().contains('_') || line[..word.start()].ends_with('`') {
                places.insert(start + word.start(), word.as_str());
            }
        }
        start += line.len();
    }
    let edit = |(at, old): (usize, &str)| Some((at..at + old.len(), renaming.get(old)?.clone()));
    source.replaced(places.into_iter().filter_map(edit))
}
