//! `fp64-lab diff`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_report::diff::{markdown, terminal};
use fp64_lab_results::join::Diff;

use super::Status;
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::reports;
use fp64_lab_engine::results_file;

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
        let runs =
            results_file::load_each(lab, &[self.old.clone(), self.new.clone()], |_, run| run)?;
        let diff = Diff::new(&runs[0], &runs[1]);
        if diff.compared == 0 && !diff.has_regressions() {
            let (old, new) = (self.old.display(), self.new.display());
            bail!("{old} and {new} have no cell in common, so there is nothing to compare");
        }
        if let Some(path) = &self.markdown {
            reports::append(path, &markdown(&diff))?;
        }
        output::answer(&diff, || terminal(&diff))?;
        Ok(if diff.has_regressions() { Status::Findings } else { Status::AsExpected })
    }
}
