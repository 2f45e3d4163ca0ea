//! What a run covers, and how it goes about it.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use fp64_lab_kernel::Backend;
use fp64_lab_results::Shard;
use fp64_lab_runners::Selector;
use strum::VariantArray;

/// The choices that one run makes. An empty list selects everything.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The configuration, if it is not in its usual place.
    pub config: Option<PathBuf>,
    /// The flavors to run.
    pub flavors: Vec<String>,
    /// The runners to use.
    pub runners: Vec<Selector>,
    /// The back ends to translate to.
    pub backends: Vec<Backend>,
    /// The probes to run, by name or by kind.
    pub probes: Vec<String>,
    /// The share of the cells to take.
    pub shard: Option<Shard>,
    /// Seconds that one kernel may take in a compiler or on a device.
    pub time_limit: Option<u32>,
    /// Worker processes of each kind.
    pub workers: Option<NonZeroUsize>,
    /// Wait again for kernels that are known, or certain, to time out.
    pub retry_timeouts: bool,
    /// Wait again for kernels whose time-outs are recorded, but not for larger ones after one.
    pub retry_recorded: bool,
    /// A kernel that times out gets a second try, as it must before it is recorded.
    pub confirms_timeouts: bool,
    /// Neither read nor write the cache of results.
    pub no_cache: bool,
    /// The user's copy of FXC.
    pub fxc: Option<PathBuf>,
}

impl Options {
    /// The back ends that were named, or all four.
    pub fn selected_backends(&self) -> Vec<Backend> {
        let selected =
            |backend: &Backend| self.backends.is_empty() || self.backends.contains(backend);
        Backend::VARIANTS.iter().copied().filter(selected).collect()
    }

    /// Whether it leaves any cell out.
    pub fn narrows(&self) -> bool {
        let named =
            self.flavors.len() + self.runners.len() + self.backends.len() + self.probes.len();
        named > 0 || self.shard.is_some()
    }

    /// Whether the piece of work at `position` is this run's.
    pub fn takes(&self, position: usize) -> bool {
        self.shard.is_none_or(|shard| shard.takes(position))
    }
}
