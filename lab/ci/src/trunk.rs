//! The job that sets naga's trunk beside the built-in naga.

use std::path::Path;

use anyhow::Result;
use fp64_lab_report::markdown;
use fp64_lab_results::join::Diff;
use fp64_lab_results::{Results, write_atomically};
use fp64_lab_runners::{RunnerName, Selector};
use fp64_lab_upstream::{Error, PUBLIC_REPOSITORY, Scope};
use fp64_lab_workflows::Job;

use crate::generate;
use crate::github::tell_github;
use crate::invoke::{Log, invoke};
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::notes::note;
use fp64_lab_engine::upstream::side;

/// Compares as much as trunk's API allows, with `options` besides the job's own.
///
/// Trunk's code differs as a matter of course, and so in time does its API. Only what got worse,
/// or a new cause in generated programs, fails the job, and what could not be compared is a warning.
pub fn run(lab: &Lab, log: Log, job: &Job, options: &[String], folder: &str) -> Result<bool> {
    let summary = format!("{folder}/summary.md");
    let cache = side::open_cache()?;
    let commit = cache.resolve(PUBLIC_REPOSITORY, "trunk")?;
    // `compare` finds the worker already built.
    let fits = |scope, lost: &str| match cache.build_commit(&commit, scope) {
        Ok(_) => Ok(true),
        Err(error @ Error::ApiChanged { .. }) => {
            note(error.to_string());
            warn(&summary, &format!("trunk's API no longer fits this fp64-lab, so {lost}"))?;
            Ok(false)
        }
        Err(error) => Err(anyhow::Error::from(error)),
    };
    let mut job = job.clone();
    let is_device = |runner: &Selector| runner.name.row().scope() == Some(Scope::Wgpu);
    if job.runners.iter().any(is_device) && !fits(Scope::Wgpu, "no device was compared")? {
        job.runners.retain(|runner| !is_device(runner));
    }
    if job.runners.is_empty() {
        job.runners.push(RunnerName::Strict.into());
    }
    let mut passed = true;
    if job.runners.iter().any(is_device) || fits(Scope::Naga, "nothing was compared")? {
        drop(cache);
        let options = [options, &[format!("--wgpu={}", commit.id)]].concat();
        let own = [format!("--out={folder}"), format!("--markdown={summary}")];
        invoke(lab, log, "compare", &[&own, &job.options()[..], &options].concat())?;
        let side = |name| Results::load(Path::new(&format!("{folder}/{name}/results.json")));
        passed = !Diff::new(&side("built-in")?, &side("other")?).has_regressions();
        if job.programs > 0 {
            passed &= generate::run(lab, log, &job, &options, folder)?;
        }
    }
    tell_github("GITHUB_STEP_SUMMARY", &std::fs::read_to_string(summary)?)?;
    Ok(passed)
}

/// Starts the job's summary with a warning, which GitHub also shows as an annotation.
fn warn(summary: &str, warning: &str) -> Result<()> {
    note(format!("::warning title=fp64-lab::{warning}"));
    let heading = format!("## ⚠️ fp64-lab: {}\n\n", markdown::text(warning));
    Ok(write_atomically(Path::new(summary), heading.as_bytes())?)
}
