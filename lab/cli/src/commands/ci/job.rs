//! One job, on one machine.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use fp64_lab_report::terminal::plain;
use fp64_lab_source::did_you_mean;
use fp64_lab_workflows::{Job, PullRequest, Purpose};
use serde_json::json;

use super::{JOBS, empty_folder, invoke, plan, trunk};
use crate::commands::Status;
use crate::commands::report::base;
use crate::output;
use fp64_lab_engine::config::Config;
use fp64_lab_engine::lab::Lab;

fn find(lab: &Lab, id: &str) -> Result<(Job, Config)> {
    let mut jobs =
        vec![(lab.config.pull_request.job(lab.options.config.as_deref())?, lab.config.clone())];
    if id != PullRequest::ID {
        for suite in plan::suites(lab)? {
            jobs.extend(suite.jobs.into_iter().map(|job| (job, suite.config.clone())));
        }
    }
    let known = jobs.iter().map(|(job, _)| &job.id);
    let found = jobs.iter().find(|(job, _)| job.id == id).cloned();
    found.ok_or_else(|| anyhow!("there is no job `{id}`{}", did_you_mean(id, known)))
}

/// Where a job leaves its results.
pub fn results_file(job: &Job) -> String {
    format!("{JOBS}/{}/results.json", job.id)
}

/// Runs a job, and puts its findings on the lines and in the summary that GitHub shows.
pub fn run(lab: &Lab, id: &str, base: Option<&str>) -> Result<Status> {
    let (job, _) = find(lab, id)?;
    if base.is_some() && job.purpose != Purpose::PullRequest {
        bail!("only `{}` has a base; drop `--base`", PullRequest::ID);
    }
    let folder = format!("{JOBS}/{id}");
    empty_folder(Path::new(&folder))?;
    let base = base.map(base::resolve).transpose()?;
    let mut options = Vec::new();
    options.extend(lab.options.time_limit.map(|seconds| format!("--time-limit={seconds}")));
    options.extend(lab.options.workers.map(|count| format!("--workers={count}")));
    options.push(format!("--out={folder}"));
    let status = match job.purpose {
        Purpose::Trunk => trunk::run(lab, &job, &options, &folder)?,
        Purpose::PullRequest | Purpose::Night => {
            // A night has the time to learn whether a recorded time-out still happens.
            options.extend((job.purpose == Purpose::Night).then(|| "--retry-recorded".to_owned()));
            let status = invoke(lab, "run", &[job.options(), options].concat())?;
            let mut report = vec![results_file(&job), "--annotate".to_owned()];
            report.extend(job.config_option());
            report.extend(base.map(|commit| format!("--base={commit}")));
            invoke(lab, "report", &report)?;
            status
        }
    };
    let answer = json!({ "job": id, "folder": folder, "passed": status == Status::AsExpected });
    output::answer(&answer, String::new)?;
    Ok(status)
}

/// Prints what a job needs installed, one thing to a line.
pub fn print_needs(lab: &Lab, id: &str) -> Result<Status> {
    let (job, config) = find(lab, id)?;
    let packages = npm_folders(&config).into_iter().map(|at| format!("npm {}", at.display()));
    let needs: Vec<String> = job.needs().into_iter().map(str::to_owned).chain(packages).collect();
    let text = || needs.iter().map(|need| plain(need) + "\n").collect();
    output::answer(&json!({ "needs": needs }), text)?;
    Ok(Status::AsExpected)
}

/// The folders where `npm ci` would supply a source that is missing.
fn npm_folders(config: &Config) -> BTreeSet<PathBuf> {
    let parts = config.flavors.values().flat_map(|flavor| &flavor.source);
    let files = parts.map(|part| Path::new(".").join(config.folder()).join(part.file()));
    let above_modules = |file: PathBuf| {
        let modules = file.ancestors().filter(|folder| folder.ends_with("node_modules")).last()?;
        modules.parent().map(Path::to_owned)
    };
    let folders = files.filter(|file| !file.exists()).filter_map(above_modules);
    folders.filter(|folder| folder.join("package-lock.json").exists()).collect()
}
