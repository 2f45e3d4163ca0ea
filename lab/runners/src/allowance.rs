//! How long a worker may take, and how many workers this machine has room for.

use std::num::NonZeroUsize;
use std::thread::available_parallelism;
use std::time::Duration;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The memory set aside for one more worker of each kind. With NVIDIA's drivers that measures about
/// 300 MB, and the rest is room for clang or a browser.
const BYTES_PER_WORKER: u64 = 512 << 20;

/// What a pool of workers may take.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// The longest that one reply may take, once a worker is free.
    pub time: Duration,
    /// The most workers at once. Each holds a driver or a compiler, so this bounds the memory.
    pub workers: NonZeroUsize,
}

impl Allowance {
    /// As many workers as this machine has room for now.
    pub fn new(time: Duration) -> Self {
        let cores = available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Self::within(time, cores, free_memory())
    }

    /// A worker for each core, or fewer if memory is known to be short, but at least one.
    pub fn within(time: Duration, cores: NonZeroUsize, free_bytes: Option<u64>) -> Self {
        let room = free_bytes.and_then(|bytes| usize::try_from(bytes / BYTES_PER_WORKER).ok());
        let room = NonZeroUsize::new(room.unwrap_or(usize::MAX)).unwrap_or(NonZeroUsize::MIN);
        Self { time, workers: cores.min(room) }
    }
}

/// The bytes that this process may still take, under the limit of its control group if it has one.
fn free_memory() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let only_its_presence = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, only_its_presence);
    let group = system.process(own).and_then(|own| own.cgroup_limits());
    // A group's own `free_memory` counts cached files as used, and a build fills the cache.
    let in_group = group.map(|group| group.total_memory.saturating_sub(group.rss));
    let in_machine = (system.total_memory() > 0).then(|| system.available_memory());
    in_group.into_iter().chain(in_machine).min()
}
