//! The configuration, narrowed by the command line to flavors, probes and runners.

mod declared;
mod flavors;
mod probes;
mod runners;

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
pub use declared::is_runnable;
use fp64_lab_flavors::{Flavor, FlavorSpec};
use fp64_lab_results::{Baseline, FORMAT_VERSION, Results};
use fp64_lab_runners::{Allowance, Tools};
pub use runners::Runners;

use crate::config::Config;
use crate::options::Options;

/// Chromium's GPU watchdog on Windows: a kernel that takes longer is of no use to anyone.
const DEFAULT_TIME_LIMIT: u32 = 30;

/// Ends the name of a built-in probe or flavor whose own name the configuration has taken.
const SHADOWED: &str = "-built-in";

/// What a command works with.
#[derive(Clone)]
pub struct Lab {
    /// The command line.
    pub options: Options,
    /// The configuration.
    pub config: Config,
    /// Workers and limits.
    pub tools: Tools,
    built_in: BTreeMap<String, FlavorSpec>,
}

impl Lab {
    /// Reads the configuration.
    pub fn open(options: Options) -> Result<Self> {
        let config = Config::find(options.config.as_deref())?;
        let seconds = options.time_limit.or(config.time_limit.map(u32::from));
        let time_limit = Duration::from_secs(seconds.unwrap_or(DEFAULT_TIME_LIMIT).into());
        let mut allowance = Allowance::new(time_limit);
        allowance.workers = options.workers.unwrap_or(allowance.workers);
        let mut tools = Tools::built_in(&std::env::current_exe()?, allowance);
        tools.fxc = options.fxc.clone();
        let out_of_the_way = |(name, spec): (String, FlavorSpec)| {
            let is_taken = config.flavors.keys().any(|own| own.eq_ignore_ascii_case(&name));
            (if is_taken { name + SHADOWED } else { name }, spec)
        };
        let built_in = fp64_lab_flavors::built_in()?.into_iter().map(out_of_the_way).collect();
        Ok(Self { options, config, tools, built_in })
    }

    /// The records of the targets in `results`, and of costs.
    pub fn baseline(&self, results: &Results) -> Result<Baseline> {
        Baseline::load(&self.config.baseline(), &results.targets)
            .context("the baseline is unusable")
    }

    /// Results that describe `flavors` and have no cells yet.
    pub fn start_results(&self, flavors: &[Flavor]) -> Results {
        Results {
            format_version: FORMAT_VERSION,
            lab_version: env!("CARGO_PKG_VERSION").to_owned(),
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            config: self.options.config.clone(),
            shard: self.options.shard,
            flavors: flavors.iter().map(|flavor| self.describe(flavor)).collect(),
            ..Results::default()
        }
    }
}
