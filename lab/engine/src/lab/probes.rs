//! The probes that the configuration and `--probe` select.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use fp64_lab_probes::Probe;
use fp64_lab_source::did_you_mean;

use super::{Lab, SHADOWED};
use crate::selection::{FACTS, Selection};
use crate::trials;

impl Lab {
    /// The built-in probes and the configuration's, each with the name of its table.
    fn known_probes(&self) -> Result<Vec<(String, Probe)>> {
        let mut specs = fp64_lab_probes::built_in()?;
        for (name, own) in &self.config.probes {
            let shadowed = specs.insert(name.clone(), own.clone());
            specs.extend(shadowed.map(|spec| (format!("{name}{SHADOWED}"), spec)));
        }
        let mut probes: Vec<(String, Probe)> = Vec::new();
        let mut names: BTreeSet<String> = trials::probe_names().collect();
        for (table, spec) in specs {
            for probe in Probe::expand(&table, &spec)? {
                if !names.insert(probe.name.clone()) {
                    bail!("two probes are named `{}`; rename one", probe.name);
                }
                probes.push((table.clone(), probe));
            }
        }
        Ok(probes)
    }

    /// The name of every probe, whether or not it is an expression.
    pub(crate) fn probe_names(&self) -> Result<BTreeSet<String>> {
        let others = trials::probe_names();
        Ok(self.known_probes()?.into_iter().map(|(_, probe)| probe.name).chain(others).collect())
    }

    /// The expression probes that were named, or else all.
    pub fn probes(&self, selection: &Selection) -> Result<Vec<Probe>> {
        let known = self.known_probes()?;
        let named = &selection.probes;
        let answers_to = |(table, probe): &(String, Probe), typed: &String| {
            [table, &probe.name, &probe.kind.to_string()]
                .iter()
                .any(|name| name.to_lowercase() == typed.to_lowercase())
        };
        let is_known = |typed: &&String| {
            typed.eq_ignore_ascii_case(FACTS)
                || trials::entries().any(|entry| entry.answers_to(typed))
                || known.iter().any(|probe| answers_to(probe, typed))
        };
        if let Some(typed) = named.iter().find(|typed| !is_known(typed)) {
            bail!("there is no probe `{typed}`{}", did_you_mean(typed, self.probe_names()?));
        }
        let is_chosen =
            |probe: &_| named.is_empty() || named.iter().any(|typed| answers_to(probe, typed));
        Ok(known.into_iter().filter(is_chosen).map(|(_, probe)| probe).collect())
    }
}
