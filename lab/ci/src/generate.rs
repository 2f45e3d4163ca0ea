//! Checks generated programs with tonight's seed, and keeps what a new cause needs for a bug report.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::reports::append;
use fp64_lab_report::{command_line, markdown};
use fp64_lab_workflows::Job;

use crate::invoke::{Log, invoke_and_read};

/// The folder, in a job's own, with each new cause's reduced shader.
pub const NEW_FAULTS: &str = "new-faults";

/// GitHub refuses a step's summary of over a mebibyte. The job's log has the rest.
const REPORT_CHARACTERS: usize = 100_000;

/// The days since 1970, so that the jobs of one night check the same programs.
fn tonights_seed() -> u64 {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    now.as_secs() / Duration::from_hours(24).as_secs()
}

/// Checks the job's programs, and adds the report to its summary. Only a new cause fails it.
pub fn run(lab: &Lab, log: Log, job: &Job, options: &[String], folder: &str) -> Result<bool> {
    let seed = tonights_seed();
    let own = [
        format!("--generate={}", job.programs),
        format!("--seed={seed}"),
        format!("--out={folder}/{NEW_FAULTS}"),
    ];
    let arguments = [&own, &job.options()[..], options].concat();
    let (passed, report) = invoke_and_read(lab, log, "check", &arguments)?;

    let (mark, verdict) = if passed { ("✅", "no new cause") } else { ("❌", "a new cause") };
    let command = command_line(["check"].into_iter().chain(arguments.iter().map(String::as_str)));
    let report = String::from_iter(report.chars().take(REPORT_CHARACTERS));
    let mut summary = format!(
        "## {mark} fp64-lab: {verdict} in {} generated programs, from seed {seed}\n\n{}\n{}",
        job.programs,
        markdown::fenced("sh", &command),
        markdown::fenced("text", &report)
    );
    if !passed {
        summary += &format!(
            "\nEach reduced shader is in the artifact, under `{NEW_FAULTS}`. To make its cause a \
             known one, copy it to the folder `faults` beside the configuration.\n"
        );
    }
    append(&Path::new(folder).join("summary.md"), &summary)?;
    Ok(passed)
}
