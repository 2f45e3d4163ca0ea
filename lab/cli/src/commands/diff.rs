//! `fp64-lab diff`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::{join, reports};
use fp64_lab_report::diff::{markdown, terminal};

use super::Status;
use crate::output;

/// Name what changed between two results files, and what changed beneath it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab diff last-good.json tonight.json
  fp64-lab diff last-good.json tonight.json --markdown \"$GITHUB_STEP_SUMMARY\"")]
pub struct Args {
    /// The earlier results
    old: PathBuf,
    /// The later results
    new: PathBuf,
    /// Also append the differences to this file, as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let diff = join::diff(lab, &self.old, &self.new)?;
        if let Some(path) = &self.markdown {
            reports::append(path, &markdown(&diff))?;
        }
        output::answer(&diff, || terminal(&diff))?;
        Ok(Status::findings_if(diff.has_regressions()))
    }
}
