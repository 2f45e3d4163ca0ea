//! Why CI cannot be set up or planned.

/// Why CI cannot be set up or planned.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("job `{0}` has no runners; list some, as in runners = [\"strict\"]")]
    NoRunners(String),
    #[error("`{0}` cannot name a job; use lower-case letters and digits, joined by hyphens")]
    JobName(String),
    #[error("two jobs would be called `{0}`; rename one")]
    SameJob(String),
    #[error("the night has {0} jobs, and GitHub runs at most 256; use fewer shards")]
    TooManyJobs(usize),
    #[error("`{0}` is not an https address")]
    Address(String),
    #[error("`{0}` is not a commit; give all 40 digits, since a branch or tag can move")]
    Revision(String),
    #[error("the release's SHA256SUMS lists no fp64-lab binary")]
    NoChecksums,
    #[error("GitHub's list of artifacts is not as expected")]
    Artifacts(#[from] serde_json::Error),
}
