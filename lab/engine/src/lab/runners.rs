//! The runners that the configuration and `--runner` select.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use fp64_lab_results::MissingRunner;
use fp64_lab_runners::{Runner, RunnerName, Selector};
use rayon::prelude::*;
use strum::VariantArray;

use super::Lab;
use crate::selection::Selection;

/// The runners that were found, and those that were not.
#[derive(Default)]
pub struct Runners {
    /// Each configuration that can run.
    pub present: Vec<Box<dyn Runner>>,
    /// The rest, with reasons.
    pub missing: Vec<MissingRunner>,
}

impl Runners {
    /// Those that are present, borrowed.
    pub fn all(&self) -> Vec<&dyn Runner> {
        self.present.iter().map(Box::as_ref).collect()
    }
}

impl Lab {
    /// The runners that were named, which must be present; or else those that are.
    pub fn runners(&self, selection: &Selection) -> Result<Runners> {
        let usual = || RunnerName::VARIANTS.iter().map(|name| name.by_default()).collect();
        self.runners_or(selection, &self.config.runners.clone().unwrap_or_else(usual))
    }

    /// The same, with `usual` in place of the configuration's runners.
    pub(crate) fn runners_or(&self, selection: &Selection, usual: &[Selector]) -> Result<Runners> {
        let named = &selection.runners;
        let runners = self.discover(if named.is_empty() { usual } else { named });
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
        let mut runners = Runners::default();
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
