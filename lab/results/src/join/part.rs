//! The files that a merge joins.

use crate::Results;

/// One file's results.
#[derive(Clone, Debug)]
pub struct Part {
    /// What messages call the file.
    pub name: String,
    /// What it holds.
    pub results: Results,
}

/// Two files that did not test the same thing.
#[derive(Debug, thiserror::Error)]
#[error(
    "{first} and {second} come from different versions of {what}; \
     merge runs of one commit, or set two commits side by side with `fp64-lab diff`"
)]
pub struct Mismatch {
    pub(super) first: String,
    pub(super) second: String,
    pub(super) what: String,
}
