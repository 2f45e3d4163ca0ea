//! Feeds tasks to one runner without waiting for time-outs that are certain.

use std::sync::atomic::{AtomicUsize, Ordering};

use fp64_lab_evaluator::{Error, Program, Semantics, run};
use fp64_lab_flavors::call::same_float;
use fp64_lab_kernel::{Fault, UNWRITTEN};
use fp64_lab_results::{Cause, Target};
use fp64_lab_runners::{Outcome, Runner, Task, contain_panic};
use rayon::prelude::*;

use crate::lab::Lab;

/// Small kernels that may time out in a row before a runner is taken to be dead.
const TIME_OUTS_IN_A_ROW: usize = 4;
/// The inlined operations in a batch: enough to repay starting a compiler, and few enough that one
/// flavor keeps several cores busy.
const BATCH_SIZE: u64 = 20_000;

/// A task's output words, or why there are none.
pub type Answer = Result<Vec<u32>, (Cause, String)>;

/// One runner, and how it has been answering.
pub struct Schedule<'a> {
    lab: &'a Lab,
    runner: &'a dyn Runner,
    time_outs: AtomicUsize,
}

/// Refuses a task that is past one of the evaluator's limits, before any compiler gets it.
pub fn require_within_limits(task: &Task) -> anyhow::Result<()> {
    let Ok(spirv) = task.spirv() else { return Ok(()) };
    match Program::lower(spirv).and_then(|program| run(&program, &task.job, Semantics::default())) {
        Err(error @ (Error::TooLarge { .. } | Error::EndlessLoop)) => Err(error.into()),
        _ => Ok(()),
    }
}

impl<'a> Schedule<'a> {
    /// A schedule for a runner that has not been tried.
    pub fn new(lab: &'a Lab, runner: &'a dyn Runner) -> Self {
        Self { lab, runner, time_outs: AtomicUsize::new(0) }
    }

    /// The runner's target.
    pub fn target(&self) -> &Target {
        self.runner.target()
    }

    /// Gives `done` each task's tag and answer, in no order. A tag comes with any recorded time-out.
    pub fn run<Tag: Copy + Send + Sync>(
        &self,
        tasks: &[(Tag, &Task, Option<Cause>)],
        done: impl Fn(Tag, Answer) + Sync,
    ) {
        // Sizing a task translates it.
        let sizes: Vec<u64> = tasks.par_iter().map(|(_, task, _)| task.inlined_size()).collect();
        let (mut small, mut slow) = (Vec::new(), Vec::new());
        for (&(tag, task, recorded), size) in tasks.iter().zip(sizes) {
            if let Some(cause) = recorded.filter(|_| !self.lab.options.retry_timeouts) {
                let why =
                    "not tried: the baseline records a time-out (--retry-timeouts waits again)";
                done(tag, Err((cause, why.to_owned())));
            } else if size > self.lab.config.budget.slow_size {
                slow.push((tag, task));
            } else {
                small.push((tag, task));
            }
        }
        let run_batch = |batch: &[(Tag, &Task)]| {
            let (tags, tasks): (Vec<Tag>, Vec<&Task>) = batch.iter().copied().unzip();
            let answers = self.run_small(&tasks);
            tags.into_iter().zip(answers).for_each(|(tag, answer)| done(tag, answer));
        };
        rayon::join(
            || self.run_slow(slow, &done),
            || self.batches(&small).into_par_iter().with_max_len(1).for_each(run_batch),
        );
    }

    /// Batches do not depend on the variant, so variants can share work.
    fn batches<'t, Tag>(&self, tasks: &'t [(Tag, &'t Task)]) -> Vec<&'t [(Tag, &'t Task)]> {
        let (mut count, mut size) = (1, 0);
        let joins = |(_, last): &(Tag, &Task), (_, next): &(Tag, &Task)| {
            size += last.inlined_size();
            let fits = count < self.runner.batch_size() && size + next.inlined_size() <= BATCH_SIZE;
            (count, size) = if fits { (count + 1, size) } else { (1, 0) };
            fits
        };
        tasks.chunk_by(joins).collect()
    }

    /// Slow tasks go one at a time, the smallest first, until one times out.
    fn run_slow<Tag>(&self, mut tasks: Vec<(Tag, &Task)>, done: impl Fn(Tag, Answer)) {
        tasks.sort_by_key(|(_, task)| task.inlined_size());
        let mut stalled_at = u64::MAX;
        for (tag, task) in tasks {
            let size = task.inlined_size();
            let answer = if size >= stalled_at && !self.lab.options.retry_timeouts {
                let why = format!(
                    "not tried: it inlines to {size} operations, and {stalled_at} timed out"
                );
                Err((Cause::OverBudget, why))
            } else {
                self.run_one(task)
            };
            if matches!(answer, Err((Cause::TimedOut, _))) {
                stalled_at = size;
            }
            done(tag, answer);
        }
    }

    /// Whether a task inlines to more than the budget allows.
    pub fn is_over_budget(&self, task: &Task) -> bool {
        task.inlined_size() > self.lab.config.budget.max_size
    }

    /// Runs one task, however large.
    pub fn run_one(&self, task: &Task) -> Answer {
        answer(task, contain_panic(|| self.runner.run(task)))
    }

    /// Turns an answer that differs from `strict`'s into a fault, where no rewrite is allowed.
    pub fn hold_to_strict(&self, task: &Task, words: Vec<u32>) -> Answer {
        if !self.runner.must_match_strict() {
            return Ok(words);
        }
        let right = answer(task, contain_panic(|| task.run_strict()))?;
        let (stride, used) = (task.job.output_stride(), task.job.kernel.output_words);
        let differs = |at: &usize| at % stride < used && !same_float(words[*at], right[*at]);
        match (0..words.len()).find(differs) {
            None => Ok(words),
            Some(at) => {
                let why = format!(
                    "a fault in the translation or the harness, not fast-math: lane {} gave {:#010x} \
                     where strict gave {:#010x}",
                    at / stride,
                    words[at],
                    right[at]
                );
                Err((Cause::Mistranslated, why))
            }
        }
    }

    fn run_small(&self, tasks: &[&Task]) -> Vec<Answer> {
        let outcomes = if self.time_outs.load(Ordering::Relaxed) >= TIME_OUTS_IN_A_ROW {
            Err(Fault::Failed(format!(
                "not tried: {TIME_OUTS_IN_A_ROW} small kernels in a row timed out here"
            )))
        } else {
            contain_panic(|| Ok(self.runner.run_batch(tasks)))
        };
        let mut outcomes = outcomes.unwrap_or_else(|fault| vec![Err(fault); tasks.len()]);
        outcomes.resize(tasks.len(), Err(Fault::failed("the runner gave no answer")));
        for outcome in &outcomes {
            match outcome {
                Ok(_) => self.time_outs.store(0, Ordering::Relaxed),
                Err(Fault::TimedOut(_)) => _ = self.time_outs.fetch_add(1, Ordering::Relaxed),
                Err(_) => {}
            }
        }
        tasks.iter().zip(outcomes).map(|(task, outcome)| answer(task, outcome)).collect()
    }
}

fn answer(task: &Task, outcome: Outcome) -> Answer {
    let due = task.job.output_len();
    match outcome {
        Ok(words) if words.iter().all(|word| *word == UNWRITTEN) && !words.is_empty() => {
            Err((Cause::Failed, "the runner wrote no output".to_owned()))
        }
        Ok(words) if words.len() == due => Ok(words),
        Ok(words) => {
            Err((Cause::Failed, format!("the runner gave {} words, not {due}", words.len())))
        }
        Err(Fault::Unsupported(why)) => Err((Cause::Unsupported, why)),
        Err(fault @ Fault::TimedOut(_)) => Err((Cause::TimedOut, fault.to_string())),
        Err(Fault::Failed(why)) => Err((Cause::Failed, why)),
    }
}
