//! What only a whole run can show: that nothing is missing or untested, and that the canary
//! still collapses.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::Part;
use crate::assess::UNTESTED;
use crate::{Baseline, Cell, Finding, FlavorInfo, Results, Severity, Shard, Target, Verdict};

impl Results {
    /// Whether nothing gave a result, which must not read as a pass.
    pub fn is_empty(&self) -> bool {
        self.cells.iter().all(|cell| cell.verdict == Verdict::Skipped)
            && self.facts.iter().all(|cell| cell.holds.is_none())
            && self.code.is_empty()
            && self.costs.is_empty()
    }

    /// Adds a regression unless a probe ran on a target that the runner called `name` selects.
    pub fn require(&mut self, name: &str, selects: impl Fn(&Target) -> bool) {
        let selected: HashSet<String> =
            self.targets.iter().filter(|target| selects(target)).map(Target::id).collect();
        let ran = |cell: &Cell| {
            cell.verdict != Verdict::Skipped
                && selected.contains(&cell.target)
                && cell.subject.as_fault().is_none()
                && self.flavor_of(&cell.subject).is_none_or(|flavor| !flavor.older)
        };
        if self.cells.iter().any(ran) {
            return;
        }
        let missing = self.missing_runners.iter().find(|missing| missing.runner == name);
        let why = missing.map(|missing| format!(" ({})", missing.reason)).unwrap_or_default();
        let message = format!("is required, and no file has results from it{why}");
        self.findings.insert(0, Finding::regression(format!("runner {name}"), None, message));
    }
}

/// A finding for each share of a split run that no part has.
///
/// What a share holds depends on the run's subjects and probes, so only like runs complete each
/// other, and only on the very same target.
pub(super) fn missing_shards(parts: &[Part]) -> Vec<Finding> {
    let mut seen: BTreeMap<_, BTreeSet<usize>> = BTreeMap::new();
    for Part { results, .. } in parts {
        let Some(Shard { index, count }) = results.shard else { continue };
        let flavors = results.flavors.iter().map(FlavorInfo::subject);
        let subjects: Vec<_> =
            flavors.chain(results.shaders.iter().map(|it| it.subject())).collect();
        let probes: Vec<&str> = results.probes.iter().map(|one| one.name.as_str()).collect();
        let code = results.targets.is_empty().then(|| "the generated code".to_owned());
        for place in results.targets.iter().map(Target::id).chain(code) {
            seen.entry((count, subjects.clone(), probes.clone(), place)).or_default().insert(index);
        }
    }
    let mut gaps: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for ((count, _, _, place), indices) in seen {
        // A file may claim any count, and the first few gaps say enough.
        for index in (1..=count).filter(|index| !indices.contains(index)).take(64) {
            gaps.entry(format!("shard {index}/{count}")).or_default().insert(place.clone());
        }
    }
    let finding = |(shard, places)| {
        let places = Vec::from_iter(places).join(", ");
        Finding::regression(shard, None, format!("is missing for {places}"))
    };
    gaps.into_iter().map(finding).collect()
}

/// No shard can tell that a flavor went untested, and another machine may have tested it.
pub(super) fn reassess_untested(merged: &mut Results, was_split: bool) {
    let untested = merged.untested();
    let is_subject = |flavor: &&FlavorInfo| !flavor.is_meant_to_fail();
    let subjects = merged.flavors.iter().filter(is_subject).count();
    // Unsplit, a run in which only the controls ran would have stopped with an error.
    let only_controls_ran =
        subjects > 0 && untested.iter().copied().filter(is_subject).count() == subjects;
    let severity =
        if was_split && only_controls_ran { Severity::Regression } else { Severity::Reported };
    let findings: Vec<Finding> = untested.iter().map(|flavor| flavor.untested(severity)).collect();
    // A regression may come from an earlier merge of shards, and stands while it is true.
    let is_current = |old: &Finding| {
        old.severity == Severity::Regression && findings.iter().any(|f| f.subject == old.subject)
    };
    merged.findings.retain(|old| old.message != UNTESTED || is_current(old));
    merged.findings.extend(findings);
}

/// A canary that stopped collapsing looks like an improvement to each shard, so look again.
pub(super) fn reassess_canaries(merged: &mut Results, baseline: &Baseline) {
    let names: HashSet<_> =
        merged.flavors.iter().filter(|flavor| flavor.canary).map(FlavorInfo::subject).collect();
    let mut canaries = Results {
        flavors: merged.flavors.clone(),
        probes: merged.probes.clone(),
        targets: merged.targets.clone(),
        cells: merged.cells.iter().filter(|cell| names.contains(&cell.subject)).cloned().collect(),
        ..Results::default()
    };
    canaries.assess(baseline);
    let index = canaries.index();
    let passing = canaries.cells.iter().filter(|cell| cell.verdict == Verdict::Pass);
    let passing: HashMap<String, &Cell> =
        passing.map(|cell| (cell.id().to_string(), cell)).collect();
    let blind: HashMap<&String, &Finding> =
        canaries.findings_of(Severity::Regression).map(|one| (&one.subject, one)).collect();
    for finding in merged.findings.iter_mut().filter(|f| f.severity == Severity::Improvement) {
        let Some(cell) = passing.get(&finding.subject) else { continue };
        if index.target(&cell.target).is_none_or(|on| baseline.known(on, &cell.subject).is_empty())
        {
            finding.severity = Severity::Regression;
            finding.message += "; without the baseline this cannot be told from a runner that has \
                                gone blind, so merge where the configuration is";
        } else if let Some(&whole) = blind.get(&finding.subject) {
            *finding = whole.clone();
        }
    }
}
