//! The reference: naga's SPIR-V on the built-in evaluator, with no rewrites.

use fp64_lab_evaluator::{Semantics, run_entry};
use fp64_lab_results::Target;

use crate::{Compiler, EntryOutcome, EntryTask, Executor, FrontEnd, Outcome, Row, Runner, Task};

/// The meaning of the code under IEEE arithmetic.
pub(super) const ROW: Row = Row {
    translator: FrontEnd::BuiltIn,
    compiler: Compiler::None,
    executor: Executor::Evaluator,
    default_variants: None,
    exact_variants: &[],
    only_on: None,
    ci_packages: &[],
    nightly: true,
    remedy: "it is built in",
    find: |_, target, _| Ok(vec![Box::new(Strict(target))]),
};

struct Strict(Target);

impl Runner for Strict {
    fn target(&self) -> &Target {
        &self.0
    }

    fn run(&self, task: &Task) -> Outcome {
        task.run_strict()
    }

    fn run_entry(&self, task: &EntryTask) -> EntryOutcome {
        Ok(run_entry(task.program()?, &task.job, Semantics::default())?)
    }
}
