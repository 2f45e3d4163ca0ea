//! The names that conditions test.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use serde::Deserialize;

/// An entry that cannot be read as a define.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not NAME, NAME=NUMBER or NAME=false")]
pub struct NotADefine(String);

/// Names and their values. As in luma.gl, `#ifdef` takes a value of 0 or `false` as unset.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Defines(BTreeMap<String, f64>);

impl Hash for Defines {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Vec::from_iter(self.0.iter().map(|(name, value)| (name, value.to_bits()))).hash(state);
    }
}

impl TryFrom<Vec<String>> for Defines {
    type Error = NotADefine;

    /// Each entry is `NAME` or `NAME=VALUE`.
    fn try_from(entries: Vec<String>) -> Result<Self, NotADefine> {
        let parse = |entry: &String| {
            let (name, value) = entry.split_once('=').unwrap_or((entry, "true"));
            let (name, value) = (name.trim(), value.trim());
            let value = value.parse::<bool>().map(f64::from).or_else(|_| value.parse());
            let is_name = !name.is_empty() && name.chars().all(is_name_character);
            let define = value.ok().filter(|_| is_name).map(|value| (name.to_owned(), value));
            define.ok_or_else(|| NotADefine(entry.clone()))
        };
        entries.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Defines {
    /// A name's value.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).copied()
    }

    /// Every name with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// These defines, with `other`'s added over them.
    pub fn with(&self, other: &Self) -> Self {
        Self(self.0.clone().into_iter().chain(other.0.clone()).collect())
    }
}

pub(crate) fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
