//! One flavor's cells on a runner: from the cache where it has them, and else run and judged.

use std::sync::OnceLock;

use fp64_lab_flavors::Flavor;
use fp64_lab_results::{Baseline, Cause, Cell, KnownCell, ProbeInfo, Verdict};
use fp64_lab_runners::Task;

use super::schedule::{Answer, Schedule};
use crate::cache::{Cache, fingerprint};
use crate::progress::Progress;
use crate::trials::Trial;

/// A trial, with its probes and their keys in the cache.
pub struct Column<'a> {
    trial: &'a dyn Trial,
    /// The probes that it answers.
    pub probes: Vec<ProbeInfo>,
    questions: Vec<String>,
}

impl<'a> Column<'a> {
    /// The column of a trial.
    pub fn new(trial: &'a dyn Trial) -> Self {
        let probes = trial.probes();
        Self { trial, questions: trial.questions(&probes), probes }
    }
}

/// A flavor, and its work in each column that this run takes.
pub struct Row<'a> {
    flavor: &'a Flavor,
    subject: String,
    work: Vec<Work<'a>>,
}

struct Work<'a> {
    column: &'a Column<'a>,
    /// Made when the first runner needs it. An error says why the flavor is not covered.
    task: OnceLock<Result<Task, String>>,
}

impl<'a> Row<'a> {
    /// A row on which nothing has been done yet.
    pub fn new(flavor: &'a Flavor, columns: &[&'a Column<'a>]) -> Self {
        let subject = fingerprint((&flavor.name, &flavor.spec, flavor.digest()));
        let work = columns.iter().map(|column| Work { column, task: OnceLock::new() }).collect();
        Self { flavor, subject, work }
    }

    /// The row's cells on one runner, in the order of its columns.
    pub fn cells(
        &self,
        schedule: &Schedule,
        baseline: &Baseline,
        cache: &Cache,
        progress: &Progress,
    ) -> Vec<Cell> {
        let label = format!("{} on {}", self.flavor.name, schedule.target().id());
        let mut shelf = cache.shelf::<Cell>(schedule.target(), &self.subject);
        let recalled: Vec<_> =
            self.work.iter().map(|work| shelf.recall(&work.column.questions)).collect();
        progress.advance(recalled.iter().flatten().count(), &label);

        let judged: Vec<OnceLock<Vec<Cell>>> = self.work.iter().map(|_| OnceLock::new()).collect();
        let record = |index: usize, answer: Answer| {
            _ = judged[index].set(self.judge(&self.work[index], schedule, answer));
            progress.advance(1, &label);
        };
        let unanswered = self.work.iter().enumerate().filter(|(at, _)| recalled[*at].is_none());
        let mut runnable = Vec::new();
        for (index, work) in unanswered {
            match self.task(work) {
                Ok(task) => {
                    runnable.push((
                        index,
                        task,
                        self.known_time_out(work, task, schedule, baseline),
                    ));
                }
                Err(why) => record(index, Err(why)),
            }
        }
        schedule.run(&runnable, record);

        let mut cells = Vec::new();
        for ((work, recalled), judged) in self.work.iter().zip(recalled).zip(judged) {
            let judged = judged.into_inner().unwrap_or_default();
            for (cell, question) in judged.iter().zip(&work.column.questions) {
                if cell.verdict != Verdict::Error {
                    shelf.remember(question, cell);
                }
            }
            cells.extend(recalled.unwrap_or(judged));
        }
        shelf.store();
        cells
    }

    fn task<'w>(&self, work: &'w Work) -> Result<&'w Task, (Cause, String)> {
        let task = work.task.get_or_init(|| work.column.trial.job(self.flavor).map(Task::new));
        task.as_ref().map_err(|why| (Cause::NotCovered, format!("not covered: {why}")))
    }

    /// New tools get a new try. So does new code, unless it is still too large to be worth the wait.
    fn known_time_out(
        &self,
        work: &Work,
        task: &Task,
        schedule: &Schedule,
        baseline: &Baseline,
    ) -> Option<Cause> {
        let known = baseline.known(schedule.target(), &self.flavor.name);
        let mut records = work.column.probes.iter().filter_map(|probe| known.probe(&probe.name));
        let KnownCell { target, record, .. } = records.find(|known| known.record.is_time_out())?;
        if !schedule.target().changes_since(target).is_empty() {
            return None;
        }
        let is_same_code = record.source == Some(self.flavor.digest());
        record.cause.filter(|_| is_same_code || schedule.is_over_budget(task))
    }

    /// A cell for each of the column's probes.
    fn judge(&self, work: &Work, schedule: &Schedule, answer: Answer) -> Vec<Cell> {
        let (Column { trial, probes, .. }, target) = (work.column, schedule.target());
        let judged = answer.and_then(|words| {
            let task = self.task(work)?;
            let words = schedule.hold_to_strict(task, words)?;
            Ok(trial.judge(self.flavor, target, &task.job, &words))
        });
        judged.unwrap_or_else(|(cause, why)| {
            let cell = |probe: &ProbeInfo| {
                Cell::without_answer([&self.flavor.name, &probe.name, &target.id()], cause, &why)
            };
            probes.iter().map(cell).collect()
        })
    }
}
