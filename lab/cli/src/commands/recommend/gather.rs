//! Gathers what a decision rests on: costs, proofs, the baseline and results files.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fp64_lab_flavors::{Flavor, FlavorSpec};
use fp64_lab_kernel::Backend;
use fp64_lab_probes::{Format, Op};
use fp64_lab_report::advice::{Candidate, Knowledge, Observations};
use fp64_lab_results::audit::Verdict;
use fp64_lab_results::{Baseline, CostCell, CostVerdict, ProbeInfo, Results};
use rayon::prelude::*;
use strum::VariantArray;

use crate::lab::{Lab, Runners};
use crate::stages::audits::audit_flavor;
use crate::stages::{code, cost, probe};
use crate::{output, results_file};

/// What the configuration's baseline and these results files show.
pub fn knowledge(lab: &Lab, files: &[PathBuf]) -> Result<Knowledge> {
    // Narrower options must not hide evidence, or make a partial run look complete.
    let mut lab = lab.clone();
    lab.options.backends.clear();
    lab.options.probes.clear();
    lab.options.shard = None;
    let flavors = eligible(&lab)?;

    let mut observations = Observations::default();
    let recorded = Baseline::list(&lab.config.baseline()).context("the baseline is unusable")?;
    for flavor in &flavors {
        let (name, digest) = (&flavor.name, Some(flavor.digest()));
        let records =
            recorded.iter().filter_map(|(target, records)| Some((target, records.get(name)?)));
        let (current, stale): (Vec<_>, Vec<_>) =
            records.partition(|(_, record)| record.source == digest);
        if !stale.is_empty() {
            output::note(format!(
                "note: `{name}` has changed since {} of its records, which are ignored",
                stale.len()
            ));
        }
        for (target, record) in current {
            let cells = record.probes.iter();
            let cells = cells.map(|(probe, cell)| (probe.as_str(), cell.verdict, cell.cause));
            observations.add(target, name, cells);
        }
    }
    for file in files {
        let mut results = results_file::load(&lab, file)?;
        drop_changed_probes(&lab, &mut results)?;
        for flavor in &flavors {
            if results.flavor(&flavor.name).is_some_and(|then| then.digest != flavor.digest()) {
                let (name, file) = (&flavor.name, file.display());
                output::note(format!(
                    "note: `{name}` has changed since {file}, which is ignored for it"
                ));
            } else {
                observe(&results, &flavor.name, &mut observations);
            }
        }
    }
    Ok(Knowledge {
        candidates: candidates(&lab, &flavors)?,
        probes: lab.probe_names()?,
        observations,
    })
}

/// The flavors that were named; or else the user's, and the built-in pairs that could replace them.
fn eligible(lab: &Lab) -> Result<Vec<Flavor>> {
    let by_default = |(name, spec): &(&String, &FlavorSpec)| {
        let is_offered = spec.immune || lab.config.flavors.is_empty();
        lab.config.flavors.contains_key(*name)
            || (is_offered && spec.format == Format::DoubleSingle)
    };
    let mut flavors = match lab.options.flavors.is_empty() {
        true => {
            let names = lab.known_flavors().filter(by_default);
            names.map(|(name, _)| lab.flavor(name)).collect::<Result<_>>()?
        }
        false => lab.flavors()?,
    };
    flavors.retain(|flavor| !flavor.spec.control);
    Ok(flavors)
}

/// A pass on other inputs than today's is no pass of today's probe.
fn drop_changed_probes(lab: &Lab, results: &mut Results) -> Result<()> {
    let mut today = Results::default();
    probe::run(lab, &[], &lab.probes()?, &Runners::default(), &mut today)?;
    let has_changed = |then: &&ProbeInfo| {
        today
            .probe(&then.name)
            .is_some_and(|now| (&now.digest, &now.expr) != (&then.digest, &then.expr))
    };
    let changed: Vec<String> =
        results.probes.iter().filter(has_changed).map(|probe| probe.name.clone()).collect();
    if !changed.is_empty() {
        output::note(format!(
            "note: {} probes have changed since these results, and are ignored",
            changed.len()
        ));
    }
    results.cells.retain(|cell| !changed.contains(&cell.probe));
    Ok(())
}

fn observe(results: &Results, flavor: &str, observations: &mut Observations) {
    for target in &results.targets {
        let id = target.id();
        let cells = results.cells.iter().filter(|cell| cell.flavor == flavor && cell.target == id);
        observations.add(target, flavor, cells.map(|c| (c.probe.as_str(), c.verdict, c.cause)));
    }
}

fn candidates(lab: &Lab, flavors: &[Flavor]) -> Result<Vec<Candidate>> {
    let mut results = lab.start_results(flavors);
    cost::measure(lab, &code::generate(lab, flavors), &mut results)?;
    let candidate = |flavor: &Flavor| {
        let costs: Vec<&CostCell> =
            results.costs.iter().filter(|cell| cell.flavor == flavor.name).collect();
        let fits = |backend: &Backend| {
            let there = costs.iter().filter(|cell| cell.backend == *backend);
            there
                .map(|cell| cell.verdict)
                .max()
                .is_some_and(|worst| worst != CostVerdict::OverBudget)
        };
        let proved = flavor.spec.immune && audit_flavor(lab, flavor)?.verdict == Verdict::Proved;
        Ok(Candidate {
            name: flavor.name.clone(),
            size: size(&costs),
            proved,
            integer: proved && flavor.resources().is_ok_and(<[_]>::is_empty),
            backends: Backend::VARIANTS.iter().copied().filter(fits).collect(),
        })
    };
    flavors.par_iter().map(candidate).collect()
}

/// The mean size of add and mul, which most of any shader's arithmetic is.
fn size(costs: &[&CostCell]) -> u64 {
    let common = [Op::Add, Op::Mul].map(|op| op.to_string());
    let counted = costs.iter().filter(|cell| common.contains(&cell.op));
    let total: u64 = counted.clone().map(|cell| cell.inlined_size).sum();
    total.checked_div(counted.count() as u64).unwrap_or(u32::MAX.into())
}
