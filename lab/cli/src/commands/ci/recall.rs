//! Fetches the night before from GitHub.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use fp64_lab_workflows::{NIGHT_ARTIFACT, previous_run};
use serde_json::json;

use super::{PREVIOUS, empty_folder};
use crate::commands::Status;
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::programs::output_of;

#[derive(clap::Args)]
pub struct Args {
    /// The branch whose nights count
    #[arg(long, value_name = "NAME", env = "GITHUB_REF_NAME")]
    branch: String,
    /// Only nights before this workflow run
    #[arg(long, value_name = "RUN", env = "GITHUB_RUN_ID")]
    before: Option<u64>,
}

impl Args {
    /// Failing to ask is an error. Taken for a first night, it would hide every regression since.
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        empty_folder(Path::new(PREVIOUS))?;
        let list = format!(
            "repos/{{owner}}/{{repo}}/actions/artifacts?name={NIGHT_ARTIFACT}&per_page=100"
        );
        let pages = output_of(Command::new("gh").args(["api", "--paginate", &list]))
            .context("cannot list the earlier nights; the job needs `actions: read`")?;
        let run = previous_run(&pages, &self.branch, self.before.unwrap_or(u64::MAX))?;
        if let Some(run) = run.map(|run| run.to_string()) {
            let download = ["run", "download", &run, "--name", NIGHT_ARTIFACT, "--dir", PREVIOUS];
            output_of(Command::new("gh").args(download))
                .with_context(|| format!("cannot download the night of run {run}"))?;
        }
        output::answer(&json!({ "run": run }), || match run {
            Some(run) => format!("the night before is run {run}\n"),
            None => "this branch has no earlier night\n".to_owned(),
        })?;
        Ok(Status::AsExpected)
    }
}
