//! One flavor's cells on a runner: from the cache where it has them, and else run and judged.

use std::sync::OnceLock;

use fp64_lab_flavors::Flavor;
use fp64_lab_probes::Format;
use fp64_lab_results::{Baseline, Cause, Cell, KnownCell, ProbeInfo, Subject, Verdict};
use fp64_lab_runners::Task;

use super::schedule::Schedule;
use crate::cache::{Cache, cache_key};
use crate::judge;
use crate::plan::{Output, PlannedJob};
use crate::progress::Progress;

/// A flavor's jobs. All runners share its tasks, which are freed with it.
pub struct Row<'a> {
    flavor: &'a Flavor,
    jobs: &'a [PlannedJob<'a>],
    /// The key of the flavor's files in the cache, and for each job those of its cells.
    flavor_key: String,
    cell_keys: Vec<Vec<String>>,
    /// Each job's task, built when the first runner needs it.
    tasks: Vec<OnceLock<Result<Task, (Cause, String)>>>,
}

impl<'a> Row<'a> {
    /// A row on which nothing has been done yet.
    pub fn new(flavor: &'a Flavor, jobs: &'a [PlannedJob<'a>]) -> Self {
        let keys =
            |job: &PlannedJob| job.probes().iter().map(|one| cell_key(flavor, one)).collect();
        Self {
            flavor,
            jobs,
            flavor_key: cache_key((Subject::flavor(&flavor.name), &flavor.spec, flavor.digest())),
            cell_keys: jobs.iter().map(keys).collect(),
            tasks: jobs.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The row's cells on one runner, in the order of its jobs.
    pub fn cells(
        &self,
        schedule: &Schedule,
        baseline: &Baseline,
        cache: &Cache,
        progress: &Progress,
    ) -> Vec<Cell> {
        let target = schedule.target();
        let label = format!("{} on {}", self.flavor.name, target.id());
        let mut file = cache.file::<Cell>(target, &self.flavor_key);
        let cached: Vec<_> = self.cell_keys.iter().map(|keys| file.get_all(keys)).collect();
        progress.advance(cached.iter().flatten().count(), &label);

        let judged: Vec<OnceLock<Vec<Cell>>> = self.jobs.iter().map(|_| OnceLock::new()).collect();
        let finish = |index: usize, cells: Vec<Cell>| {
            _ = judged[index].set(cells);
            progress.advance(1, &label);
        };
        let mut due = Vec::new();
        for (index, job) in self.jobs.iter().enumerate().filter(|(at, _)| cached[*at].is_none()) {
            match self.tasks[index].get_or_init(|| job.build().map(Task::new)) {
                Ok(task) => due.push((index, task, known_time_out(job, task, schedule, baseline))),
                Err(why) => finish(index, judge::without_output(job, target, why)),
            }
        }
        schedule.run(&due, |index, task: &Task, output: Output| {
            let output = output.and_then(|words| schedule.hold_to_strict(task, words));
            finish(index, judge::cells(&self.jobs[index], &task.job, target, &output));
        });

        let mut cells = Vec::new();
        for ((keys, cached), judged) in self.cell_keys.iter().zip(cached).zip(judged) {
            let judged = judged.into_inner().unwrap_or_default();
            for (cell, key) in judged.iter().zip(keys) {
                if cell.verdict != Verdict::Error {
                    file.insert(key, cell);
                }
            }
            cells.extend(cached.unwrap_or(judged));
        }
        file.save();
        cells
    }
}

/// A probe has a digest of its binary64 inputs only in a run that has such a flavor. A pair's key
/// leaves that out, so that a narrower run finds the cells of a whole one.
fn cell_key(flavor: &Flavor, probe: &ProbeInfo) -> String {
    match flavor.spec.format {
        Format::Binary64 => cache_key(probe),
        Format::DoubleSingle => cache_key(ProbeInfo { binary64_digest: None, ..probe.clone() }),
    }
}

/// The time-out that the baseline records for a job, if that still predicts one.
///
/// New tools get a new try. So does new code, unless it is still too large to be worth the wait.
fn known_time_out(
    job: &PlannedJob,
    task: &Task,
    schedule: &Schedule,
    baseline: &Baseline,
) -> Option<Cause> {
    let known = baseline.known(schedule.target(), &job.subject());
    let mut records = job.probes().iter().filter_map(|probe| known.probe(&probe.name));
    let KnownCell { target, record, .. } = records.find(|known| known.record.is_time_out())?;
    if !schedule.target().changes_since(target).is_empty() {
        return None;
    }
    let is_same_code = record.source == Some(job.flavor.digest());
    record.cause.filter(|_| is_same_code || schedule.is_over_budget(task))
}
