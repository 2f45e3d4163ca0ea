//! Which snapshot is meant, and the file that it lives in.

use fp64_lab_kernel::Backend;

use crate::names::digest;

/// The most of a subject's name that goes into a file name.
const LONGEST_STEM: usize = 64;

/// Some named code on a back end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// The subject's name, which may hold any characters.
    pub subject: String,
    /// The back end.
    pub backend: Backend,
}

impl Key {
    /// The key of `subject` on `backend`.
    pub fn new(subject: impl Into<String>, backend: Backend) -> Self {
        Self { subject: subject.into(), backend }
    }

    /// A name such as `classic__msl.snap` that is safe, and this key's alone, on every system.
    ///
    /// A subject's name that is long or goes beyond `a-z0-9_-` is simplified, and gains a digest.
    pub fn file_name(&self) -> String {
        let simplify = |letter: char| match letter {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => letter.to_ascii_lowercase(),
            _ => '-',
        };
        let simple: String = self.subject.chars().map(simplify).take(LONGEST_STEM).collect();
        let stem = simple.trim_matches('-');
        if stem == self.subject {
            format!("{stem}__{}.snap", self.backend)
        } else {
            format!("{stem}+{}__{}.snap", digest(&self.subject, 8), self.backend)
        }
    }
}
