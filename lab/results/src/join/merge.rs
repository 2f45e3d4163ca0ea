//! Joins the results of shards and machines.

use std::collections::{HashMap, HashSet};

use super::completeness::{missing_shards, reassess_canaries, reassess_untested};
use super::copies::{identical, reconcile};
use super::part::{Mismatch, Part};
use super::targets::{distinct, is_same};
use crate::{Baseline, FORMAT_VERSION, Results, Target};

/// Joins results, keeping every finding.
///
/// A missing shard, and a cell on which two parts disagree, become regressions. The baseline is
/// only for the canary rule, which no shard can apply alone.
pub fn merge(mut parts: Vec<Part>, baseline: &Baseline) -> Result<Results, Mismatch> {
    crate::older::set_apart(&mut parts);
    let mut merged = Results {
        format_version: FORMAT_VERSION,
        lab_version: env!("CARGO_PKG_VERSION").to_owned(),
        started: parts.iter().map(|part| &part.results.started).min().cloned().unwrap_or_default(),
        config: parts.iter().find_map(|part| part.results.config.clone()),
        flavors: identical(&parts, |results| &results.flavors)?,
        shaders: identical(&parts, |results| &results.shaders)?,
        probes: identical(&parts, |results| &results.probes)?,
        targets: distinct(parts.iter().flat_map(|part| &part.results.targets)),
        ..Results::default()
    };
    parts.iter_mut().for_each(|part| rename_targets(&mut part.results, &merged.targets));

    let mut findings = missing_shards(&parts);
    merged.cells = reconcile(&parts, |results| &results.cells, &mut findings);
    merged.code = reconcile(&parts, |results| &results.code, &mut findings);
    merged.costs = reconcile(&parts, |results| &results.costs, &mut findings);
    merged.facts = reconcile(&parts, |results| &results.facts, &mut findings);
    let was_split = parts.iter().any(|part| part.results.shard.is_some());
    for Part { results, .. } in parts {
        // Every field is named, so that a new one cannot be dropped unnoticed.
        let Results {
            findings: own_findings,
            orphans,
            missing_runners,
            recorded,
            cost_detail,
            flavors,
            shaders,
            format_version: _,
            lab_version: _,
            started: _,
            config: _,
            shard: _,
            probes: _,
            targets: _,
            cells: _,
            code: _,
            costs: _,
            facts: _,
        } = results;
        findings.extend(own_findings);
        let mut audits: HashMap<String, _> =
            flavors.into_iter().filter_map(|own| Some((own.name, own.audit?))).collect();
        for flavor in merged.flavors.iter_mut().filter(|flavor| flavor.audit.is_none()) {
            flavor.audit = audits.remove(&flavor.name);
        }
        let mut shaders: HashMap<String, _> =
            shaders.into_iter().map(|own| (own.name.clone(), own)).collect();
        for shader in &mut merged.shaders {
            shaders.remove(&shader.name).into_iter().for_each(|copy| shader.join(copy));
        }
        merged.orphans.extend(orphans);
        merged.missing_runners.extend(missing_runners);
        merged.recorded.digests.extend(recorded.digests);
        merged.recorded.costs.extend(recorded.costs);
        merged.recorded.unrecorded.extend(recorded.unrecorded);
        for (subject, missing) in recorded.missing {
            merged.recorded.missing.entry(subject).or_default().extend(missing);
        }
        merged.recorded.unchecked.extend(recorded.unchecked);
        merged.cost_detail.join(cost_detail);
    }

    merged.orphans.sort();
    merged.orphans.dedup();
    let mut listed: HashSet<String> =
        merged.targets.iter().flat_map(|on| [on.runner.clone(), on.selector()]).collect();
    merged.missing_runners.retain(|missing| listed.insert(missing.runner.clone()));
    merged.findings = findings;
    reassess_untested(&mut merged, was_split);
    let mut said = HashSet::new();
    (merged.findings)
        .retain(|one| said.insert((one.severity, one.subject.clone(), one.message.clone())));
    if was_split {
        reassess_canaries(&mut merged, baseline);
    }
    merged.findings.sort_by_key(|finding| finding.severity);
    Ok(merged)
}

/// Gives a part's targets, and all that names them, the ids that they have among `all`.
fn rename_targets(results: &mut Results, all: &[Target]) {
    let mut ids = HashMap::new();
    for target in &mut results.targets {
        if let Some(renamed) = all.iter().find(|other| is_same(other, target)) {
            ids.insert(target.id(), renamed.id());
            target.twin = renamed.twin.clone();
        }
    }
    let unrecorded = std::mem::take(&mut results.recorded.unrecorded).into_iter();
    results.recorded.unrecorded =
        unrecorded.map(|id| ids.get(&id).cloned().unwrap_or(id)).collect();
    let mut subjects = HashMap::new();
    for cell in &mut results.cells {
        if let Some(id) = ids.get(&cell.target).filter(|id| **id != cell.target) {
            let before = cell.id();
            cell.target = id.clone();
            subjects.insert(before.to_string(), cell.id().to_string());
        }
    }
    for fact in &mut results.facts {
        if let Some(id) = ids.get(&fact.target) {
            let before = fact.id();
            fact.target = id.clone();
            subjects.insert(before, fact.id());
        }
    }
    let digests = std::mem::take(&mut results.recorded.digests).into_iter();
    results.recorded.digests =
        digests.map(|(id, digest)| (subjects.get(&id).cloned().unwrap_or(id), digest)).collect();
    for finding in &mut results.findings {
        if let Some(subject) = subjects.get(&finding.subject) {
            finding.subject = subject.clone();
        }
    }
}
