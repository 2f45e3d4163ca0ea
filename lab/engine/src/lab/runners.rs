//! The runners that the configuration and `--runner` select.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use fp64_lab_results::MissingRunner;
use fp64_lab_runners::{Runner, RunnerName, Selector};
use rayon::prelude::*;
use strum::VariantArray;

use super::Lab;

/// The runners that were found, and those that were not.
#[derive(Default)]
pub struct Runners {
    /// Each configuration that can run.
    pub present: Vec<Box<dyn Runner>>,
    /// The rest, with reasons.
    pub missing: Vec<MissingRunner>,
    /// They run on this machine, rather than replay or collect, so their answers may be cached.
    pub live: bool,
}

impl Lab {
    /// The runners that were named, which must be present; or else those that are.
    pub fn runners(&self) -> Result<Runners> {
        let named = &self.options.runners;
        let runners = match &self.config.runners {
            Some(configured) if named.is_empty() => self.discover(configured),
            None if named.is_empty() => self.discover(
                &RunnerName::VARIANTS.iter().map(|name| name.by_default()).collect::<Vec<_>>(),
            ),
            _ => self.discover(named),
        };
        if let Some(MissingRunner { runner, reason, remedy }) = runners.missing.first()
            && (!named.is_empty() || self.config.names_runners)
        {
            bail!("runner `{runner}` is missing: {reason}; {remedy}");
        }
        Ok(runners)
    }

    /// Looks for the selected runners, or for all if none is selected.
    pub fn discover(&self, selectors: &[Selector]) -> Runners {
        let all: Vec<Selector> = RunnerName::VARIANTS.iter().map(|name| (*name).into()).collect();
        let selectors = if selectors.is_empty() { &all } else { selectors };
        let names: BTreeSet<RunnerName> = selectors.iter().map(|selector| selector.name).collect();
        let found: Vec<_> =
            names.par_iter().map(|name| (*name, name.discover(&self.tools))).collect();
        let mut runners = Runners { live: true, ..Runners::default() };
        for (name, found) in found {
            let Ok(found) = found.map_err(|missing| runners.missing.push(missing)) else {
                continue;
            };
            let own = selectors.iter().filter(|selector| selector.name == name);
            for unmatched in own.filter(|own| !found.iter().any(|r| own.matches(r.target()))) {
                let ids: Vec<String> = found.iter().map(|runner| runner.target().id()).collect();
                runners.missing.push(MissingRunner {
                    runner: unmatched.to_string(),
                    reason: "this machine has no such variant".to_owned(),
                    remedy: format!("it has {}", ids.join(", ")),
                });
            }
            let is_selected =
                |runner: &dyn Runner| selectors.iter().any(|s| s.matches(runner.target()));
            runners.present.extend(found.into_iter().filter(|runner| is_selected(runner.as_ref())));
        }
        runners
    }
}
