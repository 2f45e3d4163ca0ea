//! Asks each runner what it does to float code.

use anyhow::Result;
use fp64_lab_flavors::Facts;
use fp64_lab_results::{FactCell, Results};
use fp64_lab_runners::Task;
use rayon::prelude::*;

use super::schedule::Schedule;
use crate::cache::Cache;
use crate::lab::{Lab, Runners};

/// What `--probe` calls the facts.
pub const NAME: &str = "facts";

/// Whether `--probe` with this word selects the facts.
pub fn answers_to(typed: &str) -> bool {
    typed.eq_ignore_ascii_case(NAME)
}

/// Adds every runner's facts to the results.
pub fn run(lab: &Lab, runners: &Runners, results: &mut Results) -> Result<()> {
    let tasks = Facts::all()?.map(|facts| (Task::new(facts.job.clone()), facts));
    let cache = Cache::open(lab, runners.live);
    let ask = |schedule: Schedule| {
        let mut cells = Vec::new();
        for (index, (task, facts)) in tasks.iter().enumerate() {
            let answer = cache.answer(schedule.target(), (NAME, index), || schedule.run_one(task));
            cells.extend(facts.read(answer.as_deref().ok()).map(|(fact, holds)| {
                FactCell::new(schedule.target().id(), fact, holds, answer.as_ref().err())
            }));
        }
        cells
    };
    results.facts = runners
        .present
        .par_iter()
        .map(|runner| Schedule::new(lab, runner.as_ref()))
        .flat_map_iter(ask)
        .collect();
    Ok(())
}
