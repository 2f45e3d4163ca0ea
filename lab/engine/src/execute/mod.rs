//! A run's second step: each runner gets the plan's jobs.

mod checks;
mod row;
mod schedule;

use anyhow::Result;
use fp64_lab_flavors::{Facts, Flavor};
use fp64_lab_results::{Cell, FactCell, Results};
use fp64_lab_runners::Task;
use rayon::prelude::*;

use self::checks::Checks;
use self::row::Row;
pub(crate) use self::schedule::Schedule;
use crate::cache::Cache;
use crate::judge;
use crate::lab::{Lab, Runners};
use crate::plan::{Plan, PlannedJob, may_run, require_configured};
use crate::progress::Progress;
use crate::selection::FACTS;
use crate::settings::Policy;

/// Runs a plan on each runner, and gives results with cells but no findings yet.
///
/// A whole run's outputs would fill gigabytes, so each goes to [`judge::cells`] as it arrives.
pub fn execute(lab: &Lab, plan: &Plan, runners: &Runners, policy: Policy) -> Result<Results> {
    let mut results = plan.start_results(lab);
    results.targets = runners.present.iter().map(|runner| runner.target().clone()).collect();
    results.missing_runners = runners.missing.clone();
    require_configured(plan.flavors(), &results.targets)?;

    let baseline = lab.baseline(&results)?;
    let cache = Cache::open(lab, policy);
    let schedules: Vec<_> =
        runners.present.iter().map(|runner| Schedule::new(lab, runner.as_ref(), policy)).collect();
    let admitted = |flavor: &Flavor| -> Vec<&Schedule> {
        schedules.iter().filter(|schedule| may_run(flavor, schedule.target())).collect()
    };
    let jobs = plan.jobs();
    let total = jobs.iter().map(|(flavor, jobs)| jobs.len() * admitted(flavor).len()).sum();
    let progress = Progress::new("probing", total);
    let of_flavor = |(flavor, jobs): &(&Flavor, Vec<PlannedJob>)| {
        let row = Row::new(flavor, jobs);
        let on_runner = |schedule: &&Schedule| row.cells(schedule, &baseline, &cache, &progress);
        admitted(flavor).par_iter().with_max_len(1).flat_map_iter(on_runner).collect::<Vec<Cell>>()
    };
    results.cells = jobs.par_iter().with_max_len(1).flat_map_iter(of_flavor).collect();
    drop(progress);
    let checks =
        Checks { lab, runners: &runners.all(), baseline: &baseline, cache: &cache, policy };
    results.cells.extend(checks.cells(plan)?);
    results.facts = facts(plan.facts(), &schedules, &cache);
    cache.close();
    Ok(results)
}

fn facts(facts: &[Facts], schedules: &[Schedule], cache: &Cache) -> Vec<FactCell> {
    let tasks: Vec<Task> = facts.iter().map(|facts| Task::new(facts.job.clone())).collect();
    let on_runner = |schedule: &Schedule| {
        let mut cells = Vec::new();
        for (index, (facts, task)) in facts.iter().zip(&tasks).enumerate() {
            let output = cache.answer(schedule.target(), (FACTS, index), || schedule.run_one(task));
            cells.extend(judge::facts(facts, schedule.target(), &output));
        }
        cells
    };
    schedules.par_iter().flat_map_iter(on_runner).collect()
}
