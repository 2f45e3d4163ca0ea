//! What every runner is.

use fp64_lab_kernel::{Answer, Fault};
use fp64_lab_results::Target;

use crate::{EntryTask, Task};

/// A job's output words, or why there are none.
pub type Outcome = Result<Vec<u32>, Fault>;

/// The answer to each case of an entry point, or why there are none.
pub type EntryOutcome = Result<Vec<Answer>, Fault>;

/// Why a variant skips an entry point that another variant of the same adapter runs.
pub const OTHER_STAGE: &str = "another variant runs this stage";

/// One way to run kernels. It knows nothing of flavors, tolerances or reports.
pub trait Runner: Send + Sync {
    /// What it is, with the versions beneath it.
    fn target(&self) -> &Target;

    /// Runs one task within the time limit.
    fn run(&self, task: &Task) -> Outcome;

    /// How many small tasks it would rather be given at once.
    fn batch_size(&self) -> usize {
        1
    }

    /// Runs several tasks, and gives an outcome for each in order.
    fn run_batch(&self, tasks: &[&Task]) -> Vec<Outcome> {
        tasks.iter().map(|task| self.run(task)).collect()
    }

    /// Runs every case of an entry point within the time limit.
    fn run_entry(&self, _: &EntryTask) -> EntryOutcome {
        Err(Fault::Unsupported("it runs functions, and not entry points".to_owned()))
    }

    /// Runs several entry points, and gives an outcome for each in order.
    fn run_entries(&self, tasks: &[&EntryTask]) -> Vec<EntryOutcome> {
        tasks.iter().map(|task| self.run_entry(task)).collect()
    }
}
