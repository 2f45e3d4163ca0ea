//! Hands out names that are distinct, and that depend on as little as possible.

use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

/// The names in use in one scope.
#[derive(Default)]
pub(crate) struct Names {
    taken: FxHashSet<String>,
    last_suffix: FxHashMap<String, usize>,
}

impl Names {
    /// Keeps a name from being handed out.
    pub fn reserve(&mut self, name: &str) {
        if !self.taken.contains(name) {
            self.taken.insert(name.to_owned());
        }
    }

    /// `name`, or else the first free one of `name_1`, `name_2` and so on.
    pub fn claim(&mut self, name: &str) -> String {
        if self.taken.insert(name.to_owned()) {
            return name.to_owned();
        }
        self.next(&format!("{}_", name.trim_end_matches('_')))
    }

    /// The first free one of `prefix1`, `prefix2` and so on.
    pub fn next(&mut self, prefix: &str) -> String {
        let suffix = self.last_suffix.entry(prefix.to_owned()).or_default();
        loop {
            *suffix += 1;
            let name = format!("{prefix}{suffix}");
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

/// The first `bytes` of the SHA-256 of `text`, in hexadecimal.
pub(crate) fn digest(text: &str, bytes: usize) -> String {
    hex::encode(&Sha256::digest(text)[..bytes])
}
