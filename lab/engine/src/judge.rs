//! A run's last step: outputs become cells, and the cells are held against the baseline.
//!
//! Nothing here knows whether an output came from a runner just now or from a page saved last year.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use fp64_lab_flavors::Facts;
use fp64_lab_kernel::Job;
use fp64_lab_results::{Cause, Cell, CellId, FactCell, ProbeInfo, Results, Target, Verdict};

use crate::lab::Lab;
use crate::plan::{Output, PlannedJob};
use crate::selection::Selection;

/// A cell for each probe of `planned`, from what `target` gave for the `job` that it built.
pub fn cells(planned: &PlannedJob, job: &Job, target: &Target, output: &Output) -> Vec<Cell> {
    match output {
        Ok(words) => planned.trial().judge(planned.flavor, target, job, words),
        Err(why) => without_output(planned, target, why),
    }
}

/// The cells of a job that could not be built, or that gave no words.
pub(crate) fn without_output(
    planned: &PlannedJob,
    target: &Target,
    (cause, why): &(Cause, String),
) -> Vec<Cell> {
    let cell = |probe: &ProbeInfo| {
        let id =
            CellId { subject: planned.subject(), probe: probe.name.clone(), target: target.id() };
        Cell::without_answer(id, *cause, why)
    };
    planned.probes().iter().map(cell).collect()
}

/// A cell for each of the facts that one job tests.
pub(crate) fn facts(facts: &Facts, target: &Target, output: &Output) -> Vec<FactCell> {
    let cell = |(fact, holds)| FactCell::new(target.id(), fact, holds, output.as_ref().err());
    facts.read(output.as_deref().ok()).map(cell).collect()
}

/// Refuses results in which nothing under test ran, and adds the findings to any others.
pub fn assess(lab: &Lab, selection: &Selection, results: &mut Results) -> Result<()> {
    if lab.checks_flavors(selection) {
        require_evidence(lab, selection, results)?;
    } else if results.shaders.is_empty() && results.is_empty() && selection.shard.is_none() {
        let why = results.cells.first().map(Cell::outcome);
        let elsewhere = "no runner in this run is named in their headers";
        bail!("none of these faults was checked: {}", why.as_deref().unwrap_or(elsewhere));
    }
    if selection.probes.is_empty() && selection.shard.is_none() {
        require_cases_in_range(lab, results)?;
    }
    results.assess(&lab.baseline(results)?);
    Ok(())
}

/// A run in which nothing under test ran must not read as a pass.
fn require_evidence(lab: &Lab, selection: &Selection, results: &Results) -> Result<()> {
    let is_evidence = |cell: &Cell| {
        cell.subject.as_flavor().is_some_and(|name| lab.is_under_test(selection, name))
            && cell.verdict != Verdict::Skipped
    };
    let ran = results.cells.iter().any(is_evidence);
    let only_facts =
        results.probes.is_empty() && results.facts.iter().any(|cell| cell.holds.is_some());
    if !ran && !only_facts && (selection.shard.is_none() || results.targets.is_empty()) {
        // A probe may have a reason of its own, so the one that most cells give is the cause.
        let mut reasons = BTreeMap::<&str, usize>::new();
        let of_flavors = results.cells.iter().filter(|cell| cell.subject.as_flavor().is_some());
        for reason in of_flavors.filter_map(|cell| cell.message.as_deref()) {
            *reasons.entry(reason).or_default() += 1;
        }
        let why = reasons.into_iter().max_by_key(|&(_, count)| count).map(|(reason, _)| reason);
        bail!("no probe ran: {}", why.unwrap_or("no runner that is present takes these flavors"));
    }
    Ok(())
}

/// Nor must an operation whose every case lies outside its flavor's `range`.
fn require_cases_in_range(lab: &Lab, results: &Results) -> Result<()> {
    for (name, spec) in lab.subjects().iter().filter(|(_, spec)| spec.range.is_some()) {
        for op in spec.ops.keys().map(ToString::to_string) {
            let is_of_op = |cell: &&Cell| {
                cell.subject.is_flavor(name)
                    && results.probe(&cell.probe).is_some_and(|p| p.ops == [op.as_str()])
            };
            let cells = results.cells.iter().filter(is_of_op);
            let mut cells = cells.filter(|cell| cell.cause != Some(Cause::Unsupported)).peekable();
            if cells.peek().is_some() && cells.all(|cell| cell.cause == Some(Cause::NotCovered)) {
                bail!(
                    "the `range` of `{name}` leaves no case of `{op}`; widen it, or add a probe inside it"
                );
            }
        }
    }
    Ok(())
}
