//! Whole runs: the stages and the three steps, in the orders that `run`, `probe` and `snapshot` use.

use anyhow::{Context, Result};
use fp64_lab_flavors::Flavor;
use fp64_lab_results::{Baseline, Results};

use crate::execute::execute;
use crate::lab::{Lab, Runners, is_runnable};
use crate::plan::Plan;
use crate::selection::Selection;
use crate::settings::Policy;
use crate::stages::snapshots::{self, Mode};
use crate::stages::{audits, code, cost};
use crate::{judge, notes};

/// Everything that the lab checks, with a note of the records that it no longer checks.
pub fn everything(lab: &Lab, selection: &Selection) -> Result<Results> {
    let plan = Plan::new(lab, selection)?;
    let mut results = measure(lab, &plan, &lab.runners(selection)?, lab.settings.policy)?;
    note_unchecked(lab, selection, &mut results)?;
    Ok(results)
}

/// Runs the stages on the plan's flavors, executes the plan, and assesses all the cells.
pub fn measure(lab: &Lab, plan: &Plan, runners: &Runners, policy: Policy) -> Result<Results> {
    let selection = plan.selection();
    let is_under_test = |flavor: &&Flavor| lab.is_under_test(selection, &flavor.name);
    let under_test: Vec<&Flavor> = plan.flavors().iter().filter(is_under_test).collect();
    let mut staged = plan.start_results(lab);
    let code = code::generate(lab, selection, under_test.iter().copied());
    snapshots::check(lab, selection, &code, Mode::WhereKept, &mut staged)?;
    cost::measure(lab, selection, &code, &mut staged)?;
    audits::run(lab, &under_test, &mut staged);
    let Results { targets, missing_runners, cells, facts, .. } =
        execute(lab, plan, runners, policy)?;
    let mut results = Results { targets, missing_runners, cells, facts, ..staged };
    judge::assess(lab, selection, &mut results)?;
    Ok(results)
}

/// The numerical checks alone.
pub fn probes(lab: &Lab, selection: &Selection) -> Result<Results> {
    let plan = Plan::new(lab, selection)?;
    let mut results = execute(lab, &plan, &lab.runners(selection)?, lab.settings.policy)?;
    judge::assess(lab, selection, &mut results)?;
    Ok(results)
}

/// The generated code alone, against its snapshots. With `accept`, the code first replaces them.
pub fn snapshots(lab: &Lab, selection: &Selection, accept: bool) -> Result<Results> {
    let flavors = lab.flavors(selection)?;
    let code = code::generate(lab, selection, &flavors);
    if accept {
        for path in snapshots::accept(lab, selection, &code)? {
            notes::note(format!("removed {}", path.display()));
        }
    }
    let mut results = lab.start_results(selection, &flavors);
    snapshots::check(lab, selection, &code, Mode::Review, &mut results)?;
    results.assess(&Baseline::default());
    Ok(results)
}

/// Adds the records that the configuration no longer checks, on any runner.
fn note_unchecked(lab: &Lab, selection: &Selection, results: &mut Results) -> Result<()> {
    let baseline =
        Baseline::load_all(&lab.config.baseline()).context("the baseline is unusable")?;
    let mut unchecked = baseline.unchecked(&lab.declarations()?);
    // Of a flavor that did not run, only a whole run can say that it is gone and not left out.
    let is_gone = |name| !lab.known_flavors().any(|(known, _)| *known == name);
    unchecked.retain(|records| {
        results.flavor(&records.flavor).is_some()
            || (selection.flavors.is_empty() && is_gone(records.flavor.clone()))
    });
    results.note_unchecked(unchecked);
    if let Some(runners) = lab.config.runners.as_ref().filter(|_| selection.runners.is_empty()) {
        results.note_unselected(&baseline, |target| {
            !is_runnable(target) || runners.iter().any(|runner| runner.matches(target))
        });
    }
    Ok(())
}
