//! `fp64-lab init`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_ci::{Setup, SetupOutcome};
use fp64_lab_engine::lab::Lab;
use fp64_lab_report::terminal::plain;

use super::Status;
use crate::output;

/// Write a configuration and GitHub workflows for this repository, overwriting nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab init
  fp64-lab init --library src/shaders/fp64.ts")]
pub struct Args {
    /// The file of your library, or the only folder to search [default: here]
    #[arg(long, value_name = "PATH")]
    library: Option<PathBuf>,
    /// Pin the release whose binaries and SHA256SUMS are at this address [default: this binary's]
    #[arg(long, value_name = "URL", conflicts_with = "source")]
    release: Option<String>,
    /// A copy of the release's SHA256SUMS, so that nothing is downloaded
    #[arg(long, value_name = "FILE", conflicts_with = "source")]
    checksums: Option<PathBuf>,
    /// Have CI build fp64-lab from the Git repository at this address
    #[arg(long, value_name = "URL", requires = "revision")]
    source: Option<String>,
    /// The commit of --source to build
    #[arg(long, value_name = "COMMIT", requires = "source")]
    revision: Option<String>,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let setup = Setup {
            library: self.library.as_deref(),
            release: self.release.as_deref(),
            checksums: self.checksums.as_deref(),
            source: self.source.as_deref().zip(self.revision.as_deref()),
        };
        let outcome = setup.write(lab)?;
        output::answer(&outcome, || text(&outcome))?;
        Ok(Status::AsExpected)
    }
}

fn text(outcome: &SetupOutcome) -> String {
    let written = outcome.written.iter().map(|path| format!("wrote {}\n", path.display()));
    let kept = outcome.kept.iter().map(|path| format!("kept  {}\n", path.display()));
    let notes = outcome
        .notes
        .iter()
        .map(|note| format!("\n{}\n", note.lines().map(plain).collect::<Vec<_>>().join("\n")));
    written.chain(kept).chain(notes).collect()
}
