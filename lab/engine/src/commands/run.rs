//! Whole runs: the stages and the three steps, in the orders that `run`, `probe` and `snapshot` use.

use anyhow::{Context, Result, ensure};
use fp64_lab_flavors::Flavor;
use fp64_lab_results::{Baseline, Results, Subject, Unchecked};

use crate::execute::execute;
use crate::lab::{Lab, Runners, is_runnable};
use crate::plan::Plan;
use crate::selection::Selection;
use crate::settings::Policy;
use crate::stages::entries::Entry;
use crate::stages::snapshots::{self, Mode};
use crate::stages::statistics::{self, Usual};
use crate::stages::{audits, code, cost, fxc};
use crate::{judge, notes};

/// Everything that the lab checks, with a note of the records that it no longer checks.
pub fn everything(lab: &Lab, selection: &Selection) -> Result<Results> {
    let mut results = measure_selection(lab, selection, lab.settings.policy)?;
    note_unchecked(lab, selection, &mut results)?;
    Ok(results)
}

/// Plans and measures a selection. No runner is looked for unless one has work.
pub(crate) fn measure_selection(
    lab: &Lab,
    selection: &Selection,
    policy: Policy,
) -> Result<Results> {
    let plan = Plan::with_shaders(lab, selection)?;
    if plan.needs_runners() {
        return measure_with(lab, &plan, &lab.runners(selection)?, policy, Usual::Quick);
    }
    if !selection.runners.is_empty() {
        notes::note("note: these shaders have `check = false`, so no runner is used");
    }
    measure_with(lab, &plan, &Runners::default(), policy, Usual::Quick)
}

/// Runs the stages on the plan's subjects, executes the plan, and assesses all the cells.
pub fn measure(lab: &Lab, plan: &Plan, runners: &Runners, policy: Policy) -> Result<Results> {
    measure_with(lab, plan, runners, policy, Usual::Nothing)
}

/// The same, with statistics from the `usual` compilers.
fn measure_with(
    lab: &Lab,
    plan: &Plan,
    runners: &Runners,
    policy: Policy,
    usual: Usual,
) -> Result<Results> {
    let selection = plan.selection();
    let is_under_test = |flavor: &&Flavor| lab.is_under_test(selection, &flavor.name);
    let under_test: Vec<&Flavor> = plan.flavors().iter().filter(is_under_test).collect();
    let mut staged = plan.start_results(lab);
    let code = code::generate(lab, selection, under_test.iter().copied());
    let code = code.with_shaders(lab, selection, plan.shaders(), &mut staged)?;
    snapshots::check(lab, selection, &code, Mode::WhereKept, &mut staged)?;
    cost::measure(lab, selection, &code, &mut staged)?;
    let entries = Entry::of_code(&code, &staged);
    // An FXC that does not work is a missing tool, like a missing runner, and the results name it.
    _ = fxc::ask(lab, selection, policy, &entries, &mut staged);
    statistics::gather(lab, usual, policy, &entries, &code.files(), &mut staged)?;
    let shaders: Vec<_> = code.shaders.iter().map(|(shader, _)| *shader).collect();
    audits::run(lab, &under_test, &shaders, &mut staged);
    let Results { targets, missing_runners, cells, facts, .. } =
        execute(lab, plan, runners, policy)?;
    let mut results = Results { targets, missing_runners, cells, facts, ..staged };
    judge::assess(lab, selection, &mut results)?;
    Ok(results)
}

/// The numerical checks alone.
pub fn probes(lab: &Lab, selection: &Selection) -> Result<Results> {
    ensure!(
        lab.checks_flavors(selection),
        "probes run flavors, and there are only shaders here; use `fp64-lab run`, or add --flavor"
    );
    let plan = Plan::new(lab, selection)?;
    let mut results = execute(lab, &plan, &lab.runners(selection)?, lab.settings.policy)?;
    judge::assess(lab, selection, &mut results)?;
    Ok(results)
}

/// The generated code alone, against its snapshots. With `accept`, the code first replaces them.
pub fn snapshots(lab: &Lab, selection: &Selection, accept: bool) -> Result<Results> {
    let (flavors, shaders) = lab.flavors_and_shaders(selection)?;
    let mut results = lab.start_results(selection, &flavors);
    let code = code::generate(lab, selection, &flavors);
    let code = code.with_shaders(lab, selection, &shaders, &mut results)?;
    if accept {
        for path in snapshots::accept(lab, selection, &code)? {
            notes::note(format!("removed {}", path.display()));
        }
    }
    snapshots::check(lab, selection, &code, Mode::Review, &mut results)?;
    results.assess(&Baseline::default());
    Ok(results)
}

/// Adds the records that the configuration no longer checks, on any runner.
fn note_unchecked(lab: &Lab, selection: &Selection, results: &mut Results) -> Result<()> {
    let baseline =
        Baseline::load_all(&lab.config.baseline()).context("the baseline is unusable")?;
    let mut unchecked = baseline.unchecked(&lab.declarations()?);
    // Of a subject that did not run, only a whole run can say that it is gone and not left out.
    let is_gone = |it: &Subject| !lab.known_flavors().any(|(known, _)| it.is_flavor(known));
    unchecked.retain(|Unchecked { subject, .. }| {
        results.flavor_of(subject).is_some() || (!selection.names_subjects() && is_gone(subject))
    });
    results.note_unchecked(unchecked);
    if let Some(runners) = lab.config.runners.as_ref().filter(|_| selection.runners.is_empty()) {
        results.note_unselected(&baseline, |target| {
            !is_runnable(target) || runners.iter().any(|runner| runner.matches(target))
        });
    }
    Ok(())
}
