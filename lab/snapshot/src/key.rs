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
    /// The subject is a shader, which may have the name of a flavor.
    pub is_shader: bool,
}

impl Key {
    /// The key of `subject` on `backend`.
    pub fn new(subject: impl Into<String>, backend: Backend) -> Self {
        Self { subject: subject.into(), backend, is_shader: false }
    }

    /// The key of a shader on `backend`. Its file is named like `terrain.shader__msl.snap`.
    pub fn of_shader(subject: impl Into<String>, backend: Backend) -> Self {
        Self { is_shader: true, ..Self::new(subject, backend) }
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
        let kind = if self.is_shader { ".shader" } else { "" };
        if stem == self.subject {
            format!("{stem}{kind}__{}.snap", self.backend)
        } else {
            format!("{stem}+{}{kind}__{}.snap", digest(&self.subject, 8), self.backend)
        }
    }
}
