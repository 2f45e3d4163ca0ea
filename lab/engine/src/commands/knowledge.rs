//! Gathers what a decision rests on: costs, proofs, the baseline and results files.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fp64_lab_advice::{Candidate, Knowledge, Observations, Query, Stack};
use fp64_lab_audit::Verdict;
use fp64_lab_flavors::{Flavor, FlavorSpec};
use fp64_lab_kernel::Backend;
use fp64_lab_page::Api;
use fp64_lab_probes::{Format, Op};
use fp64_lab_results::{Baseline, CostCell, CostVerdict, FactCell, ProbeInfo, Results, Target};
use fp64_lab_runners::{Executor, RunnerName};
use rayon::prelude::*;
use strum::VariantArray;

use crate::lab::Lab;
use crate::notes::note;
use crate::plan::Plan;
use crate::results_file;
use crate::selection::Selection;
use crate::stages::audits::audit_flavor;
use crate::stages::{code, cost};

/// Each eligible flavor as it is today, by its name.
type Flavors<'a> = BTreeMap<&'a str, &'a Flavor>;

/// What the configuration's baseline and these results files show.
pub fn knowledge(lab: &Lab, selection: &Selection, files: &[PathBuf]) -> Result<Knowledge> {
    // Narrower options must not hide evidence, or make a partial run look complete.
    let selection = &Selection { flavors: selection.flavors.clone(), ..Selection::default() };
    let flavors = eligible(lab, selection)?;
    let by_name: Flavors = flavors.iter().map(|one| (one.name.as_str(), one)).collect();

    let mut observations = Observations::new(query);
    observe_baseline(lab, &by_name, &mut observations)?;
    if !files.is_empty() {
        let today = Plan::with(selection, Vec::new(), lab.probes(selection)?)?.start_results(lab);
        for file in files {
            let mut results = results_file::load(lab, file)?;
            drop_changed_probes(&today, &mut results);
            observe_file(file, &results, &by_name, &mut observations);
        }
    }
    Ok(Knowledge {
        candidates: candidates(lab, selection, &flavors)?,
        probes: lab.probe_names()?,
        observations,
    })
}

/// The flavors that were named; or else the user's, and the built-in pairs that could replace them.
fn eligible(lab: &Lab, selection: &Selection) -> Result<Vec<Flavor>> {
    let by_default = |(name, spec): &(&String, &FlavorSpec)| {
        let is_offered = spec.immune || lab.config.flavors.is_empty();
        lab.config.flavors.contains_key(*name)
            || (is_offered && spec.format == Format::DoubleSingle)
    };
    let mut flavors = match selection.flavors.is_empty() {
        true => {
            let names = lab.known_flavors().filter(by_default);
            names.map(|(name, _)| lab.flavor(name)).collect::<Result<_>>()?
        }
        false => lab.flavors(selection)?,
    };
    flavors.retain(|flavor| !flavor.spec.control);
    Ok(flavors)
}

fn observe_baseline(lab: &Lab, flavors: &Flavors, observations: &mut Observations) -> Result<()> {
    let baseline =
        Baseline::load_all(&lab.config.baseline()).context("the baseline is unusable")?;
    for (name, flavor) in flavors {
        let digest = &flavor.digest();
        let (current, stale): (Vec<_>, Vec<_>) =
            baseline.records_of(name).partition(|(_, old)| old.source.as_ref() == Some(digest));
        if let count @ 1.. = stale.len() {
            note(format!(
                "note: `{name}` has changed since {count} of its records, which are ignored"
            ));
        }
        for (target, record) in current {
            let cells = record.probes.iter();
            let cells = cells.map(|(probe, cell)| (probe.as_str(), cell.verdict, cell.cause));
            observations.add(target, name, cells);
            if flavor.has_texel_fence()
                && baseline.fact(target, FactCell::TEXEL_FENCE) == Some(false)
            {
                observations.add_lost_fence(target, name);
            }
        }
    }
    Ok(())
}

/// A pass on other inputs than today's is no pass of today's probe.
fn drop_changed_probes(today: &Results, results: &mut Results) {
    let today = today.index();
    let has_changed =
        |then: &&ProbeInfo| today.probe(&then.name).is_some_and(|now| !now.is_same(then));
    let changed: HashSet<&String> =
        results.probes.iter().filter(has_changed).map(|probe| &probe.name).collect();
    if let count @ 1.. = changed.len() {
        note(format!("note: {count} probes have changed since these results, and are ignored"));
    }
    results.cells.retain(|cell| !changed.contains(&cell.probe));
}

fn observe_file(file: &Path, results: &Results, flavors: &Flavors, seen: &mut Observations) {
    let (index, groups) = (results.index(), results.groups());
    for (name, flavor) in flavors {
        let digest = &flavor.digest();
        if index.flavor(name).is_some_and(|then| then.older || then.digest != *digest) {
            let file = file.display();
            note(format!("note: `{name}` has changed since {file}, which is ignored for it"));
            continue;
        }
        let subject = fp64_lab_results::Subject::flavor(name);
        for target in &results.targets {
            let id = target.id();
            let cells = groups.get(&(&subject, id.as_str())).into_iter().flatten();
            seen.add(target, name, cells.map(|c| (c.probe.as_str(), c.verdict, c.cause)));
            let is_lost = |fact: &FactCell| {
                fact.target == id && fact.fact == FactCell::TEXEL_FENCE && fact.holds == Some(false)
            };
            if flavor.has_texel_fence() && results.facts.iter().any(is_lost) {
                seen.add_lost_fence(target, name);
            }
        }
    }
}

fn candidates(lab: &Lab, selection: &Selection, flavors: &[Flavor]) -> Result<Vec<Candidate>> {
    let mut results = lab.start_results(selection, flavors);
    cost::measure(lab, selection, &code::generate(lab, selection, flavors), &mut results)?;
    let candidate = |flavor: &Flavor| {
        let costs: Vec<&CostCell> =
            results.costs.iter().filter(|cell| cell.subject.is_flavor(&flavor.name)).collect();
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
            conditional: !flavor.spec.assumes.is_empty(),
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

/// The query that a target answers, with the back end and the stack from its runner's row.
pub fn query(target: &Target) -> Query {
    let Some(row) = RunnerName::of(target).map(RunnerName::row) else {
        // A visitor's browser has no row, and its user agent tells whose WebGPU it has.
        let is_webgl = target.runner == format!("browser-{}", Api::Webgl2);
        return Query::of(target, None, is_webgl.then_some(Stack::Webgl));
    };
    let stack = match row.executor {
        Executor::Wgpu(_) => Some(Stack::Wgpu),
        Executor::Chromium(Api::Webgpu) => Some(Stack::Dawn),
        Executor::Chromium(Api::Webgl2) => Some(Stack::Webgl),
        Executor::Evaluator | Executor::Native => None,
    };
    Query::of(target, row.backend(), stack)
}
