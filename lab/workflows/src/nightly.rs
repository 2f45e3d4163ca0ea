//! The `[nightly]` table of a configuration.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::path::PathBuf;

use fp64_lab_runners::{RunnerName, Selector, System};
use serde::Deserialize;
use strum::VariantArray;

/// The machine for pull requests and for naga's trunk.
pub(crate) const UBUNTU: &str = "ubuntu-24.04";

/// What `[nightly]` holds.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Nightly {
    /// The jobs, by name.
    pub jobs: BTreeMap<String, JobSpec>,
    /// The runners on which naga's trunk is set beside the built-in naga. With none, it is not.
    pub trunk: Vec<Selector>,
    /// Further configurations, each with a `[nightly]` of its own, that run in the same night.
    pub include: Vec<PathBuf>,
}

/// What `[nightly.jobs.NAME]` holds.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobSpec {
    /// The label of the machine, as `runs-on` takes it.
    pub os: String,
    /// The runners, all of which the machine must have.
    pub runners: Vec<Selector>,
    /// How many machines share the cells.
    pub shards: Option<NonZeroU8>,
}

impl Nightly {
    /// The selectors of the runners without which a night's results are incomplete.
    pub fn required(&self) -> Vec<Selector> {
        self.jobs_or_usual().into_values().flat_map(|job| job.runners).collect()
    }

    /// The jobs that it lists, or else one for each of GitHub's three systems.
    pub(crate) fn jobs_or_usual(&self) -> BTreeMap<String, JobSpec> {
        if !self.jobs.is_empty() {
            return self.jobs.clone();
        }
        let mut jobs = BTreeMap::new();
        for runner in RunnerName::VARIANTS.iter().filter(|runner| runner.row().nightly) {
            let (name, os) = match runner.row().only_on {
                None => ("ubuntu", UBUNTU),
                Some(System::Macos) => ("macos", "macos-15"),
                Some(System::Windows) => ("windows", "windows-2025"),
            };
            let empty = || JobSpec { os: os.to_owned(), runners: Vec::new(), shards: None };
            jobs.entry(name.to_owned()).or_insert_with(empty).runners.push((*runner).into());
        }
        jobs
    }
}
