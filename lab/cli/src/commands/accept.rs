//! `fp64-lab accept`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use fp64_lab_results::{Acceptance, Results, Target};
use serde_json::json;

use super::{Status, run};
use crate::lab::Lab;
use crate::options::Options;
use crate::stages::facts;
use crate::{output, results_file, trials};

/// Record bits, costs and known failures as the baseline
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab accept
  fp64-lab accept fp64-lab-out/results.json --reason \"Mesa 22 does not fuse fma\"")]
pub struct Args {
    /// A results file, from this machine or another [default: measure now]
    results: Option<PathBuf>,
    /// Why the newly failing cells are accepted
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let mut results = match &self.results {
            Some(path) => results_file::load(lab, path)?,
            None => run::measure(lab)?,
        };
        narrow(lab, &mut results)?;
        // A fresh measurement has only what was asked for, but a file has its whole run's costs.
        if self.results.is_some() && names_only_numbers(&lab.options) {
            results.costs.clear();
            results.flavors.iter_mut().for_each(|flavor| flavor.audit = None);
        }
        if results.cells.is_empty() && results.costs.is_empty() && results.facts.is_empty() {
            bail!("these results have no such cells, so nothing was accepted");
        }
        let flavors: HashSet<&str> = lab.known_flavors().map(|(name, _)| name.as_str()).collect();
        let probes = lab.probe_names()?;
        // Only a command that names nothing clears out the records of what is no longer declared.
        let keeps_all = lab.options.narrows();
        let acceptance = Acceptance {
            results: &results,
            reason: self.reason.as_deref(),
            keeps_flavor: &|name| keeps_all || flavors.contains(name),
            keeps_probe: &|name| keeps_all || probes.contains(name),
        };
        let written = acceptance.record(&lab.config.baseline())?;
        let text = || match &written[..] {
            [] => "the baseline already has these results\n".to_owned(),
            paths => paths.iter().map(|path| format!("wrote {}\n", path.display())).collect(),
        };
        output::answer(lab.options.format, &json!({ "written": written }), text)?;
        Ok(Status::AsExpected)
    }
}

/// Drops what the command line leaves out, so that accepting one change does not accept the rest.
fn narrow(lab: &Lab, results: &mut Results) -> Result<()> {
    let options = &lab.options;
    if !options.flavors.is_empty() {
        let named: HashSet<String> = lab.flavors()?.into_iter().map(|flavor| flavor.name).collect();
        results.cells.retain(|cell| named.contains(&cell.flavor));
        results.costs.retain(|cell| named.contains(&cell.flavor));
        results.flavors.retain(|flavor| named.contains(&flavor.name));
    }
    if !options.probes.is_empty() {
        let probes = lab.probes()?;
        let entries = trials::entries()
            .filter(|entry| options.probes.iter().any(|name| entry.answers_to(name)));
        let names: HashSet<&str> = entries
            .flat_map(|entry| entry.names)
            .copied()
            .chain(probes.iter().map(|probe| probe.name.as_str()))
            .collect();
        results.cells.retain(|cell| names.contains(cell.probe.as_str()));
    }
    if !options.runners.is_empty() {
        results.targets.retain(|target| options.runners.iter().any(|only| only.matches(target)));
    }
    let ids: HashSet<String> = results.targets.iter().map(Target::id).collect();
    results.cells.retain(|cell| ids.contains(&cell.target));
    let names_facts = options.probes.iter().any(|name| facts::answers_to(name));
    let takes_facts = names_facts || (options.probes.is_empty() && options.flavors.is_empty());
    results.facts.retain(|cell| takes_facts && ids.contains(&cell.target));
    let backends = options.selected_backends();
    results.costs.retain(|cell| backends.contains(&cell.backend));
    Ok(())
}

fn names_only_numbers(options: &Options) -> bool {
    options.backends.is_empty() && !(options.probes.is_empty() && options.runners.is_empty())
}
