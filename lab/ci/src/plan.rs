//! The configurations that share a night, and their jobs.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use fp64_lab_results::slug;
use fp64_lab_workflows::{Job, check_night};
use serde_json::{Value, json};

use crate::github::tell_github;
use fp64_lab_engine::config::{Config, FILE_NAME};
use fp64_lab_engine::lab::Lab;

/// One configuration's part of the night. Its results are merged and judged apart from the others'.
pub struct Suite {
    /// `main`, or a name from the path by which it is included.
    pub name: String,
    /// The configuration.
    pub config: Config,
    /// Its jobs.
    pub jobs: Vec<Job>,
}

/// The configuration's own suite, and then those that it includes.
pub fn suites(lab: &Lab) -> Result<Vec<Suite>> {
    let main = &lab.config;
    let jobs = main.nightly.plan("", lab.settings.config.as_deref())?;
    let mut suites = vec![Suite { name: "main".to_owned(), config: main.clone(), jobs }];
    for included in &main.nightly.include {
        let (name, file) = (suite_name(included), main.folder().join(included));
        // Results name it, and are read on other systems than the one that wrote them.
        let file = PathBuf::from(file.display().to_string().replace('\\', "/"));
        let config = Config::find(Some(&file))?;
        if !config.nightly.include.is_empty() {
            bail!(
                "{} is included, so it cannot include; list them all in one place",
                file.display()
            );
        }
        if suites.iter().any(|suite| suite.name == name) {
            bail!("two configurations would be called `{name}`; move {}", file.display());
        }
        let jobs = config.nightly.plan(&format!("{name}-"), Some(&file))?;
        suites.push(Suite { name, config, jobs });
    }
    check_night(suites.iter().flat_map(|suite| &suite.jobs))?;
    Ok(suites)
}

/// `peers` for both `peers/fp64-lab.toml` and `peers.toml`.
fn suite_name(included: &Path) -> String {
    let path = included.to_string_lossy();
    slug(path.trim_end_matches(FILE_NAME).trim_end_matches(".toml"))
}

/// The night's jobs, and the same as a matrix, which GitHub gets as the output `jobs`.
pub fn plan(lab: &Lab) -> Result<(Vec<Job>, Value)> {
    let jobs: Vec<Job> = suites(lab)?.into_iter().flat_map(|suite| suite.jobs).collect();
    let matrix: Value = jobs.iter().map(|job| json!({ "id": job.id, "os": job.os })).collect();
    tell_github("GITHUB_OUTPUT", &format!("jobs={matrix}\n"))?;
    Ok((jobs, matrix))
}
