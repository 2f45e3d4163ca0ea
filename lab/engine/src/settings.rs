//! How a run goes about its work, whatever it covers.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use fp64_lab_results::CompilerKind;

/// What a [`Lab`](crate::lab::Lab) is opened with.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The configuration, if it is not in its usual place.
    pub config: Option<PathBuf>,
    /// Seconds that one kernel may take in a compiler or on a device.
    pub time_limit: Option<u32>,
    /// Worker processes of each kind.
    pub workers: Option<NonZeroUsize>,
    /// The user's copy of FXC.
    pub fxc: Option<PathBuf>,
    /// The user's copy of DXC, if it is not beside FXC.
    pub dxc: Option<PathBuf>,
    /// The compilers to ask for statistics, if the user named them. Each must be present.
    pub statistics: Option<Vec<CompilerKind>>,
    /// The user's policy. A caller that needs a stricter one passes its own to `execute`.
    pub policy: Policy,
}

/// What executing a plan may take from earlier runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    /// Neither read nor write the cache of results.
    pub no_cache: bool,
    /// Which expected time-outs to wait for anyway.
    pub retry: Retry,
    /// A kernel that times out gets a second try, as it must before it is recorded.
    pub confirms_timeouts: bool,
}

/// Which kernels run although they are expected to time out. Each includes the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Retry {
    /// None.
    #[default]
    Never,
    /// Those whose time-outs the baseline records.
    Recorded,
    /// Also those that are larger than one which has just timed out.
    Always,
}
