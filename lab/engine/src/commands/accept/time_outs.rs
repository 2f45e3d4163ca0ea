//! Tries again the time-outs of a results file, before they are recorded.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use fp64_lab_results::{Baseline, Cause, Cell, CellId, Results, Target};

use crate::execute::execute;
use crate::lab::{Lab, Runners};
use crate::notes;
use crate::plan::Plan;
use crate::selection::{FACTS, Selection};
use crate::settings::Policy;

/// Measures each new time-out again, where this machine has the same runner and the same code.
///
/// It returns the ids of the cells that it could not try.
pub fn retry(
    lab: &Lab,
    policy: Policy,
    baseline: &Baseline,
    results: &mut Results,
) -> Result<BTreeSet<CellId>> {
    let mut untried = BTreeSet::new();
    for target in results.targets.clone() {
        let id = target.id();
        let is_new = |cell: &&Cell| {
            let known = || baseline.known(&target, &cell.subject).probe(&cell.probe);
            cell.target == id
                && cell.cause.is_some_and(Cause::is_time_out)
                && known().is_none_or(|known| !known.record.is_time_out())
        };
        let mut stalled: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for cell in results.cells.iter().filter(is_new) {
            if let Some(flavor) = cell.subject.as_flavor() {
                stalled.entry(flavor.to_owned()).or_default().push(cell.probe.clone());
            }
            untried.insert(cell.id());
        }
        let facts_stalled = results.facts.iter().any(|cell| {
            cell.target == id
                && cell.cause == Some(Cause::TimedOut)
                && baseline.fact_fault(&target, &cell.fact).is_none()
        });
        if stalled.is_empty() && !facts_stalled {
            continue;
        }
        let Some(runner) = same_runner(lab, &target) else {
            notes::note(format!("this machine has no {id} like that one, to retry its time-outs"));
            continue;
        };
        notes::note(format!("trying the time-outs on {id} again"));
        for (flavor, probes) in stalled {
            for cell in measure(lab, policy, &runner, results, &flavor, probes)? {
                let cell = Cell { target: id.clone(), ..cell };
                if untried.remove(&cell.id()) {
                    results.cells.retain(|old| old.id() != cell.id());
                    results.cells.push(cell);
                }
            }
        }
        if facts_stalled {
            let facts = Selection { probes: vec![FACTS.to_owned()], ..Selection::default() };
            let plan = Plan::with(&facts, Vec::new(), Vec::new())?;
            let mut again = execute(lab, &plan, &runner, policy)?;
            again.facts.iter_mut().for_each(|cell| cell.target = id.clone());
            results.facts.retain(|cell| cell.target != id);
            results.facts.extend(again.facts);
        }
    }
    Ok(untried)
}

/// The runner that is `target`, down to the version of each tool.
fn same_runner(lab: &Lab, target: &Target) -> Option<Runners> {
    let mut runners = lab.discover(&[target.selector().parse().ok()?]);
    runners.present.retain(|runner| {
        runner.target().selector() == target.selector()
            && runner.target().versions() == target.versions()
    });
    Some(runners).filter(|runners| !runners.present.is_empty())
}

/// The cells of some probes of a flavor, but for those whose code or inputs are not `old`'s.
fn measure(
    lab: &Lab,
    policy: Policy,
    runner: &Runners,
    old: &Results,
    flavor: &str,
    mut probes: Vec<String>,
) -> Result<Vec<Cell>> {
    let declared = lab.probe_names()?;
    probes.retain(|probe| declared.contains(probe));
    let digest = old.flavor(flavor).map(|flavor| &flavor.digest);
    let flavor = lab.flavor(flavor).ok().filter(|flavor| Some(&flavor.digest()) == digest);
    let Some(flavor) = flavor.filter(|_| !probes.is_empty()) else {
        return Ok(Vec::new());
    };
    let selection = Selection { probes, ..Selection::default() };
    let plan = Plan::with(&selection, vec![flavor], lab.probes(&selection)?)?;
    let new = execute(lab, &plan, runner, policy)?;
    let is_same = |cell: &Cell| {
        old.probe(&cell.probe)
            .zip(new.probe(&cell.probe))
            .is_some_and(|(old, new)| old.is_same(new))
    };
    Ok(new.cells.iter().filter(|cell| is_same(cell)).cloned().collect())
}
