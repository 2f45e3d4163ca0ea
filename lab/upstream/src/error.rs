//! Why another translator could not be had.

use std::io;
use std::path::{Path, PathBuf};

use fp64_lab_kernel::Fault;

/// Why another translator could not be had.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("cannot use {}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("there is no home folder to build in; set FP64_LAB_CACHE")]
    NoCache,
    #[error("cannot run `{program}`; check that it is installed")]
    Start { program: String, source: io::Error },
    #[error("`git {command}` failed: {message}")]
    Git { command: String, message: String },
    #[error("cannot fetch from {repository}; name a local clone with --repo\n{message}")]
    Fetch { repository: String, message: String },
    #[error("{repository} has no revision `{revision}`")]
    NoRevision { repository: String, revision: String },
    #[error("{checkout} has no {manifest}; name the top folder of a wgpu checkout")]
    NotACheckout { checkout: String, manifest: String },
    #[error("{checkout} does not build:\n{message}")]
    Broken { checkout: String, message: String },
    #[error(
        "the API of {checkout} no longer fits this fp64-lab, which is written for {}; \
         use a nearer revision, or a newer fp64-lab:\n{message}",
        fp64_lab_translate::BUILT_IN
    )]
    ApiChanged { checkout: String, message: String },
    #[error(
        "{checkout} takes `{package}` from a registry, so the lab would not be testing it; \
         make that a path dependency"
    )]
    Published { checkout: String, package: String },
    #[error("cannot use the translator `{command}`: {why}")]
    Command { command: String, why: Unusable },
}

/// What is wrong with a translator's command line.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Unusable {
    #[error("a quote is not closed")]
    OpenQuote,
    #[error("it needs {{input}}; it may use {{output}}, {{backend}}, {{entry_point}}")]
    NoInput,
    #[error("there is no such program")]
    NoProgram,
    #[error("{0}")]
    NoVersion(Fault),
    #[error("its --version is not naga-cli's; use --command for another translator")]
    NotNagaCli,
}

impl Error {
    /// Whether the fault is in one revision's code, so that another revision may do.
    pub fn is_unbuildable(&self) -> bool {
        matches!(
            self,
            Self::NotACheckout { .. }
                | Self::Broken { .. }
                | Self::ApiChanged { .. }
                | Self::Published { .. }
        )
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |source| Self::File { path: path.to_owned(), source }
    }

    pub(crate) fn start(program: &str) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Start { program: program.to_owned(), source }
    }
}
