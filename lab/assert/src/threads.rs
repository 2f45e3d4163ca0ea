//! Threads on which naga may run.

use std::sync::LazyLock;

use fp64_lab_translate::STACK_BYTES;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::failure::Failure;

/// naga recurses on expressions, and a test's thread has 2 MiB. rayon's global pool is the user's.
static POOL: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> = LazyLock::new(|| {
    let name = |number| format!("fp64-lab-{number}");
    ThreadPoolBuilder::new().stack_size(STACK_BYTES).thread_name(name).build()
});

/// Runs `work`, and all that it does in parallel, on deep stacks.
pub fn on_deep_stacks<T: Send>(
    work: impl FnOnce() -> Result<T, Failure> + Send,
) -> Result<T, Failure> {
    let pool =
        POOL.as_ref().map_err(|why| Failure::unchecked(format!("cannot start threads: {why}")))?;
    pool.install(work)
}
