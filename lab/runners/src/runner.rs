//! What every runner is, and what it is given to work with.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fp64_lab_device::{Reply, Request};
use fp64_lab_kernel::Fault;
use fp64_lab_results::Target;

use crate::{Allowance, Compilers, Task, Translator, WorkerCommand, Workers};

/// A job's output words, or why there are none.
pub type Outcome = Result<Vec<u32>, Fault>;

/// One way to run kernels. It knows nothing of flavors, tolerances or reports.
pub trait Runner: Send + Sync {
    /// What it is, with the versions beneath it.
    fn target(&self) -> &Target;

    /// Runs one task within the time limit.
    fn run(&self, task: &Task) -> Outcome;

    /// Whether it may not rewrite anything, so that any difference from `strict` is a fault.
    fn must_match_strict(&self) -> bool {
        false
    }

    /// How many small tasks it would rather be given at once.
    fn batch_size(&self) -> usize {
        1
    }

    /// Runs several tasks, and gives an outcome for each in order.
    fn run_batch(&self, tasks: &[&Task]) -> Vec<Outcome> {
        tasks.iter().map(|task| self.run(task)).collect()
    }
}

/// What runners share.
#[derive(Clone)]
pub struct Tools {
    /// The longest that one kernel may take in a compiler or on a device.
    pub time_limit: Duration,
    /// The most workers of each kind.
    pub workers: NonZeroUsize,
    /// The workers that hold naga and wgpu.
    pub stack: Arc<Workers<Request, Reply>>,
    /// The translator under test. Device runners get it from those workers.
    pub translator: Translator,
    /// This program, which serves as its own workers.
    pub lab: PathBuf,
    /// The user's copy of FXC.
    pub fxc: Option<PathBuf>,
    /// glslang and SPIRV-Tools.
    pub compilers: Arc<Compilers>,
}

impl Tools {
    /// The tools in `lab`, an fp64-lab binary that serves as its own workers.
    pub fn built_in(lab: &Path, allowance: Allowance) -> Self {
        let command = |role: &str| WorkerCommand {
            program: lab.to_owned(),
            arguments: vec!["worker".into(), role.into()],
        };
        Self {
            time_limit: allowance.time,
            workers: allowance.workers,
            stack: Arc::new(Workers::new(command("stack"), allowance)),
            translator: Translator::default(),
            lab: lab.to_owned(),
            fxc: None,
            compilers: Arc::new(Compilers::new(command("compilers"), allowance)),
        }
    }
}
