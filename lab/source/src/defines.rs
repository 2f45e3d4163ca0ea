//! The names that conditions test, and that macros and substitutions replace.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use serde::Deserialize;

/// An entry that cannot be read as a define.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not NAME, or NAME=VALUE on one line")]
pub struct NotADefine(String);

/// Names, each with its value as it was typed. A bare name has the value `true`.
///
/// Whether a value of 0 counts as set is up to the syntax: it does in GLSL, naga_oil and WESL, and
/// does not in luma.gl.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Defines(BTreeMap<String, String>);

impl Hash for Defines {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Saved pages hold hashes of numbers, so only other text is hashed as text.
        Vec::from_iter(self.iter().map(|(name, value)| (name, value.to_bits()))).hash(state);
        for (name, text) in self.0.iter().filter(|(_, text)| plain_number(text).is_none()) {
            (name, text).hash(state);
        }
    }
}

impl TryFrom<Vec<String>> for Defines {
    type Error = NotADefine;

    /// Each entry is `NAME` or `NAME=VALUE`.
    fn try_from(entries: Vec<String>) -> Result<Self, NotADefine> {
        let parse = |entry: &String| {
            let (name, value) = entry.split_once('=').unwrap_or((entry, "true"));
            let (name, value) = (name.trim(), value.trim());
            match is_name(name) && !value.contains(char::is_control) {
                true => Ok((name.to_owned(), value.to_owned())),
                false => Err(NotADefine(entry.clone())),
            }
        };
        entries.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Defines {
    /// A name's value, if it is a number, `true` or `false`. The suffix of `4u` is ignored.
    pub fn get(&self, name: &str) -> Option<f64> {
        number(self.text(name)?)
    }

    /// A name's value as it was typed.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Every name that has been given.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Every name whose value is a number, `true` or `false`, with that number.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().filter_map(|(name, text)| Some((name.as_str(), number(text)?)))
    }

    /// The macros that these are in GLSL. `true` is `1`, and a name that is `false` is left out.
    pub fn macros(&self) -> impl Iterator<Item = (&str, &str)> {
        let set = self.0.iter().filter(|(_, text)| *text != "false");
        set.map(|(name, text)| (name.as_str(), if text == "true" { "1" } else { text }))
    }

    /// The features that these are in WESL, where each but `false` is `true`.
    pub(crate) fn as_flags(&self) -> Self {
        let flag = |(name, text): (&String, &String)| (name.clone(), (text != "false").to_string());
        Self(self.0.iter().map(flag).collect())
    }

    /// These defines, with `other`'s added over them.
    pub fn with(&self, other: &Self) -> Self {
        Self(self.0.clone().into_iter().chain(other.0.clone()).collect())
    }
}

fn plain_number(text: &str) -> Option<f64> {
    text.parse::<bool>().map(f64::from).or_else(|_| text.parse()).ok()
}

fn number(text: &str) -> Option<f64> {
    plain_number(text).or_else(|| text.strip_suffix(['u', 'i', 'f'])?.parse().ok())
}

pub(crate) fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_character)
}
