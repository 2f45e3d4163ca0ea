//! The model: naga's SPIR-V on the built-in evaluator, rewritten as fast-math allows.

use fp64_lab_kernel::Fault;
use fp64_lab_results::Target;

use crate::{Compiler, Executor, FrontEnd, Outcome, Row, Runner, Task};

/// What a compiler is licensed to do.
pub(super) const ROW: Row = Row {
    translator: FrontEnd::BuiltIn,
    compiler: Compiler::Model,
    executor: Executor::Evaluator,
    default_variants: None,
    exact_variants: &[],
    only_on: None,
    ci_packages: &[],
    nightly: true,
    remedy: "it is built in",
    find: |_, target, _| Ok(vec![Box::new(FastMath(target))]),
};

struct FastMath(Target);

impl Runner for FastMath {
    fn target(&self) -> &Target {
        &self.0
    }

    fn run(&self, task: &Task) -> Outcome {
        fp64_lab_audit::run_fast_math(task.program()?, &task.job).map_err(Fault::from)
    }
}
