//! `fp64-lab runners`.

use anyhow::Result;
use fp64_lab_report::terminal;
use fp64_lab_results::{MissingRunner, Target};
use serde_json::json;

use super::Status;
use crate::output;
use fp64_lab_engine::lab::Lab;

/// Show what this machine can run, and how to get the rest
#[derive(clap::Args)]
#[command(after_help = "Example:
  fp64-lab runners")]
pub struct Args {}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let runners =
            if lab.options.runners.is_empty() { lab.discover(&[]) } else { lab.runners()? };
        let targets: Vec<&Target> = runners.present.iter().map(|runner| runner.target()).collect();
        let json = json!({ "runners": targets, "missing_runners": runners.missing });
        output::answer(&json, || text(&targets, &runners.missing))?;
        Ok(Status::AsExpected)
    }
}

fn text(targets: &[&Target], missing: &[MissingRunner]) -> String {
    let present = targets.iter().map(|target| {
        let versions: Vec<&str> = target.versions().into_values().collect();
        [target.id(), target.evidence_label(), versions.join("; ")]
    });
    let mut text = terminal::table(["runner", "evidence", "runs on"], present);
    if !missing.is_empty() {
        let rows = missing.iter().cloned().map(|one| [one.runner, one.reason, one.remedy]);
        text += &format!("\n{}", terminal::table(["missing", "why", "to get it"], rows));
    }
    text
}
