//! The jobs that configurations call for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fp64_lab_results::{Shard, slug};
use fp64_lab_runners::Selector;

use crate::nightly::UBUNTU;
use crate::{Error, Nightly, PullRequest};

/// The most jobs that GitHub makes from one matrix.
const MAX_JOBS: usize = 256;

/// What a job is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It reviews a pull request.
    PullRequest,
    /// It measures cells that the night cannot do without.
    Night,
    /// It sets naga's trunk beside the built-in naga.
    Trunk,
    /// It checks generated programs, and fails on a cause that is new.
    Generate,
}

/// One machine's work.
#[derive(Clone, Debug)]
pub struct Job {
    /// Its name, which is safe in a file name and on a command line.
    pub id: String,
    /// The label of the machine.
    pub os: String,
    /// What it is for.
    pub purpose: Purpose,
    /// The configuration, unless it is the one that commands find by themselves.
    pub config: Option<PathBuf>,
    /// The runners, all of which must be present.
    pub runners: Vec<Selector>,
    /// Its share of the cells, if it does not take them all.
    pub shard: Option<Shard>,
    /// How many generated programs it checks.
    pub programs: u32,
}

impl PullRequest {
    /// The id of its job.
    pub const ID: &str = "pull-request";

    /// Its job, for the configuration in `config`.
    pub fn job(&self, config: Option<&Path>) -> Result<Job, Error> {
        Job::new(Self::ID.to_owned(), UBUNTU, Purpose::PullRequest, config, &self.runners)
    }
}

impl Nightly {
    /// Its jobs, for the configuration in `config`. Each id starts with `prefix`.
    pub fn plan(&self, prefix: &str, config: Option<&Path>) -> Result<Vec<Job>, Error> {
        let mut jobs = Vec::new();
        for (name, spec) in self.jobs_or_usual() {
            let whole = Job::new(
                format!("{prefix}{name}"),
                &spec.os,
                Purpose::Night,
                config,
                &spec.runners,
            )?;
            match spec.shards.map_or(1, |count| usize::from(count.get())) {
                1 => jobs.push(whole),
                count => jobs.extend((1..=count).map(|index| Job {
                    id: format!("{}-{index}-of-{count}", whole.id),
                    shard: Some(Shard { index, count }),
                    ..whole.clone()
                })),
            }
        }
        let programs = self.generate.as_ref().map_or(0, |table| table.programs.get());
        if let Some(table) = &self.generate {
            let id = format!("{prefix}generate");
            let job = Job::new(id, UBUNTU, Purpose::Generate, config, &table.runners)?;
            jobs.push(Job { programs, ..job });
        }
        if !self.trunk.is_empty() {
            let id = format!("{prefix}trunk");
            jobs.push(Job {
                programs,
                ..Job::new(id, UBUNTU, Purpose::Trunk, config, &self.trunk)?
            });
        }
        Ok(jobs)
    }
}

/// Refuses a night that GitHub would not run, or in which one job's results would hide another's.
pub fn check_night<'a>(jobs: impl IntoIterator<Item = &'a Job>) -> Result<(), Error> {
    let mut ids = BTreeSet::new();
    for Job { id, .. } in jobs {
        if id == PullRequest::ID || !ids.insert(id) {
            return Err(Error::SameJob(id.clone()));
        }
    }
    if ids.len() > MAX_JOBS { Err(Error::TooManyJobs(ids.len())) } else { Ok(()) }
}

impl Job {
    fn new(
        id: String,
        os: &str,
        purpose: Purpose,
        config: Option<&Path>,
        runners: &[Selector],
    ) -> Result<Self, Error> {
        if id.is_empty() || slug(&id) != id {
            return Err(Error::JobName(id));
        }
        if runners.is_empty() {
            return Err(Error::NoRunners(id));
        }
        let (os, config) = (os.to_owned(), config.map(Path::to_owned));
        Ok(Self { id, os, purpose, config, runners: runners.to_vec(), shard: None, programs: 0 })
    }

    /// The option that names its configuration, if commands would not find that by themselves.
    pub fn config_option(&self) -> Option<String> {
        self.config.as_ref().map(|file| format!("--config={}", file.display()))
    }

    /// The options that narrow a command to this job.
    pub fn options(&self) -> Vec<String> {
        let runners = self.runners.iter().map(|runner| format!("--runner={runner}"));
        let shard = self.shard.map(|Shard { index, count }| format!("--shard={index}/{count}"));
        self.config_option().into_iter().chain(runners).chain(shard).collect()
    }

    /// What its runners need beyond GitHub's images, as the lines that the action reads.
    pub fn needs(&self) -> BTreeSet<&'static str> {
        self.runners.iter().flat_map(|runner| runner.name.row().ci_packages).copied().collect()
    }
}
