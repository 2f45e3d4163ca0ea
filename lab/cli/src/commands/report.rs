//! `fp64-lab report`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use fp64_lab_ci::{annotate, base};
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::{reports, results_file};
use fp64_lab_report::{Night, summary};
use serde_json::json;

use super::Status;
use crate::output;

/// Render a results file as summary.md and report.html
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab report tonight.json --out site --history nights/*.json
  fp64-lab report fp64-lab-out/results.json --annotate
  fp64-lab report fp64-lab-out/results.json --base main

It only renders, so it exits 0 whatever the results say.")]
pub struct Args {
    /// The results
    file: PathBuf,
    /// The folder for the reports [default: the file's own]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Earlier results, for the trend
    #[arg(long, value_name = "FILE", num_args = 1..)]
    history: Vec<PathBuf>,
    /// Print GitHub annotations, and append the summary to $GITHUB_STEP_SUMMARY if that is set
    #[arg(long)]
    annotate: bool,
    /// Also say what has changed since this commit's snapshots and baseline, even if it is accepted
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let results = results_file::load(lab, &self.file)?;
        let history = results_file::load_each(lab, &self.history, |_, night| Night::of(&night))?;
        let folder = self.out.as_deref().or(self.file.parent()).unwrap_or(Path::new(""));
        let judge = |revision| base::judge(&lab.config, &results, revision);
        let base = self.base.as_deref().map(judge).transpose()?;
        let summary = summary(&results, base.as_ref());
        let written = reports::render(&results, &summary, &history, folder)?;

        let commands = match self.annotate {
            true => annotate(&results, base.as_ref(), &summary)?,
            false => String::new(),
        };
        let answer = json!({ "written": written, "annotations": Vec::from_iter(commands.lines()) });
        output::answer(&answer, || commands.clone())?;
        Ok(Status::AsExpected)
    }
}
