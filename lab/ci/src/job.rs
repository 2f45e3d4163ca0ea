//! One job, on one machine.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use fp64_lab_results::CompilerKind;
use fp64_lab_runners::RunnerName;
use fp64_lab_source::did_you_mean;
use fp64_lab_workflows::{Job, PullRequest, Purpose};
use serde::Serialize;

use crate::folders::{JOBS, empty_folder, results_file};
use crate::github::tell_github;
use crate::invoke::{Log, invoke};
use crate::{base, generate, plan, trunk};
use fp64_lab_engine::config::Config;
use fp64_lab_engine::lab::Lab;

fn find(lab: &Lab, id: &str) -> Result<(Job, Config)> {
    let mut jobs =
        vec![(lab.config.pull_request.job(lab.settings.config.as_deref())?, lab.config.clone())];
    if id != PullRequest::ID {
        for suite in plan::suites(lab)? {
            jobs.extend(suite.jobs.into_iter().map(|job| (job, suite.config.clone())));
        }
    }
    let known = jobs.iter().map(|(job, _)| &job.id);
    let found = jobs.iter().find(|(job, _)| job.id == id).cloned();
    found.ok_or_else(|| anyhow!("there is no job `{id}`{}", did_you_mean(id, known)))
}

/// How a job went.
#[derive(Serialize)]
pub struct JobOutcome {
    /// Its id.
    pub job: String,
    /// Where it left its results.
    pub folder: String,
    /// It found no regression.
    pub passed: bool,
}

/// Runs a job, and puts its findings on the lines and in the summary that GitHub shows.
pub fn run_job(lab: &Lab, log: Log, id: &str, base: Option<&str>) -> Result<JobOutcome> {
    let (job, _) = find(lab, id)?;
    if base.is_some() && job.purpose != Purpose::PullRequest {
        bail!("only `{}` has a base; drop `--base`", PullRequest::ID);
    }
    let folder = format!("{JOBS}/{id}");
    empty_folder(Path::new(&folder))?;
    let base = base.map(base::resolve).transpose()?;
    let mut options = Vec::new();
    options.extend(lab.settings.time_limit.map(|seconds| format!("--time-limit={seconds}")));
    options.extend(lab.settings.workers.map(|count| format!("--workers={count}")));
    let passed = match job.purpose {
        Purpose::Trunk => trunk::run(lab, log, &job, &options, &folder)?,
        Purpose::Generate => {
            let passed = generate::run(lab, log, &job, &options, &folder)?;
            let summary = std::fs::read_to_string(format!("{folder}/summary.md"))?;
            tell_github("GITHUB_STEP_SUMMARY", &summary)?;
            passed
        }
        Purpose::PullRequest | Purpose::Night => {
            options.push(format!("--out={folder}"));
            // A night has the time to learn whether a recorded time-out still happens.
            options.extend((job.purpose == Purpose::Night).then(|| "--retry-recorded".to_owned()));
            let passed = invoke(lab, log, "run", &[job.options(), options].concat())?;
            let mut report = vec![results_file(&job), "--annotate".to_owned()];
            report.extend(job.config_option());
            report.extend(base.map(|commit| format!("--base={commit}")));
            invoke(lab, log, "report", &report)?;
            passed
        }
    };
    Ok(JobOutcome { job: id.to_owned(), folder, passed })
}

/// What a job needs installed.
pub fn needs(lab: &Lab, id: &str) -> Result<Vec<String>> {
    let (job, config) = find(lab, id)?;
    let packages = npm_folders(&config).into_iter().map(|at| format!("npm {}", at.display()));
    let mut needs = job.needs();
    needs.extend(config.statistics.iter().flatten().flat_map(|kind| packages_for(*kind)));
    Ok(needs.into_iter().map(str::to_owned).chain(packages).collect())
}

/// RADV comes in one package with Mesa's software Vulkan, and `opt` with the clang that runs MSL.
fn packages_for(compiler: CompilerKind) -> &'static [&'static str] {
    match compiler {
        CompilerKind::Radv => RunnerName::Vulkan.row().ci_packages,
        CompilerKind::Llvm => RunnerName::MslLlvm.row().ci_packages,
        CompilerKind::Fxc | CompilerKind::Dxc | CompilerKind::Vulkan => &[],
    }
}

/// The folders where `npm ci` would supply a source that is missing.
fn npm_folders(config: &Config) -> BTreeSet<PathBuf> {
    let parts = config.flavors.values().flat_map(|flavor| &flavor.source);
    let parts = parts.chain(config.shaders.values().flat_map(|shader| &shader.source));
    let files = parts.map(|part| Path::new(".").join(config.folder()).join(part.file()));
    let above_modules = |file: PathBuf| {
        let modules = file.ancestors().filter(|folder| folder.ends_with("node_modules")).last()?;
        modules.parent().map(Path::to_owned)
    };
    let folders = files.filter(|file| !file.exists()).filter_map(above_modules);
    folders.filter(|folder| folder.join("package-lock.json").exists()).collect()
}
