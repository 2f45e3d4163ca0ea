//! The configuration and the tools, and the flavors, probes and runners that a selection names.

mod declared;
mod faults;
mod flavors;
pub(crate) mod glsl;
mod probes;
mod runners;
mod shaders;

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
pub(crate) use declared::is_runnable;
use fp64_lab_flavors::{Flavor, FlavorSpec};
use fp64_lab_results::{Baseline, FORMAT_VERSION, Results};
use fp64_lab_runners::{Allowance, Tools};
pub use runners::Runners;

use crate::config::Config;
use crate::selection::Selection;
use crate::settings::Settings;

/// Chromium's GPU watchdog on Windows: a kernel that takes longer is of no use to anyone.
const DEFAULT_TIME_LIMIT: u32 = 30;

/// Ends the name of a built-in probe or flavor whose own name the configuration has taken.
const SHADOWED: &str = "-built-in";

/// What a command works with.
pub struct Lab {
    /// What it was opened with.
    pub settings: Settings,
    /// The configuration.
    pub config: Config,
    /// Workers and limits.
    pub tools: Tools,
    built_in: BTreeMap<String, FlavorSpec>,
}

impl Lab {
    /// Reads the configuration.
    pub fn open(settings: Settings) -> Result<Self> {
        let config = Config::find(settings.config.as_deref())?;
        let seconds = settings.time_limit.or(config.time_limit.map(u32::from));
        let time_limit = Duration::from_secs(seconds.unwrap_or(DEFAULT_TIME_LIMIT).into());
        let mut allowance = Allowance::new(time_limit);
        allowance.workers = settings.workers.unwrap_or(allowance.workers);
        let mut tools = Tools::built_in(&std::env::current_exe()?, allowance);
        tools.fxc = settings.fxc.clone();
        tools.dxc = settings.dxc.clone();
        let out_of_the_way = |(name, spec): (String, FlavorSpec)| {
            let is_taken = config.flavors.keys().any(|own| own.eq_ignore_ascii_case(&name));
            (if is_taken { name + SHADOWED } else { name }, spec)
        };
        let built_in = fp64_lab_flavors::built_in()?.into_iter().map(out_of_the_way).collect();
        Ok(Self { settings, config, tools, built_in })
    }

    /// The same lab with another translator, or with workers that hold another wgpu.
    pub(crate) fn with_tools(&self, tools: Tools) -> Self {
        let Self { settings, config, built_in, .. } = self;
        Self {
            settings: settings.clone(),
            config: config.clone(),
            tools,
            built_in: built_in.clone(),
        }
    }

    /// What names a subject in a command: the configuration, and the option that selects it.
    pub(crate) fn arguments(&self, subject: String) -> Vec<String> {
        let config = self.settings.config.iter().map(|path| format!("--config={}", path.display()));
        config.chain([subject]).collect()
    }

    /// The records of the targets in `results`, and of costs.
    pub fn baseline(&self, results: &Results) -> Result<Baseline> {
        Baseline::load(&self.config.baseline(), &results.targets)
            .context("the baseline is unusable")
    }

    /// Results that describe `flavors` and have no cells yet.
    pub(crate) fn start_results(&self, selection: &Selection, flavors: &[Flavor]) -> Results {
        Results {
            format_version: FORMAT_VERSION,
            lab_version: env!("CARGO_PKG_VERSION").to_owned(),
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            config: self.settings.config.clone(),
            shard: selection.shard,
            flavors: flavors.iter().map(|flavor| self.describe(flavor)).collect(),
            ..Results::default()
        }
    }
}
