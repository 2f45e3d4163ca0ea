//! `fp64-lab accept`.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use fp64_lab_report::excused;
use fp64_lab_report::terminal::plain;
use fp64_lab_results::join::some_of;
use fp64_lab_results::{Acceptance, Baseline, Declared, Results, Severity, Target, Unchecked};
use serde_json::json;

use super::{Status, run};
use crate::options::Format;
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::options::Options;
use fp64_lab_engine::results_file;
use fp64_lab_engine::stages::{facts, retry};
use fp64_lab_engine::trials;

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
        let mut lab = lab.clone();
        lab.options.retry_recorded = true;
        // A file's time-outs have had their first try.
        lab.options.confirms_timeouts = self.results.is_none();
        let lab = &lab;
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
        let folder = lab.config.baseline();
        let baseline = Baseline::load_all(&folder).context("the baseline is unusable")?;
        let unconfirmed = match self.results {
            Some(_) => retry::time_outs(lab, &baseline, &mut results)?,
            None => BTreeSet::new(),
        };
        // Snapshots have a command of their own, so nothing about them is excused here.
        (results.code, results.orphans) = (Vec::new(), Vec::new());
        results.assess(&baseline);
        // Only a command that names nothing clears out the records of what is no longer declared.
        let declarations = lab.declarations()?;
        let keeps_only = (!lab.options.narrows()).then_some(&declarations as &dyn Declared);
        let dropped = keeps_only.map(|declared| baseline.unchecked(declared)).unwrap_or_default();
        announce(lab, &results, &dropped, &unconfirmed)?;

        let reason = self.reason.as_deref();
        let acceptance =
            Acceptance { results: &results, reason, keeps_only, unconfirmed: &unconfirmed };
        let written = acceptance.record(&folder)?;
        let excused = Vec::from_iter(results.findings_of(Severity::Regression));
        let answer = json!({ "written": written, "excused": excused, "unconfirmed": unconfirmed });
        let text = || match &written[..] {
            [] => "the baseline already has these results\n".to_owned(),
            paths => paths.iter().map(|path| format!("wrote {}\n", path.display())).collect(),
        };
        output::answer(&answer, text)?;
        Ok(Status::AsExpected)
    }
}

/// Says what is about to be excused or dropped, before any file is written.
fn announce(
    lab: &Lab,
    results: &Results,
    dropped: &[Unchecked],
    unconfirmed: &BTreeSet<String>,
) -> Result<()> {
    let mut text = excused::terminal(results);
    for Unchecked { flavor, message, .. } in dropped {
        text += &(plain(&format!("Dropping records: `{flavor}` {message}.")) + "\n");
    }
    if !unconfirmed.is_empty() {
        let cells = some_of(&Vec::from_iter(unconfirmed.iter().cloned()));
        text += &plain(&format!("These time-outs could not be retried, so runs will: {cells}."));
        text += "\n";
    }
    match output::format() {
        Format::Text => output::print(&text)?,
        Format::Json => text.lines().for_each(output::note),
    }
    Ok(())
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
