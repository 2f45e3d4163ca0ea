//! The `[nightly]` table of a configuration.

use std::collections::BTreeMap;
use std::num::{NonZeroU8, NonZeroU32};
use std::path::PathBuf;

use fp64_lab_runners::{RunnerName, Selector, System};
use serde::Deserialize;
use strum::VariantArray;

/// The machine for pull requests and for naga's trunk.
pub(crate) const UBUNTU: &str = "ubuntu-24.04";

const USUAL_PROGRAMS: NonZeroU32 = NonZeroU32::new(1000).unwrap();
/// The reference, and one route for each of naga's back ends.
const GENERATE_RUNNERS: [&str; 5] = [
    "strict",
    "spirv-opt",
    "hlsl-glslang:unfused",
    "glsl-glslang:desktop",
    "msl-llvm:safe-unfused",
];

/// What `[nightly]` holds.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Nightly {
    /// The jobs, by name.
    pub jobs: BTreeMap<String, JobSpec>,
    /// The runners on which naga's trunk is set beside the built-in naga. With none, it is not.
    pub trunk: Vec<Selector>,
    /// The job that checks generated programs. Without the table, there is none.
    pub generate: Option<Generate>,
    /// Further configurations, each with a `[nightly]` of its own, that run in the same night.
    pub include: Vec<PathBuf>,
}

/// What `[nightly.generate]` holds.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Generate {
    /// How many programs each night checks, on the built-in naga and again on trunk.
    pub programs: NonZeroU32,
    /// The runners for the built-in naga, all of which the machine must have.
    pub runners: Vec<Selector>,
}

impl Default for Generate {
    fn default() -> Self {
        let runners = GENERATE_RUNNERS.iter().flat_map(|name| name.parse()).collect();
        Self { programs: USUAL_PROGRAMS, runners }
    }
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
