//! `fp64-lab runners`.

use anyhow::Result;
use fp64_lab_report::terminal;
use fp64_lab_results::Target;
use serde_json::json;

use super::Status;
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;

/// Show what this machine can run, and how to get the rest
#[derive(clap::Args)]
#[command(after_help = "Example:
  fp64-lab runners")]
pub struct Args {}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let runners =
            if selection.runners.is_empty() { lab.discover(&[]) } else { lab.runners(selection)? };
        let targets: Vec<&Target> = runners.present.iter().map(|runner| runner.target()).collect();
        let json = json!({ "runners": targets, "missing_runners": runners.missing });
        output::answer(&json, || terminal::runners(&targets, &runners.missing))?;
        Ok(Status::AsExpected)
    }
}
