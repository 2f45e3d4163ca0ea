//! Fetches the night before from GitHub.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use fp64_lab_workflows::{NIGHT_ARTIFACT, previous_run};

use crate::folders::{PREVIOUS, empty_folder};
use crate::programs::output_of;

/// Downloads the last night of `branch` before the run `before`, and returns its run, if any.
///
/// Failing to ask is an error. Taken for a first night, it would hide every regression since.
pub fn recall(branch: &str, before: Option<u64>) -> Result<Option<u64>> {
    empty_folder(Path::new(PREVIOUS))?;
    let list =
        format!("repos/{{owner}}/{{repo}}/actions/artifacts?name={NIGHT_ARTIFACT}&per_page=100");
    let pages = output_of(Command::new("gh").args(["api", "--paginate", &list]))
        .context("cannot list the earlier nights; the job needs `actions: read`")?;
    let run = previous_run(&pages, branch, before.unwrap_or(u64::MAX))?;
    if let Some(run) = run.map(|run| run.to_string()) {
        let download = ["run", "download", &run, "--name", NIGHT_ARTIFACT, "--dir", PREVIOUS];
        output_of(Command::new("gh").args(download))
            .with_context(|| format!("cannot download the night of run {run}"))?;
    }
    Ok(run)
}
