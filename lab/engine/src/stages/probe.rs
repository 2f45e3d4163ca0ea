//! Runs each probe of each flavor on each runner.

use anyhow::{Context, Result, anyhow, bail};
use fp64_lab_flavors::{Flavor, FlavorSpec};
use fp64_lab_kernel::Job;
use fp64_lab_probes::Probe;
use fp64_lab_results::{Cause, Cell, Results, Target, Verdict};
use fp64_lab_runners::{Selector, Task};
use rayon::prelude::*;

use super::facts;
use super::row::{Column, Row};
use super::schedule::{Schedule, require_within_limits};
use crate::cache::Cache;
use crate::lab::{Lab, Runners};
use crate::progress::Progress;
use crate::trials::{self, Trial, expressions};

/// Adds this run's share of `probes`, of the other selected trials and of the facts to the results.
pub fn run(
    lab: &Lab,
    flavors: &[Flavor],
    probes: &[Probe],
    runners: &Runners,
    results: &mut Results,
) -> Result<()> {
    require_runnable(flavors)?;
    run_runnable(lab, flavors, probes, runners, results)
}

/// The same, for flavors that [`require_runnable`] has passed.
pub fn run_runnable(
    lab: &Lab,
    flavors: &[Flavor],
    probes: &[Probe],
    runners: &Runners,
    results: &mut Results,
) -> Result<()> {
    let named = &lab.options.probes;
    let others = trials::selected(lab)?;
    let expressions = expressions::prepare(probes, flavors);
    let trials =
        expressions.iter().map(|trial| trial as &dyn Trial).chain(others.iter().map(AsRef::as_ref));
    run_trials(lab, flavors, trials, runners, results)?;
    if lab.options.takes(0)
        && (named.is_empty() || named.iter().any(|name| facts::answers_to(name)))
    {
        facts::run(lab, runners, results)?;
    }
    Ok(())
}

/// Adds this run's share of the cells of `trials` to the results.
pub fn run_trials<'a>(
    lab: &Lab,
    flavors: &[Flavor],
    trials: impl IntoIterator<Item = &'a dyn Trial>,
    runners: &Runners,
    results: &mut Results,
) -> Result<()> {
    results.targets = runners.present.iter().map(|runner| runner.target().clone()).collect();
    results.missing_runners = runners.missing.clone();
    flavors.iter().try_for_each(|flavor| require_configured(flavor, &results.targets))?;
    let columns: Vec<Column> = trials.into_iter().map(Column::new).collect();
    results.probes = columns.iter().flat_map(|column| column.probes.clone()).collect();

    let baseline = lab.baseline(results)?;
    let cache = Cache::open(lab, runners.live);
    let schedules: Vec<_> =
        runners.present.iter().map(|runner| Schedule::new(lab, runner.as_ref())).collect();
    let plan: Vec<_> = (flavors.iter().enumerate())
        .map(|(row, flavor)| {
            let share =
                columns.iter().zip(row..).filter(|(_, position)| lab.options.takes(*position));
            let is_allowed = |schedule: &&Schedule| may_run(flavor, schedule.target());
            let share: Vec<&Column> = share.map(|(column, _)| column).collect();
            (flavor, share, schedules.iter().filter(is_allowed).collect::<Vec<_>>())
        })
        .collect();
    let progress =
        Progress::new("probing", plan.iter().map(|(_, share, on)| share.len() * on.len()).sum());
    let for_flavor = |(flavor, share, schedules): &(&Flavor, Vec<&Column>, Vec<&Schedule>)| {
        let row = Row::new(flavor, share);
        let on_runner = |schedule: &&Schedule| row.cells(schedule, &baseline, &cache, &progress);
        schedules.par_iter().with_max_len(1).flat_map_iter(on_runner).collect::<Vec<Cell>>()
    };
    results.cells = plan.par_iter().with_max_len(1).flat_map_iter(for_flavor).collect();
    drop(progress);
    cache.close();
    Ok(())
}

/// A run in which nothing under test ran must not read as a pass.
pub fn require_evidence(lab: &Lab, results: &Results) -> Result<()> {
    let is_under_test =
        |cell: &Cell| !lab.options.flavors.is_empty() || lab.subjects().contains_key(&cell.flavor);
    let ran =
        results.cells.iter().any(|cell| is_under_test(cell) && cell.verdict != Verdict::Skipped);
    let only_facts =
        results.probes.is_empty() && results.facts.iter().any(|cell| cell.holds.is_some());
    if !ran && !only_facts && (lab.options.shard.is_none() || results.targets.is_empty()) {
        let why = results.cells.iter().find_map(|cell| cell.message.as_deref());
        bail!("no probe ran: {}", why.unwrap_or("no runner that is present takes these flavors"));
    }
    if !lab.options.probes.is_empty() || lab.options.shard.is_some() {
        return Ok(());
    }
    for (name, spec) in lab.subjects().iter().filter(|(_, spec)| spec.range.is_some()) {
        for op in spec.ops.keys().map(ToString::to_string) {
            let is_of_op = |cell: &&Cell| {
                cell.flavor == *name
                    && results.probe(&cell.probe).is_some_and(|p| p.ops == [op.as_str()])
            };
            let mut cells = results
                .cells
                .iter()
                .filter(is_of_op)
                .filter(|cell| cell.cause != Some(Cause::Unsupported))
                .peekable();
            if cells.peek().is_some() && cells.all(|cell| cell.cause == Some(Cause::NotCovered)) {
                bail!(
                    "the `range` of `{name}` leaves no case of `{op}`; widen it, or add a probe inside it"
                );
            }
        }
    }
    Ok(())
}

/// Refuses a flavor that is too large or never ends, by calling each of its operations once.
pub fn require_runnable(flavors: &[Flavor]) -> Result<()> {
    flavors.par_iter().try_for_each(|flavor| {
        let kernel = flavor.catalogue();
        let lane = flavor.spec.format.encode(1.5).repeat(kernel.input_words / 2);
        require_within_limits(&Task::new(Job::new(kernel, [lane])))
            .with_context(|| format!("flavor `{}`", flavor.name))
    })
}

/// Refuses a flavor with a uniform that is not set, or with a mistyped name among its `runners`.
fn require_configured(flavor: &Flavor, targets: &[Target]) -> Result<()> {
    flavor.resources()?;
    for name in flavor.spec.runners.iter().flatten() {
        let selector = name.parse::<Selector>().and_then(|selector| selector.spelt_as_in(targets));
        selector.map_err(|why| anyhow!("flavor `{}`: {why}", flavor.name))?;
    }
    Ok(())
}

/// Whether a flavor's `runners` admit a target.
pub fn may_run(flavor: &Flavor, target: &Target) -> bool {
    admits(&flavor.spec, target)
}

/// The same, for a flavor that has not been loaded.
pub fn admits(spec: &FlavorSpec, target: &Target) -> bool {
    let selects = |name: &String| name.parse().is_ok_and(|only: Selector| only.matches(target));
    spec.runners.as_ref().is_none_or(|names| names.iter().any(selects))
}
