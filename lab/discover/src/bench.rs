//! Runs a flavor's operations on the reference, to see what they compute and how well.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use fp64_lab_call::{FENCE_WORD, Uniforms};
use fp64_lab_evaluator::Semantics;
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::{Job, Kernel};
use fp64_lab_probes::{Cases, Claim, Expr, Judgement, Op, RelativeTo};
use fp64_lab_runners::Task;
use fp64_lab_translate::{Global, Slot};

use crate::guards;
use crate::samples::expression;

/// No library has this many guards, so a function that reads more is something else.
const MAX_READ: usize = 8;

/// A flavor with a compiled kernel for each operation, and values for the uniforms that it reads.
pub(crate) struct Bench {
    flavor: Flavor,
    globals: Vec<Global>,
    tasks: BTreeMap<Op, Task>,
    /// Each scalar that the code reads, with its value.
    pub(crate) values: Vec<(String, f64)>,
}

fn unknown_slots(globals: &[Global]) -> Vec<&Slot> {
    let slots = globals.iter().flat_map(|global| &global.slots);
    slots
        .filter(|slot| slot.read && slot.path.split(['.', '[']).next() != Some(FENCE_WORD))
        .collect()
}

impl Bench {
    /// The uniforms start at their likeliest values.
    pub(crate) fn new(flavor: Flavor) -> Result<Self> {
        let globals = flavor.globals()?;
        let slots = unknown_slots(&globals);
        anyhow::ensure!(slots.len() <= MAX_READ, "it reads more than {MAX_READ} uniform numbers");
        let likeliest = guards::assignments(&slots).swap_remove(0);
        let values = slots.iter().map(|slot| slot.path.clone()).zip(likeliest).collect();
        let mut bench = Self { flavor, globals, tasks: BTreeMap::new(), values };
        for &op in bench.flavor.spec.ops.keys() {
            let kernel =
                bench.flavor.kernel(&Expr::parse(&expression(op))?, &vec![false; op.arity()]);
            let kernel = kernel.map_err(|op| anyhow!("it has no `{op}`"))?;
            let task = Task::new(Job::new(bench.filled(kernel)?, [[0]]));
            task.program()?;
            bench.tasks.insert(op, task);
        }
        Ok(bench)
    }

    fn filled(&self, kernel: Kernel) -> Result<Kernel> {
        let values = self.values.iter().map(|(path, value)| (path.clone(), vec![*value]));
        let resources = Uniforms(values.collect()).fill(&self.globals, &self.flavor.source, "")?;
        Ok(Kernel { resources, ..kernel })
    }

    /// Settles on the values with the highest score. A later guess must be clearly better.
    pub(crate) fn tune(&mut self, score: impl Fn(&Self) -> f64) {
        let mut best = (score(self), self.values.clone());
        for values in guards::assignments(&unknown_slots(&self.globals)).into_iter().skip(1) {
            self.values.iter_mut().zip(values).for_each(|((_, old), new)| *old = new);
            let score = score(self);
            if score > best.0 + 1.0 {
                best = (score, self.values.clone());
            }
        }
        self.values = best.1;
    }

    /// Whether some function stands as `op`.
    pub(crate) fn has(&self, op: Op) -> bool {
        self.tasks.contains_key(&op)
    }

    /// What the function that stands as `op` returns for each lane of operands.
    pub(crate) fn run<'a>(
        &self,
        op: Op,
        lanes: impl IntoIterator<Item = &'a [u32]>,
    ) -> Option<Vec<[u32; 2]>> {
        let task = self.tasks.get(&op)?;
        let job = Job::new(self.filled(task.job.kernel.clone()).ok()?, lanes);
        let words =
            fp64_lab_evaluator::run(task.program().ok()?, &job, Semantics::default()).ok()?;
        Some(words.chunks(job.output_stride()).map(|lane| [lane[0], lane[1]]).collect())
    }

    /// How that function does on cases, which may be another operation's.
    pub(crate) fn judge(
        &self,
        op: Op,
        cases: &Cases,
        relative_to: RelativeTo,
    ) -> Option<Judgement> {
        let results = self.run(op, cases.lanes())?;
        Some(cases.judge(&Claim { relative_to, ..Claim::default() }, |case| results[case]))
    }

    /// The bits that it keeps on those cases, however they cancel.
    pub(crate) fn bits(&self, op: Op, cases: &Cases) -> f64 {
        self.judge(op, cases, RelativeTo::Operands).map_or(0.0, |judgement| judgement.bits)
    }

    /// The size of each operation's code, which tells one build of a library from another.
    pub(crate) fn sizes(&self) -> Vec<u64> {
        self.tasks.values().map(Task::inlined_size).collect()
    }
}
