//! `fp64-lab bisect`.

use anyhow::Result;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::upstream::{Bisection, Step, bisect};
use fp64_lab_report::terminal::{plain, table};
use fp64_lab_upstream::{Commit, PUBLIC_REPOSITORY};

use super::Status;
use crate::output;

/// Find the commit of naga or wgpu that changed a cell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab bisect --good v31.0.1 --bad trunk --cell fenced/code/msl
  fp64-lab bisect --repo ../wgpu --good HEAD~20 --bad HEAD --cell integer/cost-div/hlsl
  fp64-lab bisect --good v31.0.1 --bad trunk --cell fault:late-break/test/glsl-glslang:desktop

Exit status: 1 when the commit is found, 2 when the two ends do not differ.")]
pub struct Args {
    /// A revision from before the change
    #[arg(long, value_name = "REV")]
    good: String,
    /// A revision that has the change
    #[arg(long, value_name = "REV")]
    bad: String,
    /// SUBJECT/PROBE/RUNNER, SUBJECT/code/BACKEND or SUBJECT/cost-OP/BACKEND, as `compare` prints it
    #[arg(long, value_name = "ID")]
    cell: String,
    /// The wgpu repository in which revisions are named [default: wgpu's own, on GitHub]
    #[arg(long, value_name = "PATH|URL")]
    repo: Option<String>,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let repository = self.repo.as_deref().unwrap_or(PUBLIC_REPOSITORY);
        let found = bisect(lab, &self.cell, repository, &self.good, &self.bad)?;
        output::answer(&found, || text(&found))?;
        Ok(Status::Findings)
    }
}

fn text(found: &Bisection) -> String {
    let row = |step: &Step| [step.commit.to_string(), step.mark.to_string(), step.outcome.clone()];
    let steps = table(["commit", "mark", &found.cell], found.steps.iter().map(row));
    let lead = match found.suspects.len() {
        1 => "The first bad commit is",
        _ => "Skipped commits hide the first bad one, which is one of",
    };
    let line = |commit: &Commit| format!("  {} {}\n", commit.id, plain(&commit.subject));
    format!("{steps}\n{lead}\n{}", found.suspects.iter().map(line).collect::<String>())
}
