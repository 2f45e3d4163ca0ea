//! Feeds tasks to one runner without waiting for time-outs that are certain.

use std::sync::atomic::{AtomicUsize, Ordering};

use fp64_lab_call::same_float;
use fp64_lab_cost::Budget;
use fp64_lab_kernel::{Fault, contain_panic};
use fp64_lab_results::{Cause, Target};
use fp64_lab_runners::{Outcome, Runner, Task};
use rayon::prelude::*;

use crate::lab::Lab;
use crate::notes;
use crate::plan::{Output, checked};
use crate::settings::{Policy, Retry};

/// Small kernels that may time out in a row before a runner is taken to be dead.
const TIME_OUTS_IN_A_ROW: usize = 4;
/// The inlined operations in a batch: enough to repay starting a compiler, and few enough that one
/// flavor keeps several cores busy.
const BATCH_OPERATIONS: u64 = 20_000;

/// One runner, and how it has been answering.
pub struct Schedule<'a> {
    runner: &'a dyn Runner,
    budget: Budget,
    policy: Policy,
    time_outs: AtomicUsize,
}

/// Tasks that a runner gets at once, with the caller's tag for each.
struct Batch<'t, Tag> {
    tags: Vec<Tag>,
    tasks: Vec<&'t Task>,
}

impl<'a> Schedule<'a> {
    /// A schedule for a runner that has not been tried.
    pub fn new(lab: &Lab, runner: &'a dyn Runner, policy: Policy) -> Self {
        Self { runner, budget: lab.config.budget, policy, time_outs: AtomicUsize::new(0) }
    }

    /// The runner's target.
    pub fn target(&self) -> &Target {
        self.runner.target()
    }

    /// Gives `done` each task's tag, the task and its output, in no order. A tag comes with any recorded time-out.
    ///
    /// Small tasks run side by side. Slow ones run in turn, the smallest first, until one times out.
    pub fn run<Tag: Copy + Send + Sync>(
        &self,
        tasks: &[(Tag, &Task, Option<Cause>)],
        done: impl Fn(Tag, &Task, Output) + Sync,
    ) {
        // Sizing a task translates it.
        let sizes: Vec<u64> = tasks.par_iter().map(|(_, task, _)| task.inlined_size()).collect();
        let (mut small, mut slow) = (Vec::new(), Vec::new());
        for (&(tag, task, recorded), size) in tasks.iter().zip(sizes) {
            if let Some(cause) = recorded.filter(|_| self.policy.retry == Retry::Never) {
                let why =
                    "not tried: the baseline records a time-out (--retry-timeouts waits again)";
                done(tag, task, Err((cause, why.to_owned())));
            } else if size > self.budget.slow_size {
                slow.push((tag, task));
            } else {
                small.push((tag, task));
            }
        }
        slow.sort_by_key(|(_, task)| task.inlined_size());
        let (small, slow) = (self.batches(small), self.batches(slow));
        let finish = |batch: &Batch<Tag>, outputs: Vec<Output>| {
            for ((tag, task), output) in batch.tags.iter().zip(&batch.tasks).zip(outputs) {
                done(*tag, task, output);
            }
        };
        let run_small = |batch: &Batch<Tag>| finish(batch, self.run_small(&batch.tasks));
        let run_slow = || {
            let mut stalled_at = None;
            slow.iter()
                .for_each(|batch| finish(batch, self.run_slow(&batch.tasks, &mut stalled_at)));
        };
        rayon::join(run_slow, || small.par_iter().with_max_len(1).for_each(run_small));
    }

    /// Batches do not depend on the runner's variant, so variants can share work.
    fn batches<'t, Tag>(&self, tasks: Vec<(Tag, &'t Task)>) -> Vec<Batch<'t, Tag>> {
        let mut batches: Vec<Batch<Tag>> = Vec::new();
        for (tag, task) in tasks {
            let has_room = |batch: &&mut Batch<Tag>| {
                let size: u64 = batch.tasks.iter().map(|task| task.inlined_size()).sum();
                batch.tasks.len() < self.runner.batch_size()
                    && size.saturating_add(task.inlined_size()) <= BATCH_OPERATIONS
            };
            if let Some(batch) = batches.last_mut().filter(has_room) {
                batch.tags.push(tag);
                batch.tasks.push(task);
            } else {
                batches.push(Batch { tags: vec![tag], tasks: vec![task] });
            }
        }
        batches
    }

    /// Whether a task inlines to more than the budget allows.
    pub fn is_over_budget(&self, task: &Task) -> bool {
        task.inlined_size() > self.budget.max_size
    }

    /// Runs one task, however large.
    pub fn run_one(&self, task: &Task) -> Output {
        self.confirmed(task, contain_panic(|| self.runner.run(task)))
    }

    /// A task's output. A busy machine can stall once, so a time-out may get a second try.
    fn confirmed(&self, task: &Task, outcome: Outcome) -> Output {
        if self.policy.confirms_timeouts && matches!(outcome, Err(Fault::TimedOut(_))) {
            notes::note(format!("a kernel timed out on {}; trying it again", self.target().id()));
            return checked(&task.job, contain_panic(|| self.runner.run(task)));
        }
        checked(&task.job, outcome)
    }

    /// Turns an output that differs from `strict`'s into a fault, where no rewrite is allowed.
    pub fn hold_to_strict(&self, task: &Task, words: Vec<u32>) -> Output {
        if !self.runner.must_match_strict() {
            return Ok(words);
        }
        let right = checked(&task.job, contain_panic(|| task.run_strict()))?;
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

    fn run_small(&self, tasks: &[&Task]) -> Vec<Output> {
        if self.time_outs.load(Ordering::Relaxed) >= TIME_OUTS_IN_A_ROW {
            let why =
                format!("not tried: {TIME_OUTS_IN_A_ROW} small kernels in a row timed out here");
            return vec![Err((Cause::Failed, why)); tasks.len()];
        }
        let outputs = self.run_batch(tasks);
        for output in &outputs {
            match output {
                Ok(_) => self.time_outs.store(0, Ordering::Relaxed),
                Err((Cause::TimedOut, _)) => _ = self.time_outs.fetch_add(1, Ordering::Relaxed),
                Err(_) => {}
            }
        }
        outputs
    }

    /// `stalled_at` is the size of the first slow task that timed out. No later one is smaller.
    fn run_slow(&self, tasks: &[&Task], stalled_at: &mut Option<u64>) -> Vec<Output> {
        if let Some(stalled_at) = stalled_at.filter(|_| self.policy.retry != Retry::Always) {
            let not_tried = |task: &&Task| {
                let size = task.inlined_size();
                let why = format!(
                    "not tried: it inlines to {size} operations, and {stalled_at} timed out"
                );
                Err((Cause::OverBudget, why))
            };
            return tasks.iter().map(not_tried).collect();
        }
        let outputs = self.run_batch(tasks);
        let stalled = outputs.iter().position(|output| matches!(output, Err((Cause::TimedOut, _))));
        *stalled_at = stalled.map(|index| tasks[index].inlined_size());
        outputs
    }

    fn run_batch(&self, tasks: &[&Task]) -> Vec<Output> {
        let outcomes = contain_panic(|| Ok(self.runner.run_batch(tasks)));
        let mut outcomes = outcomes.unwrap_or_else(|fault| vec![Err(fault); tasks.len()]);
        outcomes.resize(tasks.len(), Err(Fault::failed("the runner gave no answer")));
        tasks.iter().zip(outcomes).map(|(task, outcome)| self.confirmed(task, outcome)).collect()
    }
}
