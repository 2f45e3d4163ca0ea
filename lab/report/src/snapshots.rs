//! What each changed snapshot means for results and for cost.

use std::collections::{BTreeMap, HashMap, HashSet};

use fp64_lab_kernel::Backend;
use fp64_lab_results::join::{Base, some_of};
use fp64_lab_results::{CodeCell, CodeStatus, CostCell, Results, Severity, ShaderInfo, Subject};

use crate::news::counted;

/// What came of a change to the code, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    ResultsChanged,
    NotCompared,
    SameResults,
    RenamedOnly,
}

impl Effect {
    pub fn label(self) -> &'static str {
        match self {
            Self::ResultsChanged => "results changed",
            Self::NotCompared => "code changed, results not compared",
            Self::SameResults => "code changed, same results",
            Self::RenamedOnly => "renamed only",
        }
    }
}

/// A snapshot that no longer matches.
pub(crate) struct ChangedSnapshot<'a> {
    pub cell: &'a CodeCell,
    pub effect: Effect,
    /// What the effect rests on.
    pub grounds: String,
    /// The change in inlined operations, in words.
    pub cost: String,
}

/// Every changed snapshot, those that matter most first.
pub(crate) fn changed_snapshots(results: &Results) -> Vec<ChangedSnapshot<'_>> {
    let is_changed =
        |cell: &&CodeCell| matches!(cell.status, CodeStatus::Changed | CodeStatus::Renamed);
    let cells: Vec<&CodeCell> = results.code.iter().filter(is_changed).collect();
    if cells.is_empty() {
        return Vec::new();
    }
    let (tallies, index) = (tallies(results), results.index());
    let mut costs: BTreeMap<_, Vec<(&CostCell, u64)>> = BTreeMap::new();
    for cell in &results.costs {
        let recorded = results.recorded.costs.get(&cell.id()).map(|was| (cell, *was));
        costs.entry((&cell.subject, cell.backend)).or_default().extend(recorded);
    }
    let mut changed = Vec::new();
    for cell in cells {
        let tally = tallies.get(&cell.subject).copied().unwrap_or_default();
        let (effect, grounds) = match index.shader_of(&cell.subject) {
            Some(shader) => effect_in_shader(results, shader, cell),
            None => effect(tally, cell.status),
        };
        let cost =
            cost_change(costs.get(&(&cell.subject, cell.backend)).map_or(&[], Vec::as_slice));
        changed.push(ChangedSnapshot { cell, effect, grounds, cost });
    }
    changed.sort_by_key(|one| (one.effect, &one.cell.subject, one.cell.backend == Backend::Spirv));
    changed
}

/// The snapshots that differ from the base's, and then those that differ only from their own files.
pub(crate) fn changed_since<'a>(base: &'a Base, results: &'a Results) -> Vec<ChangedSnapshot<'a>> {
    let mut changed = changed_snapshots(&base.judged);
    let listed: HashSet<String> = changed.iter().map(|one| one.cell.id()).collect();
    let own = changed_snapshots(results).into_iter();
    changed.extend(own.filter(|one| !listed.contains(&one.cell.id())));
    changed
}

/// How one flavor's cells compare with their records.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The reference's cells whose raw results are recorded.
    compared: usize,
    /// The reference cannot see a lost fence, so a cell that moved on any runner counts too.
    differing: usize,
}

fn tallies(results: &Results) -> HashMap<&Subject, Tally> {
    let moved = results.findings.iter().filter(|one| one.severity <= Severity::Improvement);
    let moved: HashSet<&String> = moved.map(|finding| &finding.subject).collect();
    let mut tallies: HashMap<_, Tally> = HashMap::new();
    for cell in &results.cells {
        let id = cell.id().to_string();
        let recorded = results.recorded.digests.get(&id);
        let has_other_bits = recorded.is_some() && recorded != cell.digest.as_ref();
        let tally = tallies.entry(&cell.subject).or_default();
        tally.compared += usize::from(recorded.is_some());
        tally.differing += usize::from(has_other_bits || moved.contains(&id));
    }
    tallies
}

fn effect(Tally { compared, differing }: Tally, status: CodeStatus) -> (Effect, String) {
    if compared > 0 && differing > 0 {
        (Effect::ResultsChanged, format!("in {}", counted(differing, "cell")))
    } else if status == CodeStatus::Renamed {
        (Effect::RenamedOnly, String::new())
    } else if compared == 0 {
        (Effect::NotCompared, "no reference results both ran and are recorded".to_owned())
    } else {
        (Effect::SameResults, format!("bit for bit on {}", counted(compared, "reference probe")))
    }
}

/// A check records no raw results, so they are known to have changed only where a shader returns pairs.
fn effect_in_shader(results: &Results, shader: &ShaderInfo, cell: &CodeCell) -> (Effect, String) {
    let changed = shader.changed_in(cell).into_iter();
    let changed: Vec<String> = changed.map(|function| function.name.clone()).collect();
    let moved: HashSet<&String> =
        results.findings_of(Severity::Regression).map(|finding| &finding.subject).collect();
    let effect = match cell.status {
        _ if shader.functions.iter().any(|one| moved.contains(&shader.results_id(&one.name))) => {
            Effect::ResultsChanged
        }
        CodeStatus::Renamed => Effect::RenamedOnly,
        _ => Effect::NotCompared,
    };
    (effect, if changed.is_empty() { String::new() } else { format!("in {}", some_of(&changed)) })
}

/// How some cost cells differ from their recorded sizes.
fn cost_change(recorded: &[(&CostCell, u64)]) -> String {
    let moves: Vec<String> = (recorded.iter().filter(|(cell, was)| cell.inlined_size != *was))
        .map(|(cell, was)| {
            let percent = 100.0 * (cell.inlined_size as f64 / (*was).max(1) as f64 - 1.0);
            format!("{} {was} → {} ({percent:+.0}%)", cell.op, cell.inlined_size)
        })
        .collect();
    match (recorded.len(), moves.len()) {
        (0, _) => "not recorded".to_owned(),
        (_, 0) => "unchanged".to_owned(),
        _ => moves.join(", "),
    }
}
